"""Local privacy for observations."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from ldp_envs.accounting import Release
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.base import NumberMechanism, VectorMechanism, as_numbers
from ldp_envs.mechanisms.categories import CategoryMechanism, as_indices
from ldp_envs.mechanisms.custom import as_mechanism
from ldp_envs.problems.base import box
from ldp_envs.wrappers.base import PrivacyWrapper


@compilable
class PrivatizeObservation(PrivacyWrapper):
    """Replaces each observation with an unbiased, private estimate of it, as float32.

    A mechanism for numbers is applied to every entry, and **each entry costs its ε**. A vector
    mechanism costs ε for the whole array. A Dict observation takes one mechanism for all its
    keys, or a dict with one for each. A mechanism for categories takes a Discrete observation, and
    gives an estimate of its one-hot vector for one ε.

    >>> from ldp_envs.mechanisms import KRR, Hemisphere, Laplace
    >>> PrivatizeObservation(gym.make("CartPole-v1"), Laplace(0.5, low=-3, high=3)).epsilon
    2.0
    >>> PrivatizeObservation(gym.make("CartPole-v1"), Hemisphere(0.5, dim=4, radius=3)).epsilon
    0.5
    >>> PrivatizeObservation(gym.make("FrozenLake-v1"), KRR(1.0, 16)).observation_space.shape
    (16,)
    """

    protects = "observation"
    mechanism: Any
    raw: np.ndarray

    def __init__(self, env: gym.Env, mechanism: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, mechanism=mechanism)
        super().__init__(env)
        self._plan = _plan(env.observation_space, mechanism)
        self.observation_space = self._plan.space
        self.mechanism = self._plan.mechanism
        self.raw = np.zeros(self._plan.size, np.float32)
        if context := self.feedback.context:
            longest = float(np.abs([self._plan.low, self._plan.high]).max())
            if isinstance(self.mechanism, NumberMechanism):
                longest = self._plan.typical * math.sqrt(context.dim)
            self.feedback = replace(self.feedback, context=replace(context, radius=longest))

    def _costs(self) -> tuple[Release, ...]:
        return self._plan.costs

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        obs, info = super().reset(seed=seed, options=options)
        return self._plan.release(obs, self.rng), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        obs, reward, terminated, truncated, _ = self.env.step(action)
        released = self._plan.release(obs, self.rng)
        return released, float(reward), bool(terminated), bool(truncated), {}

    def start(self, obs: np.ndarray) -> None:
        self.env.start(self.raw)
        self.mechanism.release_into(self.raw, obs, self.rng)

    def advance(self, action: Any, obs: np.ndarray) -> float:
        reward: float = self.env.advance(action, self.raw)
        self.mechanism.release_into(self.raw, obs, self.rng)
        return reward


def _plan(space: gym.Space, mechanism: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return _DictPlan(space, mechanism)
    if isinstance(mechanism, CategoryMechanism):
        return _CategoryPlan(space, mechanism)
    if isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiBinary | spaces.MultiDiscrete):
        return _ArrayPlan(space, as_mechanism(mechanism))
    raise TypeError(f"can privatise Box, Discrete and Dict observations, got {space}")


class _ArrayPlan:
    """How one array is released, what that costs, and the space that the release lies in."""

    def __init__(self, space: gym.Space, mechanism: Any) -> None:
        if not isinstance(mechanism, NumberMechanism | VectorMechanism):
            raise TypeError(f"{mechanism!r} cannot release one observation at a time")
        self.mechanism, self.shape = mechanism, space.shape or (1,)
        self.size = math.prod(self.shape)
        cost = mechanism.cost("observation")
        if isinstance(mechanism, VectorMechanism):
            self.low, self.high = mechanism.release_range
            if mechanism.dim != self.size:
                raise ValueError(f"{mechanism!r} does not fit the {self.size} entries of {space}")
        else:
            cost = replace(cost, count=self.size)
            self.typical = max(-mechanism.low, mechanism.high) + math.sqrt(mechanism.noise_variance)
            self.low, self.high = mechanism.likely_range()
        self.costs = (cost,)
        self.space = box(self.low, self.high, self.shape)

    def release(self, obs: Any, rng: np.random.Generator) -> np.ndarray:
        values, out = as_numbers(obs).reshape(self.size), np.empty(math.prod(self.shape))
        self.mechanism.release_into(values, out, rng)
        return out.clip(self.low, self.high).astype(np.float32).reshape(self.shape)


class _CategoryPlan:
    """A Discrete observation becomes one report's unbiased estimate of its one-hot vector."""

    def __init__(self, space: gym.Space, mechanism: CategoryMechanism) -> None:
        self.mechanism, self.size = mechanism, mechanism.n_categories
        if not isinstance(space, spaces.Discrete) or space.n != self.size:
            name = type(mechanism).__name__
            raise ValueError(f"this {name} needs a Discrete({self.size}) observation, got {space}")
        self.first = int(space.start)
        self.costs = (mechanism.cost("observation"),)
        self.space = box(mechanism.lowest.min(initial=0), mechanism.highest.max(), self.size)

    def release(self, obs: Any, rng: np.random.Generator) -> np.ndarray:
        category = as_indices("categories", as_numbers(obs) - self.first, self.size).item()
        out = np.empty(self.size)
        self.mechanism.release_indicator(category, out, rng)
        return out.astype(np.float32)


class _DictPlan:
    """A plan for each key. Keys that the space does not list are dropped."""

    def __init__(self, space: spaces.Dict, mechanism: Any) -> None:
        by_key = mechanism if isinstance(mechanism, Mapping) else dict.fromkeys(space, mechanism)
        if set(by_key) != set(space):
            raise ValueError(f"give a mechanism for each of {list(space)}, got {list(by_key)}")
        self.mechanism, self.size = mechanism, 0
        self.plans = {key: _plan(space[key], by_key[key]) for key in space}
        self.costs = tuple(cost for plan in self.plans.values() for cost in plan.costs)
        self.space = spaces.Dict([(key, plan.space) for key, plan in self.plans.items()])

    def release(self, obs: Any, rng: np.random.Generator) -> dict[str, Any]:
        return {key: plan.release(obs[key], rng) for key, plan in self.plans.items()}
