"""Close, drifting and switching arms, users who are alike, and the agent that tracks."""

import functools
import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import ldp_envs
from ldp_agents import DiscountedThompson, LinUCB, Thompson


def means_over_time(env, seed, steps):
    env.reset(seed=seed)
    path = []
    for _ in range(steps):
        path.append(ldp_envs.ground_truth(env).means)
        env.step(0)
    return np.array(path)


def test_close_arms_hide_the_best_one_uniformly():
    env = gym.make("PrivateBandit-v0", n_arms=4, gap=0.1)
    first = np.array([means_over_time(env, seed, 1)[0] for seed in range(1000)])
    assert np.allclose(np.sort(first), [0.45, 0.45, 0.45, 0.55])
    assert np.bincount(first.argmax(axis=1)) == pytest.approx([250] * 4, abs=45)
    fixed = gym.make("PrivateBandit-v0", gap=0.1, instance_seed=3)
    assert len({means_over_time(fixed, seed, 1).argmax() for seed in range(9)}) == 1


def test_drift_has_the_stated_size_and_keeps_means_uniform():
    small = gym.make("PrivateBandit-v0", means=[0.5] * 20, drift=0.002)
    assert np.diff(means_over_time(small, 0, 500), axis=0).std() == pytest.approx(0.002, rel=0.03)
    large = gym.make("PrivateBandit-v0", n_arms=2000, drift=0.4)
    last = means_over_time(large, 0, 5)[-1]
    assert last.min() > 0 and last.max() < 1 and stats.kstest(last, "uniform").pvalue > 0.01


def test_a_switch_deals_the_same_means_in_a_uniform_order():
    env = gym.make("PrivateBandit-v0", means=[0.1, 0.5, 0.9], switch_every=3, horizon=3600)
    blocks = means_over_time(env, 0, 3600).reshape(1200, 3, 3)
    assert (blocks == blocks[:, :1]).all()
    orders, counts = np.unique(blocks[:, 0], axis=0, return_counts=True)
    assert len(orders) == 6 and counts == pytest.approx([200] * 6, abs=40)
    assert means_over_time(env, 1, 1).tolist() == [[0.1, 0.5, 0.9]]  # a reset starts afresh


@pytest.mark.parametrize(
    ("name", "kwargs"),
    [
        ("PrivateBandit-v0", {"drift": 0.05, "switch_every": 7, "gap": 0.2, "rewards": "beta"}),
        ("PrivateBandit-v0", {"gap": 0.2}),
        ("PrivateLinearBandit-v0", {"diversity": 0.2}),
        ("PrivateLinearBandit-v0", {"diversity": 0.5, "dim": 1, "features": "arm"}),
        ("PrivateLinearBandit-v0", {"diversity": 0, "features": "arm", "shared": True}),
    ],
)
def test_regret_is_against_each_steps_best_arm(name, kwargs):
    env = gym.make(name, **kwargs)
    path = means_over_time(env, 0, 100)
    assert path.min() >= 0 and path.max() <= 1
    assert ldp_envs.ground_truth(env).regret == pytest.approx((path.max(axis=1) - path[:, 0]).sum())


def test_alike_users_lie_on_a_cap_of_the_sphere_and_rewards_stay_linear():
    env = gym.make("PrivateLinearBandit-v0", diversity=0.2, dim=3)
    env.reset(seed=0)
    moves = [(env.step(0)[0], ldp_envs.ground_truth(env).means) for _ in range(500)]
    contexts, means = map(np.array, zip(*moves, strict=True))
    assert np.linalg.norm(contexts, axis=1) == pytest.approx(1, abs=1e-6)
    assert contexts[:, 0].min() == pytest.approx(math.sqrt(1 - (0.2 / 0.8) ** 2), abs=1e-4)
    thetas = np.linalg.lstsq(contexts, 2 * means - 1)[0]
    assert np.linalg.norm(thetas, axis=0) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "kwargs", "cause"),
    [
        ("PrivateBandit-v0", {"gap": 0}, "gap"),
        ("PrivateBandit-v0", {"gap": 0.1, "means": [0.5, 0.4]}, "means or gap"),
        ("PrivateBandit-v0", {"drift": -0.1}, "drift"),
        ("PrivateBandit-v0", {"drift": math.nan}, "drift"),
        ("PrivateBandit-v0", {"switch_every": 0}, "switch_every"),
        ("PrivateLinearBandit-v0", {"diversity": 2}, "diversity"),
    ],
)
def test_bad_arguments_are_named(name, kwargs, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(name, **kwargs)


def test_old_rewards_fade_geometrically():
    agent = DiscountedThompson(
        gym.make("PrivateBandit-v0", n_arms=2, epsilon=math.inf), discount=0.5
    )
    for arm, reward in [(0, 1.0), (0, 0.0), (1, 1.0)]:
        agent.update(None, arm, reward, None)
    assert agent.counts.tolist() == [0.75, 1] and agent.sums.tolist() == [0.25, 1]


@pytest.mark.parametrize("mechanism", ["rr", "laplace"])
def test_discounting_tracks_switches_that_thompson_misses(mechanism):
    settings = {"switch_every": 400, "horizon": 2400, "epsilon": 4, "mechanism": mechanism}
    env = gym.make("PrivateBandit-v0", means=[0.1, 0.1, 0.9], **settings)
    tracking, plain = (
        ldp_envs.evaluate(env, kind, 6, engine="python").mean[-1]
        for kind in (DiscountedThompson, Thompson)
    )
    assert tracking < 0.7 * plain


def test_moving_arms_run_the_same_at_both_speeds():
    env = gym.make("PrivateBandit-v0", gap=0.3, drift=0.1, switch_every=9, horizon=200)
    fast, slow = (
        ldp_envs.evaluate(env, DiscountedThompson, 3, engine=engine).regret
        for engine in ("compiled", "python")
    )
    assert np.array_equal(fast, slow)


@pytest.mark.slow
def test_greedy_play_keeps_losing_when_users_are_alike():
    env = gym.make(
        "PrivateLinearBandit-v0", diversity=0.1, instance_seed=None, epsilon=2, horizon=4000
    )
    greedy = ldp_envs.evaluate(env, functools.partial(LinUCB, alpha=0), 200, engine="compiled")
    optimist = ldp_envs.evaluate(env, LinUCB, 200)
    assert greedy.mean[-1] > 3 * optimist.mean[-1]
    assert greedy.mean[-1] > 1.8 * greedy.mean[99]  # twice the steps, nearly twice the regret
    slow = ldp_envs.evaluate(env, LinUCB, 1, engine="python")
    assert np.array_equal(slow.regret, optimist.regret[:1])
