"""A problem that never fills in its means would show no regret for any agent."""

import gymnasium as gym
import pytest

import ldp_envs


class Forgetful(ldp_envs.Problem):
    def __init__(self):
        super().__init__(n_arms=2, horizon=10)

    def pull(self, action, obs):
        return float(action)


@ldp_envs.compiled
class Misspelt(Forgetful):
    def start(self, obs):
        self.mean = 0.5


class AllZero(Forgetful):
    def start(self, obs):
        self.means[:] = 0


@ldp_envs.compiled
class OneFilled(Forgetful):
    def start(self, obs):
        self.means[1] += 0.5 - self.means[1]


class OwnRegret(Forgetful):
    def regret_of(self, action):
        return 1.0 - action


@pytest.fixture
def make():
    def build(problem):
        ldp_envs.register("Unfilled-v0", problem)
        return gym.make("Unfilled-v0")

    yield build
    del gym.registry["Unfilled-v0"]


@pytest.mark.parametrize("problem", [Forgetful, Misspelt])
def test_it_is_an_error(make, problem):
    env = make(problem)
    for attempt in (env.reset, env.reset, lambda: ldp_envs.evaluate(env, "uniform", 1)):
        with pytest.raises(ValueError, match="must fill in each arm's mean"):
            attempt()


@pytest.mark.parametrize(
    ("problem", "means", "regret"),
    [(AllZero, "[0. 0.]", 0), (OneFilled, "[0.  0.5]", 0.5), (OwnRegret, "[0. 0.]", 1)],
)
def test_means_of_zero_are_allowed_when_meant(make, problem, means, regret):
    env = make(problem)
    for _ in range(2):
        env.reset()
        env.step(0)
        truth = ldp_envs.ground_truth(env)
        assert (str(truth.means), truth.regret) == (means, regret)


@pytest.mark.slow
def test_the_check_compiles(make):
    env = make(OneFilled)
    fast, slow = (ldp_envs.evaluate(env, "uniform", 2, engine=e) for e in ("compiled", "python"))
    assert fast.regret.tolist() == slow.regret.tolist() and fast.mean[-1] > 0
