"""Cold start: its dynamics, its guarantee, and the top-N agents."""

import copy
import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ldp_envs
from ldp_agents import KLUCB, UCB, EpsilonGreedy, Thompson, TopNThompson, Uniform
from ldp_envs.mechanisms import Laplace
from ldp_envs.wrappers import PrivatizeReward

AGENTS = [Uniform, Thompson, UCB, EpsilonGreedy]


def make(**kwargs):
    return gym.make("PrivateColdStart-v0", **kwargs)


def play(env, agent, obs, steps):
    actions = []
    for _ in range(steps):
        action = agent.act(obs)
        next_obs, reward, *_ = env.step(action)
        agent.update(obs, action, reward, next_obs)
        obs = next_obs
        actions.append(action)
    return obs, np.array(actions)


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=9), st.data())
def test_the_best_scores_are_shown_and_a_tie_goes_to_the_first(scores, data):
    n = data.draw(st.integers(1, len(scores)))
    env = make(means=[1] * len(scores), n_shown=n, epsilon=math.inf)
    env.reset(seed=0)
    obs, reward, *_ = env.step(scores)
    expected = np.argsort(-np.array(scores), kind="stable")[:n]
    assert set(np.flatnonzero(obs[-len(scores) :])) == set(expected) and reward == n


def test_regret_is_the_best_slates_expected_clicks_less_those_shown():
    env = make(means=[0.1, 0.7, 0.2, 0.9, 0.3])
    env.reset(seed=0)
    for scores in ([0, 1, 0, 1, 1], [0, 0.2, 0, 0.1, 0.9], [0, 0.9, 0, 0.5, 0.1]):
        env.step(scores)
    assert ldp_envs.ground_truth(env).regret == 0
    env.step([1, 1, 1, 0, 0])
    assert ldp_envs.ground_truth(env).regret == pytest.approx(1.9 - 1.0)


def test_each_reset_brings_a_new_user_unless_the_instance_is_fixed():
    def users(env):
        return {(env.reset(seed=s), *ldp_envs.ground_truth(env).means)[1:] for s in range(3)}

    assert len(users(make())) == 3 and len(users(make(instance_seed=4))) == 1


def test_each_click_is_flipped_on_its_own_at_the_stated_rate():
    env = make(means=[1, 0, 1, 1], epsilon=math.log(3), horizon=8000)
    env.reset(seed=0)
    clicks = np.array([env.step([1, 1, 1, 0])[0][-4:] for _ in range(8000)])
    assert set(np.unique(clicks[:, :3])) == {-0.5, 1.5} and not clicks[:, 3].any()
    assert (clicks[:, :3] > 0).mean(axis=0) == pytest.approx([0.75, 0.25, 0.75], abs=0.015)
    assert np.corrcoef(clicks[:, :3].T) == pytest.approx(np.eye(3), abs=0.035)


@pytest.mark.parametrize("mechanism", ["rr", "laplace", "piecewise", "discrete-laplace"])
def test_reward_and_summary_follow_from_the_released_clicks(mechanism):
    env = make(n_topics=5, n_shown=2, mechanism=mechanism, horizon=60)
    low, span, noise = ldp_envs.feedback(env).unit_scale()
    shows, sums, rng = np.zeros(5), np.zeros(5), np.random.default_rng(0)
    env.reset(seed=0)
    for step in range(1, 61):
        scores = rng.random(5)
        obs, reward, *_ = env.step(scores)
        shown, clicks = np.argsort(scores)[-2:], obs[-5:].astype(float)
        shows[shown] += 1
        sums[shown] += (clicks[shown] - low) / span
        centred = np.clip(2 * (2 * sums - shows) / (shows + 8 * (1 + 4 * noise)), -1, 1)
        assert obs[:11] == pytest.approx([*(shows + 1) ** -0.5, *centred, step / 60], abs=1e-6)
        assert reward == pytest.approx(clicks.sum()) and obs in env.observation_space


def test_a_mechanism_that_ignores_its_input_hides_the_user_completely():
    class Deaf:
        epsilon = 1.0

        def privatize(self, value, rng):
            return rng.random()

    def seen(means):
        env = make(means=means, n_shown=2, mechanism=Deaf())
        first = env.reset(seed=0)[0].tolist()
        moves = [env.step(np.roll([3, 2, 1, 0], step)) for step in range(9)]
        return first, [(obs.tolist(), *rest) for obs, *rest in moves]

    assert seen([0, 0, 1, 1]) == seen([1, 0.5, 0, 0])


def test_the_guarantee_is_per_click_and_gives_the_users_total():
    stated = ldp_envs.guarantee(make(epsilon=0.5))
    assert (stated.unit, stated.epsilon, stated.total_epsilon) == ("click", 0.5, 300)
    assert "all 600 clicks, for a total of ε = 300" in str(stated)
    gaussian = make(mechanism="gaussian", delta=1e-6, n_shown=2, horizon=50)
    assert "total of ε = 100 and δ = 0.0001" in str(ldp_envs.guarantee(gaussian))
    assert ldp_envs.guarantee(make(epsilon=math.inf)).protects == "nothing"
    with pytest.raises(ValueError, match="cannot wrap"):
        PrivatizeReward(make(epsilon=math.inf), Laplace(1))


