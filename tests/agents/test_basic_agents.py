import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import optimize, special, stats

import ldp_agents
from ldp_agents import UCB, LinTS, LinUCB, Thompson
from ldp_agents.parts import RidgeAgent, kl_upper_bound

KINDS = [getattr(ldp_agents, name) for name in ldp_agents.__all__]
LINEAR = [kind for kind in KINDS if issubclass(kind, RidgeAgent)]


def env_for(kind, **kwargs):
    return gym.make("PrivateLinearBandit-v0" if kind in LINEAR else "PrivateBandit-v0", **kwargs)


def play(env, agent, steps, watch=lambda obs, action: None):
    obs, actions = env.reset(seed=0)[0], []
    for _ in range(steps):
        actions.append(agent.act(obs))
        watch(obs, actions[-1])
        next_obs, reward, *_ = env.step(actions[-1])
        agent.update(obs, actions[-1], reward, next_obs)
        obs = next_obs
    return actions


def test_an_idle_arms_index_rises():
    agent = UCB(env_for(UCB, n_arms=2, epsilon=math.inf))
    agent.update(None, 1, 0.0, None)
    for _ in range(100):
        agent.update(None, 0, 1.0, None)
    assert agent.act(None) == 1
    assert agent.scores[1] == pytest.approx(math.sqrt(2 * math.log(102)))


@pytest.mark.parametrize("mean", [0, 0.01, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("level", [1e-6, 0.01, 1, 8])
def test_the_kl_bound_is_the_root(mean, level):
    def excess(q):
        return special.rel_entr(mean, q) + special.rel_entr(1 - mean, 1 - q) - level

    root = optimize.brentq(excess, mean, 1 - 1e-15) if excess(1 - 1e-15) > 0 else 1
    assert kl_upper_bound(mean, level) == pytest.approx(root, abs=1e-7)


def test_thompson_takes_unbounded_rewards_with_a_gaussian_posterior():
    agent = Thompson(env_for(Thompson, n_arms=2, mechanism="laplace"), seed=0)
    for arm, reward in [(0, -1.7), (1, 0.3)]:
        agent.update(None, arm, reward, None)
    share = np.mean([agent.act(None) for _ in range(10_000)])
    assert share == pytest.approx(stats.norm.cdf(2 / math.sqrt(2 * 2.25)), abs=0.015)


def trained(kind, **kwargs):
    """An agent after 60 steps, with each step's features, arm and target."""
    env, history = env_for(kind, n_arms=3, dim=4, epsilon=math.inf, **kwargs), []
    agent, obs = kind(env, seed=0), env.reset(seed=0)[0]
    for step in range(60):
        next_obs, reward, *_ = env.step(step % 3)
        agent.update(obs, step % 3, reward, next_obs)
        history.append((np.broadcast_to(obs.reshape(-1, 4), (3, 4))[step % 3], 2 * reward - 1))
        obs = next_obs
    xs, ys = (np.array(column, float) for column in zip(*history, strict=True))
    return agent, obs, xs, ys


def test_linucb_scores_are_the_closed_form():
    agent, obs, xs, ys = trained(LinUCB)
    agent.act(obs)
    for arm in range(3):
        x, y = xs[arm::3], ys[arm::3]
        inverse = np.linalg.inv(np.eye(4) + x.T @ x)
        expected = obs @ inverse @ x.T @ y + math.sqrt(obs @ inverse @ obs)
        assert agent.scores[arm] == pytest.approx(expected, abs=1e-9)


def test_lints_draws_one_shared_theta_from_the_posterior():
    agent, obs, xs, ys = trained(LinTS, features="arm", shared=True)
    scores = np.array([(agent.act(obs), agent.scores.copy())[1] for _ in range(10_000)])
    inverse, rows = np.linalg.inv(np.eye(4) + xs.T @ xs), obs.reshape(3, 4)
    assert scores.mean(axis=0) == pytest.approx(rows @ inverse @ xs.T @ ys, abs=0.012)
    assert np.cov(scores.T) == pytest.approx(rows @ inverse @ rows.T, abs=0.004)


@pytest.mark.parametrize("kind", LINEAR)
def test_scores_stay_finite_on_nearly_collinear_contexts(kind):
    agent = kind(env_for(kind, n_arms=2, features="arm", shared=True), seed=0, ridge=1e-6)
    contexts = (0.4 + 1e-7 * np.random.default_rng(0).random((100_000, 10))).astype(np.float32)
    for context in contexts:
        agent.update(context, 0, 1.0, context)
    agent.act(contexts[0])
    assert np.isfinite(agent.scores).all()


def test_an_agent_that_cannot_use_the_feedback_names_those_that_can():
    with pytest.raises(ValueError, match=r"LinUCB cannot.*no context.*Thompson"):
        LinUCB(gym.make("PrivateBandit-v0"))
