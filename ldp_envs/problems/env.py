"""The innermost env: it holds a problem, seeds it, checks it and counts its regret."""

import math
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.checks import check_flag
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.feedback import Feedback
from ldp_envs.core.problem import Problem
from ldp_envs.core.streams import Stream
from ldp_envs.jit import compiled
from ldp_envs.problems.base import Episodic, box

_ROUNDING = 1e-6  # how far a mean may stray from the reward range, as a share of its width


@compiled
class ProblemEnv(Episodic):
    """Gives raw rewards. `regret` is the episode's pseudo-regret, which `step` never returns."""

    def __init__(self, problem: Problem) -> None:
        check_built(problem)
        self.problem, self.data_use, self.n_arms = problem, problem.data_use, problem.n_arms
        two_valued = check_flag("two_valued", problem.two_valued)
        super().__init__(problem.horizon, *_spaces(problem._declared, self.n_arms))
        facts = replace(problem._declared, horizon=self.horizon, two_valued=two_valued)
        self.feedback = facts
        low, high = facts.reward_range
        self.low, self.high = low * facts.n_shown, high * facts.n_shown
        self.slack = _ROUNDING * (high - low)
        self.regret = 0.0
        self._stream = Stream("problem", rng=problem.rng)

    def reseed(self, seed: int | None) -> None:
        self._stream.reset(seed)

    def start(self, obs: np.ndarray) -> None:
        self.regret = 0.0
        obs.fill(0.0)
        self.problem.start(obs)
        if len(self.problem.means) != self.n_arms:
            raise ValueError("the problem's means must hold one number for each of its n_arms")
        for mean in self.problem.means:
            if not self.low - self.slack <= mean <= self.high + self.slack:
                raise ValueError(
                    "the problem's means must lie in its reward_range, which is (0, 1) unless "
                    "you pass another to super().__init__"
                )

    def advance(self, action: Any, obs: np.ndarray) -> float:
        lost = float(self.problem.regret_of(action))
        if not lost < math.inf:
            raise ValueError("the problem's means must be finite numbers")
        self.regret += lost
        paid = self.problem.pull(action, obs)
        if paid is None:
            raise ValueError("the problem's pull returned None; it must return the reward")
        reward = float(paid)
        if self.low <= reward <= self.high:
            return reward
        if math.isnan(reward):
            raise ValueError("the problem's pull returned NaN; nothing was released")
        return min(max(reward, self.low), self.high)


def check_built(problem: Problem) -> None:
    if not isinstance(problem, Problem):
        raise TypeError(f"expected an ldp_envs.Problem, got {problem!r}")
    name = type(problem).__name__
    if "_declared" not in vars(problem):
        raise TypeError(f"{name}.__init__ must call super().__init__(n_arms, horizon)")
    if type(problem).pull is Problem.pull:
        raise TypeError(f"{name} needs a method pull(action, obs)")
    if not isinstance(problem.data_use, DataUse):
        raise TypeError(f"{name}.data_use must be an ldp_envs.DataUse, got {problem.data_use!r}")
    if np.shape(problem.means) != (problem.n_arms,):
        raise ValueError(f"{name}.means must hold one number for each of {problem.n_arms} arms")
    generator = isinstance(problem.rng, np.random.Generator)
    if not (generator and isinstance(problem.rng.bit_generator, np.random.PCG64)):
        raise TypeError(f"{name} must not replace self.rng: the library makes and seeds it")


def _spaces(facts: Feedback, n_arms: int) -> tuple[gym.Space, gym.Space]:
    """The spaces of the raw observation and of the action."""
    arms: gym.Space = gym.spaces.Discrete(n_arms)
    if facts.action == "scores":  # it observes each topic's click
        return box(0, 1, n_arms), box(-1, 1, n_arms)
    if facts.weights:  # it observes the user's category
        return box(0, n_arms, 1), arms
    if context := facts.context:
        vectors = n_arms if context.features == "arm" else 1
        return box(-context.radius, context.radius, vectors * context.dim), arms
    return box(0, 1, 1), arms
