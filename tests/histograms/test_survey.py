"""`PrivateSurvey-v0`, its agent, and Discrete observations through `PrivatizeObservation`."""

import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import ldp_envs
from ldp_agents import UCB, FollowTheLeader, Uniform
from ldp_envs.mechanisms import KRR, OUE, Laplace
from ldp_envs.mechanisms.names import CATEGORY_MECHANISMS, category_mechanism
from ldp_envs.wrappers import PrivatizeObservation, PrivatizeReward

WEIGHTS, MEANS = np.array([4, 3, 2, 1]), [0.4, 0.75, 0.6, 0.35]
every_name = pytest.mark.parametrize("name", CATEGORY_MECHANISMS)


def survey(**arguments):
    return gym.make("PrivateSurvey-v0", **arguments)


def play(env, action=1):
    env.reset(seed=0)
    moves = [env.step(action) for _ in range(env.horizon)]
    return np.array([move[0] for move in moves]), np.array([move[1] for move in moves])


@every_name
def test_reward_and_observation_come_from_one_unbiased_report(name):
    env = survey(mechanism=name, epsilon=2, horizon=8000)
    check_env(env)
    (seen, rewards), facts = play(env), ldp_envs.feedback(env)
    assert seen[:, 1] == pytest.approx(rewards.cumsum() / np.arange(1, 8001), abs=1e-5)
    assert np.array_equal(seen, play(env, action=3)[0])
    variances = WEIGHTS**2 * (category_mechanism(name, 2, WEIGHTS).noise_variances() + 0.25)
    assert (abs(seen[-1] - MEANS) < 3.5 * np.sqrt(variances / 8000)).all()
    assert facts.release_range[0] <= rewards.min() < 0 < rewards.max() <= facts.release_range[1]
    assert (facts.form, facts.weights, facts.epsilon) == ("report", (4, 3, 2, 1), 2)


def test_the_guarantee_counts_the_report_once():
    stated = ldp_envs.guarantee(survey(epsilon=0.5))
    assert str(stated) == (
        "Each user's reward and observation have local differential privacy with ε = 0.5. "
        "Both come from one report of the user's category, which costs ε once."
    )
    assert [(r.count, r.noise, r.parameter) for r in stated.releases] == [(1, "krr", 4)]


def test_what_leaves_the_env_has_the_likelihood_ratio_of_one_report():
    rates = []
    for shares in ([1, 0], [0, 1]):
        env = survey(weights=[2, 1], shares=shares, epsilon=math.log(3), horizon=20_000)
        rewards = play(env, action=0)[1]
        assert set(rewards.round(9)) == {-1, 3}
        rates.append((rewards > 0).mean())
    assert rates == pytest.approx([0.75, 0.25], abs=0.01)


@every_name
def test_without_privacy_the_report_is_the_truth(name):
    env = survey(mechanism=name, epsilon=math.inf, shares=[0, 1, 0, 0], horizon=30)
    seen, rewards = play(env)
    assert (seen == [0, 3, 0, 0]).all() and (rewards == 3).all()
    assert ldp_envs.ground_truth(env).regret == 0
    assert str(ldp_envs.guarantee(env)) == "No privacy guarantee: ε = ∞."
    assert ldp_envs.feedback(env).noise_variance == 0


@pytest.mark.slow
def test_the_reference_scores():
    leader = ldp_envs.evaluate(survey(), FollowTheLeader, seeds=3000)
    assert leader.engine == "compiled"
    # 85.2 comes from drawing each step's marks as one multinomial, 20,000 times.
    assert leader.mean[-1] == pytest.approx(85.2, abs=4)
    uniform = ldp_envs.evaluate(survey(), Uniform, seeds=5, engine="python")
    assert uniform.mean[-1] == pytest.approx(225, abs=7)


@pytest.mark.parametrize(("name", "agent"), [("krr", FollowTheLeader), ("weighted-optimal", UCB)])
@pytest.mark.slow
def test_both_engines_agree(name, agent):
    env = survey(mechanism=name)
    slow, fast = (ldp_envs.evaluate(env, agent, 3, engine=e) for e in ("python", "compiled"))
    assert np.array_equal(slow.regret, fast.regret)


def test_the_leader_breaks_ties_at_random_and_needs_reports():
    env = survey()
    firsts = [FollowTheLeader(env, seed=seed).act(np.zeros(4)) for seed in range(1000)]
    assert np.bincount(firsts) == pytest.approx([250] * 4, abs=45)
    with pytest.raises(ValueError, match=r"cannot learn.*UCB"):
        FollowTheLeader(gym.make("PrivateBandit-v0"))


def test_one_category_and_one_step():
    assert play(survey(weights=[2], shares=[1], horizon=1), action=0)[1] == pytest.approx([2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [1, 2]}, "2 weights and 4 shares"),
        ({"weights": [1, 2, 0, 1]}, "weights must be positive"),
        ({"shares": [0.5] * 4}, "sum to 1"),
        ({"shares": 1}, "shares must be a list"),
        ({"mechanism": "laplace"}, "unknown mechanism"),
        ({"mechanism": Laplace(1)}, "mechanism for categories"),
        ({"mechanism": KRR(1, 3)}, "3 categories"),
        ({"mechanism": KRR(1, 4), "epsilon": 2}, "contradicts"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        survey(**arguments)


def test_wrapping_the_survey_from_outside_is_refused():
    with pytest.raises(ValueError, match="cannot wrap"):
        PrivatizeReward(survey(), Laplace(1))


class Constant(gym.Env):
    action_space = gym.spaces.Discrete(1)

    def __init__(self, space, obs):
        self.observation_space, self.obs = space, obs

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.obs, {}

    def step(self, action):
        return self.obs, 0.0, False, False, {"secret": self.obs}


@every_name
def test_a_discrete_observation_becomes_an_unbiased_one_hot_vector(name):
    mechanism = category_mechanism(name, 2, [1, 3, 2])
    env = PrivatizeObservation(Constant(gym.spaces.Discrete(3, start=5), 6), mechanism)
    seen = [env.reset(seed=0)[0], *(env.step(0)[0] for _ in range(2999))]
    assert all(obs in env.observation_space for obs in seen[:100]) and env.step(0)[4] == {}
    margins = 3.5 * np.sqrt(mechanism.noise_variances() / 3000)
    assert (abs(np.mean(seen, axis=0) - [0, 1, 0]) < margins).all()
    assert ldp_envs.guarantee(env).epsilon == 2


def test_a_dict_mixes_categories_and_numbers():
    space = gym.spaces.Dict(topic=gym.spaces.Discrete(3), age=gym.spaces.Box(0, 1))
    inner = Constant(space, {"topic": 2, "age": np.zeros(1, np.float32)})
    env = PrivatizeObservation(inner, {"topic": OUE(1, 3), "age": Laplace(0.5)})
    assert env.reset(seed=0)[0] in env.observation_space and env.epsilon == 1.5


def test_a_mechanism_that_does_not_fit_the_observation_is_refused():
    for space in (gym.spaces.Discrete(4), gym.spaces.Box(0, 1, (3,))):
        with pytest.raises(ValueError, match=r"needs a Discrete\(3\)"):
            PrivatizeObservation(Constant(space, 0), KRR(1, 3))
    with pytest.raises(ValueError, match="from 0 to 2"):
        PrivatizeObservation(Constant(gym.spaces.Discrete(3), -1), KRR(1, 3)).reset()