@pytest.mark.parametrize(
    ("kwargs", "cause"),
    [
        ({"n_topics": 0}, "n_topics"),
        ({"n_shown": 21}, "n_shown must be a whole number from 1 to 20"),
        ({"n_shown": 0}, "n_shown"),
        ({"n_topics": 5, "means": [0.5] * 4}, "n_topics=5 contradicts"),
        ({"epsilon": 0}, "epsilon"),
    ],
)
def test_bad_arguments_are_named(kwargs, cause):
    with pytest.raises(ValueError, match=cause):
        make(**kwargs)


@pytest.mark.parametrize("action", [3, [0.0] * 19, [math.nan] * 20])
def test_an_action_needs_a_finite_score_for_each_topic(action):
    env = make()
    env.reset()
    with pytest.raises(ValueError, match=r"finite scores of shape \(20,\)"):
        env.step(action)


@pytest.mark.parametrize("mechanism", ["rr", "laplace"])
@pytest.mark.parametrize("kind", AGENTS[1:])
def test_the_usual_agents_find_the_favourite_topics(kind, mechanism):
    env = make(means=[0.1, 0.9, 0.1, 0.1, 0.9], n_shown=2, epsilon=3, mechanism=mechanism)
    agent = kind(env, seed=0)
    _, actions = play(env, agent, env.reset(seed=0)[0], 200)
    assert isinstance(agent, kind) and all(action in env.action_space for action in actions)
    assert (actions.sum(axis=1) == 2).all() and actions[100:, [1, 4]].mean() > 0.85
    assert np.array_equal(agent.arms.pulls, actions.sum(axis=0))


@pytest.mark.parametrize("kind", AGENTS)
def test_the_first_slate_favours_no_topic(kind):
    env = make(n_topics=5, n_shown=2)
    obs, _ = env.reset()
    shares = np.mean([kind(env, seed=seed).act(obs) for seed in range(1000)], axis=0)
    assert shares == pytest.approx([0.4] * 5, abs=0.05)


@pytest.mark.parametrize("kind", AGENTS)
def test_a_copied_agent_continues_identically(kind):
    env = make()
    agent = kind(env=env, seed=0)
    obs, _ = play(env, agent, env.reset(seed=0)[0], 10)
    pairs = [pickle.loads(pickle.dumps((env, agent))), copy.deepcopy((env, agent)), (env, agent)]
    first, *others = (play(*pair, obs, 20)[1] for pair in pairs)
    assert all(np.array_equal(first, other) for other in others)


def test_settings_reach_the_top_n_agent():
    assert EpsilonGreedy(make(), explore_rate=0.3).explore_rate == 0.3
    with pytest.raises(ValueError, match="unknown bound"):
        UCB(make(), bound="wide")


def test_a_users_subclass_is_never_swapped_for_our_code():
    class Mine(Thompson):
        pass

    class MineForSlates(TopNThompson):
        pass

    for kind in (Mine, KLUCB):
        with pytest.raises(ldp_envs.CannotPlayError, match="use EpsilonGreedy, Thompson, UCB"):
            kind(make())
    assert type(MineForSlates(make())) is MineForSlates
    assert type(Thompson(gym.make("PrivateBandit-v0"))) is Thompson
    with pytest.raises(ldp_envs.CannotPlayError):
        TopNThompson(gym.make("PrivateBandit-v0"))


@pytest.mark.slow
def test_thompsons_regret_matches_a_separate_simulation_at_both_speeds():
    rng, runs = np.random.default_rng(0), 2000
    means, rows = rng.random((runs, 20)), np.arange(runs)[:, None]
    wins, losses, earned = np.ones((runs, 20)), np.ones((runs, 20)), 0.0
    for _ in range(200):
        shown = np.argsort(rng.beta(wins, losses))[:, -3:]
        chance = means[rows, shown]
        bits = (rng.random((runs, 3)) < chance) ^ (rng.random((runs, 3)) < 1 / (math.e + 1))
        wins[rows, shown] += bits
        losses[rows, shown] += ~bits
        earned += chance.sum() / runs
    expected = 200 * np.sort(means)[:, -3:].sum() / runs - earned

    result = ldp_envs.evaluate(make(), Thompson, runs, engine="compiled")
    assert result.mean[-1] == pytest.approx(expected, abs=2.2)  # three standard errors
    uniform = 200 * ((20 + 19 + 18) / 21 - 1.5)  # from the order statistics of 20 uniforms
    assert result.mean[-1] / uniform == pytest.approx(0.47, abs=0.025)
    slow = ldp_envs.evaluate(make(), Thompson, 3, engine="python")
    assert np.array_equal(slow.regret, result.regret[:3])
