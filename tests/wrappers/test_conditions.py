"""What a guarantee rests on is said, or enforced."""

import math
import random
import warnings
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import ldp_envs
from ldp_agents import DPUCB, LDPSGD, JointLinUCB, LocalLinUCB
from ldp_envs import guarantee
from ldp_envs.mechanisms import Hemisphere, Laplace
from ldp_envs.mechanisms.base import NUMBER_MECHANISMS
from ldp_envs.wrappers import (
    CentralRelease,
    PrivacyBudget,
    PrivatizeObservation,
    PrivatizeReward,
    SecureRelease,
    ShuffleRelease,
    vector,
)

bandit = partial(gym.make, "PrivateBandit-v0")


class Noise:
    epsilon = 1.0

    def privatize(self, value, rng):
        return value + rng.laplace() / self.epsilon


class Curator(ldp_envs.TrustModel):
    def __init__(self, env, epsilon=1.0):
        super().__init__(env, trust="central", epsilon=epsilon)

    def release(self, action, reward):
        return reward + self.rng.laplace() / self.epsilon


@pytest.mark.parametrize("name", NUMBER_MECHANISMS)
def test_just_the_mechanisms_with_countless_releases_say_that_they_need_real_numbers(name):
    env = bandit(mechanism=name, delta=1e-5, means=[1.0], horizon=1500)
    env.reset(seed=0)
    countless = len({env.step(0)[1] for _ in range(1500)}) == 1500
    for stated in guarantee(env), guarantee(PrivacyBudget(env, 5, 1e-4)):
        assert str(stated).count("real numbers") == countless


def test_so_do_curators_overrides_and_agents():
    class Override(Laplace):
        def privatize(self, value, rng):
            return super().privatize(value, rng)

    raw = gym.make("PrivateLinearBandit-v0", epsilon=math.inf)
    continuous = [guarantee(bandit(trust="central")), guarantee(bandit(mechanism=Override(1)))]
    continuous += [kind(raw, delta=1e-5).guarantee for kind in (LocalLinUCB, JointLinUCB)]
    continuous.append(DPUCB(bandit(epsilon=math.inf)).guarantee)
    assert all("real numbers" in str(stated.repeated(2)) for stated in continuous)
    discrete = [guarantee(bandit(trust=trust, delta=1e-5)) for trust in ("shuffle", "secure")]
    discrete += [LDPSGD(raw).guarantee, guarantee(bandit(mechanism=Laplace(math.inf)))]
    assert not any("real numbers" in str(stated) for stated in discrete)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env, **bounds: PrivatizeReward(env, Laplace(30, **bounds)),
        lambda env, **bounds: PrivatizeObservation(env, Laplace(30, **bounds)),
        lambda env, **bounds: vector.PrivatizeReward(
            gym.vector.SyncVectorEnv([lambda: env]), Laplace(30, **bounds)
        ),
        partial(CentralRelease, epsilon=1),
        partial(SecureRelease, epsilon=1),
        partial(ShuffleRelease, epsilon=1, delta=1e-5),
    ],
)
def test_default_bounds_on_a_wider_env_warn_before_any_step(wrap):
    cliff = partial(gym.make, "CliffWalking-v1", max_episode_steps=9)
    with pytest.warns(UserWarning, match="set its low and high") as caught:
        wrap(cliff())
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        env = wrap(cliff(), low=0, high=1)
        env.reset(seed=0)
        env.step(np.ones(env.action_space.shape, int)[()])  # off the cliff, and nothing tells


@pytest.mark.parametrize("wrap", [partial(PrivatizeReward, mechanism=Noise()), Curator])
def test_so_do_a_users_parts_but_not_on_rewards_that_fit(wrap):
    with pytest.warns(UserWarning, match="no known range"):
        wrap(gym.make("CliffWalking-v1"))
    with warnings.catch_warnings(action="error"):
        wrap(gym.make("PrivateLinearBandit-v0", epsilon=math.inf))


def test_the_hemispheres_noise_has_a_floor():
    released = Hemisphere(math.inf, dim=3).privatize(np.tile([0.6, 0, 0.8], (4000, 1)), rng=0)
    assert np.square(released - [0.6, 0, 0.8]).sum(axis=1).mean() == pytest.approx(3, rel=0.04)


def test_a_mechanism_cannot_be_weakened_behind_the_guarantee():
    noise = Noise()
    env = bandit(mechanism=noise)
    env.reset()
    noise.epsilon = 100.0
    with pytest.raises(ValueError, match="epsilon has changed"):
        env.step(0)


def test_nor_can_a_curators_clipping():
    with pytest.raises(AttributeError, match="high is fixed"):
        CentralRelease(gym.make("CartPole-v1"), 1.0, low=0, high=1).high = 100


def test_a_sum_of_raw_rewards_is_not_local():
    with pytest.raises(ValueError, match='cannot be "local"'):
        ldp_envs.BatchRelease(gym.make("CartPole-v1"), trust="local", epsilon=1, deviation=1)


class OwnDice(Curator):
    def __init__(self, env, epsilon):
        super().__init__(env, epsilon)
        self.rng = np.random.default_rng()


@pytest.mark.parametrize(
    ("dice", "warned"),
    [(np.random.default_rng(), True), (random.Random(), True), (ldp_envs.make_rng(), False)],
)
def test_a_generator_that_copies_would_share_is_named(dice, warned):
    noise = Noise()
    noise.dice = dice
    assert ("a copy or a fork" in str(guarantee(bandit(mechanism=noise)))) == warned


def test_sub_envs_do_not_share_a_trust_models_own_generator():
    envs = gym.make_vec("PrivateBandit-v0", 4, means=[1.0], trust=OwnDice, engine="python")
    envs.reset()
    assert len(set(envs.step(np.zeros(4, int))[1])) == 4
    assert "a copy or a fork" in str(guarantee(envs))
