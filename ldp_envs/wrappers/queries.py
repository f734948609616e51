"""The three questions that can be put to an environment, however it is wrapped."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from ldp_envs.accounting import Guarantee
from ldp_envs.core.feedback import Feedback
from ldp_envs.problems.base import Problem
from ldp_envs.wrappers._members import agreed, live_members

_UNKNOWN = Feedback(None, reward_range=(-math.inf, math.inf), release_range=(-math.inf, math.inf))


@dataclass(frozen=True)
class GroundTruth:
    """A snapshot for evaluators: the episode's pseudo-regret so far, and each arm's true mean.

    Of a vector env, both are arrays with a row for each sub-env.
    """

    regret: Any
    means: np.ndarray


def layers(env: Any) -> Iterator[Any]:
    """The env and all that it wraps, outermost first, with the layers inside our own ids."""
    if not isinstance(env, gym.Env):
        raise TypeError(f"expected a Gymnasium environment, got {env!r}")
    while env is not None:
        yield env
        env = env.env if isinstance(env, gym.Wrapper) else getattr(env, "_inner_layer", None)


def guarantee(env: gym.Env | VectorEnv) -> Guarantee:
    """What an episode of `env` reveals about one person.

    >>> guarantee(gym.make("PrivateBandit-v0", epsilon=0.5)).epsilon
    0.5
    """
    if isinstance(env, VectorEnv):
        return agreed(guarantee, env)
    for layer in layers(env):
        if hasattr(type(layer), "_guarantee"):
            stated: Guarantee = layer._guarantee()
            return stated
    return Guarantee()


def feedback(env: gym.Env | VectorEnv) -> Feedback:
    """All that an agent may know: the horizon, and the range and noise of what is released."""
    own = getattr(env, "feedback", None)
    if isinstance(own, Feedback) and isinstance(env, gym.Env):  # asked anew for every seed
        return own
    if isinstance(env, VectorEnv):
        return agreed(feedback, env)
    facts, limit = _UNKNOWN, None
    for layer in layers(env):
        if isinstance(getattr(layer, "feedback", None), Feedback):
            facts = layer.feedback
            break
        if isinstance(layer, gym.wrappers.TimeLimit):
            limit = min(limit or layer._max_episode_steps, layer._max_episode_steps)
    return replace(facts, horizon=min(limit, facts.horizon or limit)) if limit else facts


def ground_truth(env: gym.Env | VectorEnv) -> GroundTruth:
    """The truth behind the noise. It is not private: never show it to an agent."""
    if isinstance(env, VectorEnv):
        each = [ground_truth(member) for member in live_members(env)]
        return GroundTruth(np.array([t.regret for t in each]), np.array([t.means for t in each]))
    problem = problem_of(env)
    return GroundTruth(float(problem.regret[0]), problem.means.copy())


def problem_of(env: gym.Env) -> Problem:
    *_, innermost = layers(env)
    if not isinstance(innermost, Problem):
        raise ValueError(f"{env} is not one of ldp-envs' bandits, so its regret is unknown")
    return innermost
