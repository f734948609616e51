"""`observation=` and `to_bit`: other views of the same releases."""

import math

import gymnasium as gym
import numpy as np
import pytest

import ldp_envs

PRIVACY = [
    {"epsilon": 1},
    {"epsilon": math.inf},
    {"epsilon": math.inf, "rewards": "beta"},
    {"mechanism": "laplace"},
    {"mechanism": "piecewise"},
    {"trust": "central"},
]
ACTIONS = np.random.default_rng(0).integers(3, size=300)


def episode(**arguments):
    env = gym.make("PrivateBandit-v0", means=[1, 0.8, 0], horizon=300, **arguments)
    first, _ = env.reset(seed=0)
    obs, rewards = zip(*(env.step(action)[:2] for action in ACTIONS), strict=True)
    assert all(each in env.observation_space for each in (first, *obs))
    assert np.array_equal(env.reset(seed=0)[0], first)
    return env, np.array(obs), np.array(rewards)


def test_the_unclipped_summary_tells_good_arms_apart():
    env, obs, rewards = episode(observation="unclipped", epsilon=4)
    bits = list(map(ldp_envs.feedback(env).to_bit, rewards))
    n, total = np.bincount(ACTIONS), np.bincount(ACTIONS, bits)
    assert obs[-1] == pytest.approx([*(n + 1) ** -0.5, *(2 * total - n) / (n + 8), 1])
    assert obs[-1, 3] > obs[-1, 4] + 0.2 > 0.7
    assert episode(epsilon=4)[1][-1, 3:5].tolist() == [1, 1]


@pytest.mark.parametrize("privacy", PRIVACY, ids=str)
def test_each_observation_shows_the_same_releases(privacy):
    usual, summary, rewards = episode(render_mode="ansi", **privacy)
    _, unclipped, same = episode(observation="unclipped", **privacy)
    env, last, again = episode(observation="last", render_mode="ansi", **privacy)
    assert np.array_equal(rewards, same) and np.array_equal(rewards, again)
    assert np.clip(unclipped * [1, 1, 1, 2, 2, 2, 1], -1, 1) == pytest.approx(summary)
    expected = np.column_stack([np.eye(3)[ACTIONS], rewards, np.arange(1, 301) / 300])
    assert last == pytest.approx(expected, rel=1e-6)
    assert ldp_envs.guarantee(env) == ldp_envs.guarantee(usual)
    for action in ACTIONS[:20]:
        env.step(action), usual.step(action)
    assert env.render() == usual.render()


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["unclipped", "last"])
def test_the_compiled_vector_env_shows_the_same(observation):
    arguments = {"rival": 0.05, "n_arms": 3, "observation": observation, "horizon": 100}
    both = [
        gym.make_vec("PrivateBandit-v0", 2, engine=e, **arguments) for e in ("python", "compiled")
    ]
    assert np.array_equal(*(envs.reset(seed=0)[0] for envs in both))
    for actions in ACTIONS.reshape(-1, 2):
        assert np.array_equal(*(envs.step(actions)[0] for envs in both))


def test_an_unknown_observation_is_refused():
    with pytest.raises(ValueError, match="did you mean 'unclipped'"):
        gym.make("PrivateBandit-v0", observation="unclip")


@pytest.mark.parametrize("epsilon", [0.01, 1, 30, math.inf])
def test_to_bit_gives_the_bit_of_randomised_response(epsilon):
    env = gym.make("PrivateBandit-v0", means=[1], epsilon=epsilon, horizon=4000)
    env.reset(seed=0)
    bits = [ldp_envs.feedback(env).to_bit(np.float32(env.step(0)[1])) for _ in range(4000)]
    assert {type(bit) for bit in bits} == {int}
    assert np.mean(bits) == pytest.approx(1 / (1 + math.exp(-epsilon)), abs=0.02)


def test_to_bit_refuses_what_is_no_two_valued_release():
    for reward in (1, 0, math.nan, math.inf):  # such as a bit that was converted already
        with pytest.raises(ValueError, match="takes a released reward"):
            ldp_envs.feedback(gym.make("PrivateBandit-v0")).to_bit(reward)
    for privacy in PRIVACY[2:]:
        with pytest.raises(ValueError, match="needs a two-valued release"):
            ldp_envs.feedback(gym.make("PrivateBandit-v0", **privacy)).to_bit(0.0)


@ldp_envs.compiled
class StayOnAWin:
    def __init__(self, env, seed=None):
        self.feedback, self.arm = ldp_envs.feedback(env), 0

    def act(self, obs):
        return self.arm

    def update(self, obs, action, reward, next_obs):
        self.arm = action if self.feedback.to_bit(reward) else 1 - action


@pytest.mark.slow
def test_to_bit_compiles():
    env = gym.make("PrivateBandit-v0", n_arms=2)
    runs = [ldp_envs.evaluate(env, StayOnAWin, 2, engine=e).regret for e in ("python", "compiled")]
    assert np.array_equal(*runs)
