"""`ArmDecisions-v0`: its rules, its agreement with the bandit, and its vector form."""

import copy
import functools
import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import ldp_envs
from ldp_envs.mechanisms import RandomizedResponse

ID = "ArmDecisions-v0"
bandit = functools.partial(gym.make, "PrivateBandit-v0")


def mixture():
    return [bandit(n_arms=2, horizon=9, epsilon=math.inf), bandit(n_arms=4, horizon=30)]


@pytest.mark.parametrize("envs", [lambda: None, mixture, lambda: bandit(epsilon=1e-9)])
def test_it_passes_gymnasiums_checker(envs):
    check_env(gym.make(ID, envs=envs()).unwrapped)


def test_decisions_grow_and_pay_the_regret_until_the_horizon():
    env = gym.make(ID, envs=bandit(means=[0.75, 0.25], horizon=32))
    env.reset(seed=0)
    _, rewards, ended, _, infos = zip(*(env.step(1) for _ in range(8)), strict=True)
    pulls = [2, 2, 3, 4, 5, 6, 8, 2]
    assert rewards == pytest.approx([-0.5 * n / math.sqrt(2 * 32) for n in pulls])
    assert ended == (False,) * 7 + (True,) and infos[-1] == {"regret": 16, "env": 0}
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_the_features_follow_their_formulas():
    env = gym.make(ID, envs=bandit(means=[1, 0, 0], horizon=100, epsilon=math.inf))
    env.reset(seed=0)
    *_, (obs, *_) = [env.step(arm) for arm in (0, 0, 1)]
    pulls, means = np.array([4, 2, 0]), np.array([4 / 6, -2 / 4, 0])
    errors, leads = 1 / np.sqrt(pulls + 2), means - [0, 4 / 6, 4 / 6]
    own = [2 * means, 2 * errors, np.log1p(pulls) / 3 - 1, 2 * leads, leads / errors / 2]
    shared = [2 * 4 / 6, 0, 0.94, math.log(95) / 4 - 2]
    assert obs.reshape(3, 9) == pytest.approx(np.array(np.broadcast_arrays(*own, *shared)).T)


def test_bits_come_as_randomised_response_gives_them():
    envs, gain = gym.make_vec(ID, 1000, envs=bandit(means=[0.9, 0.2])), math.tanh(0.5)
    envs.reset(seed=0)
    *_, (obs, *_) = [envs.step(np.zeros(1000, int)) for _ in range(10)]
    pulls, chance = 73, 0.5 + gain * 0.4
    ones = (obs[:, 0] / 2 * gain * (pulls + 2 / gain**2) + pulls) / 2
    assert ones == pytest.approx(ones.round(), abs=1e-4)
    assert ones.mean() == pytest.approx(pulls * chance, abs=0.3)
    assert ones.var() == pytest.approx(pulls * chance * (1 - chance), rel=0.12)


def test_a_seed_draws_the_bandits_own_instance_and_leaves_the_bandit_alone():
    source = bandit(n_arms=5, rival=0.05, horizon=2)
    env = gym.make(ID, envs=source)
    source.reset(seed=7)
    means = ldp_envs.ground_truth(source).means
    for arm in range(5):
        env.reset(seed=7)
        assert env.step(arm)[4]["regret"] == pytest.approx(2 * (means.max() - means[arm]))
    env.reset()
    assert np.array_equal(ldp_envs.ground_truth(source).means, means)


def test_a_smaller_bandit_is_padded_and_every_action_is_one_of_its_arms():
    env = gym.make(ID, envs=mixture())
    chosen = [env.reset(seed=seed)[1]["env"] for seed in range(200)]
    assert np.mean(chosen) == pytest.approx(0.5, abs=0.1)
    obs, _ = env.reset(seed=chosen.index(0))
    assert obs[:18].any() and not obs[18:].any()
    assert np.array_equal(copy.deepcopy(env).step(3)[0], env.step(1)[0])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_the_vector_form_plays_as_gymnasiums_own(mode):
    ours = gym.make_vec(ID, 5, envs=mixture(), autoreset_mode=mode)
    options = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    theirs, rng = gym.make_vec(ID, 5, envs=mixture(), **options), np.random.default_rng(0)
    assert isinstance(theirs, gym.vector.SyncVectorEnv) and type(ours) is not type(theirs)
    np.testing.assert_equal(ours.reset(seed=0), theirs.reset(seed=2**32))
    for _ in range(40):
        actions = rng.integers(4, size=5)
        found, expected = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(*(list(x[4].pop("final_obs", [])) for x in (found, expected)))
        np.testing.assert_equal(found, expected)
        if mode == "Disabled" and found[2].any():
            with pytest.raises(ResetNeeded):
                ours.step(actions)
            np.testing.assert_equal(
                *(e.reset(options={"reset_mask": found[2]}) for e in (ours, theirs))
            )


@pytest.mark.parametrize("action", [-1, 10, 0.5, None, [0, 1]])
def test_a_bad_action_is_refused(action):
    env = gym.make(ID).unwrapped
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 9"):
        env.step(action)


class Coins(ldp_envs.Problem):
    two_valued = True

    def __init__(self, fading=1.0):
        super().__init__(2, 8, reward_range=(0, 10))
        self.fading = fading

    def start(self, obs):
        self.means[:] = 10, 0

    def pull(self, action, obs):
        self.means *= self.fading
        return 10.0 * (self.rng.random() < self.means[action] / 10)


def test_a_users_problem_is_taken_on_its_own_scale_unless_its_means_move():
    ldp_envs.register("DecisionCoins-v0", Coins)
    steady, fading = (gym.make("DecisionCoins-v0", epsilon=math.inf, fading=f) for f in (1, 0.9))
    del gym.registry["DecisionCoins-v0"]
    env = gym.make(ID, envs=steady)
    env.reset(seed=0), env.step(0)
    obs, reward, *_, info = env.step(1)
    assert (obs[0], obs[9], reward, info["regret"]) == (1, -1, -0.5, 20)
    with pytest.raises(ValueError, match="those of Coins do not"):
        gym.make(ID, envs=fading)


@pytest.mark.parametrize(
    ("envs", "cause"),
    [
        (lambda: bandit(drift=0.01), "they move"),
        (lambda: [bandit(), bandit(switch_every=10**6)], "they move"),
        (lambda: bandit(mechanism="laplace"), "other values"),
        (lambda: bandit(rewards="beta", epsilon=math.inf), "other values"),
        (lambda: bandit(mechanism=RandomizedResponse(1.0, low=-1, high=2)), "own range"),
        (lambda: bandit(rewards="clipped-gaussian"), "synthetic problem"),
        (lambda: bandit(trust="central"), "batches"),
        (lambda: bandit(n_arms=1), "two arms"),
        (lambda: gym.make("PrivateLinearBandit-v0"), "contexts"),
        (lambda: gym.make("PrivateColdStart-v0"), "several topics"),
        (lambda: gym.make("PrivateSurvey-v0"), "survey"),
        (lambda: gym.make("PrivateFunnel-v0"), "end of each user's path"),
        (lambda: gym.make("CartPole-v1"), "not one of ldp-envs' bandits"),
        (lambda: gym.wrappers.StickyAction(bandit(), 0.5), "StickyAction"),
    ],
)
def test_what_decisions_cannot_stand_in_for_is_refused(envs, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(ID, envs=envs())


@pytest.mark.parametrize("envs", ["PrivateBandit-v0", [], [None]])
def test_only_envs_are_taken(envs):
    with pytest.raises(TypeError, match=r"an env from gym\.make"):
        gym.make(ID, envs=envs)
