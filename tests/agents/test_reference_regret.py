"""Regret against figures from independent simulations."""

import functools
import math

import gymnasium as gym
import pytest

from ldp_agents import UCB
from ldp_envs import evaluate

MEANS, INF = [0.75, 0.625, 0.5, 0.375, 0.25], math.inf


def check(env, agent, seeds, expected, their_error=None):
    """Within 3.5 standard errors of the difference. Without one, theirs is from 100 seeds."""
    final = evaluate(env, agent, seeds).regret[:, -1]
    their_error = final.std() / 10 if their_error is None else their_error
    error = math.hypot(final.std() / math.sqrt(seeds), their_error)
    assert final.mean() == pytest.approx(expected, abs=3.5 * error)


@pytest.mark.parametrize(
    ("agent", "mechanism", "figures"),
    [
        ("thompson", "rr", {INF: (50.3, 1.1), 1: (215, 3), 0.25: (1997, 65)}),
        ("klucb", "rr", {1: (354, 6), 0.25: (3425, 55)}),
        ("ucb", "rr", {INF: (326, 2), 1: (1293, 8), 0.25: (8487, 54)}),
        ("ucb", "laplace", {1: (673, 10), 0.25: (5560, 79)}),
        (functools.partial(UCB, bound="theorem"), "laplace", {1: (4745, 18), 0.25: (15226, 54)}),
        (functools.partial(UCB, bound="ignore"), "laplace", {1: (537, 85), 0.25: (14207, 849)}),
    ],
)
@pytest.mark.slow
def test_local_privacy_at_100_000_steps(agent, mechanism, figures):
    for epsilon, (expected, error) in figures.items():
        settings = {"means": MEANS, "epsilon": epsilon, "mechanism": mechanism}
        check(
            gym.make("PrivateBandit-v0", horizon=100_000, **settings), agent, 100, expected, error
        )


@pytest.mark.parametrize(
    ("agent", "figures"),
    [
        ("uniform", {1: 5000}),
        ("greedy", {INF: 1249, 1: 2544, 0.5: 3325}),
        ("epsilon-greedy", {INF: 523, 1: 641, 0.5: 972}),
        ("ucb", {INF: 244, 1: 817, 0.5: 1793}),
        ("thompson", {INF: 41, 1: 172, 0.5: 471}),
    ],
)
@pytest.mark.slow
def test_the_first_run(agent, figures):
    for epsilon, expected in figures.items():
        env = gym.make("PrivateBandit-v0", means=MEANS, epsilon=epsilon, horizon=20_000)
        check(env, agent, 200, expected)


@pytest.mark.slow
def test_linucb_with_a_shared_theta():
    settings = {"n_arms": 10, "features": "arm", "shared": True, "instance_seed": None}
    env = gym.make("PrivateLinearBandit-v0", epsilon=INF, horizon=100_000, **settings)
    check(env, "linucb", 20, 35, 2)
