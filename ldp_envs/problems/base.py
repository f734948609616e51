"""Gymnasium's interface on top of a `Layer`'s, so that the dynamics are written once."""

import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ldp_envs.checks import MAX_HORIZON, check_count
from ldp_envs.core.errors import IllegalActionError


class Episodic(gym.Env[np.ndarray, Any]):
    """Gymnasium's `reset` and `step`, in terms of `reseed`, `start` and `advance`."""

    def __init__(self, horizon: int, observation_space: gym.Space, action_space: gym.Space) -> None:
        self.observation_space, self.action_space = observation_space, action_space
        self._horizon = check_count("horizon", horizon, MAX_HORIZON)
        self._arms = int(action_space.n) if isinstance(action_space, gym.spaces.Discrete) else 0
        self._obs = np.zeros(observation_space.shape or (), np.float32)
        self._steps_left: int | None = None

    @property
    def horizon(self) -> int:
        return self._horizon

    def reseed(self, seed: int | None) -> None:
        raise NotImplementedError

    def start(self, obs: np.ndarray) -> None:
        raise NotImplementedError

    def advance(self, action: Any, obs: np.ndarray) -> float:
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, object] | None = None
    ) -> tuple[np.ndarray, dict[str, object]]:
        self.reseed(seed)
        super().reset(seed=None if seed is None else int(seed))  # np_random, which we never use
        self.start(self._obs)
        self._steps_left = self._horizon
        return self._obs.copy(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, object]]:
        if not self._steps_left:
            state = "has not begun" if self._steps_left is None else "has reached its horizon"
            raise ResetNeeded(f"the episode {state}; call reset() before step()")
        reward = float(self.advance(self._checked(action), self._obs))
        self._steps_left -= 1
        # The horizon terminates: on truncation, RL libraries would bootstrap past it.
        return self._obs.copy(), reward, self._steps_left == 0, False, {}

    def _checked(self, action: Any) -> Any:
        """The action as `advance` takes it: an arm, or an array of scores."""
        if not self._arms:
            scores = np.asarray(action, dtype=np.float64)
            if scores.shape != self.action_space.shape or not np.isfinite(scores).all():
                shape = self.action_space.shape
                raise IllegalActionError(
                    f"action must be finite scores of shape {shape}, got {action!r}"
                )
            return scores
        try:
            arm = operator.index(action)
        except TypeError:
            arm = -1
        if not 0 <= arm < self._arms:
            last = self._arms - 1
            raise IllegalActionError(
                f"action must be a whole number from 0 to {last}, got {action!r}"
            )
        return arm


def box(
    low: float | np.ndarray, high: float | np.ndarray, size: int | tuple[int, ...]
) -> gym.spaces.Box:
    """A float32 Box. Casting the bounds here spares Gymnasium's warning about precision."""
    return gym.spaces.Box(np.full(size, low, np.float32), np.full(size, high, np.float32))
