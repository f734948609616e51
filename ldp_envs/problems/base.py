"""The protocol that lets one definition of the dynamics serve `step` and the compiled loop.

A problem, and every layer put around one, has three methods:

    reseed(seed)                     sets its random streams; interpreted only
    start(obs)                       begins an episode, writing the first observation
    advance(action, obs) -> reward   takes a step, updating the observation in place
"""

import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ldp_envs.checks import MAX_HORIZON, check_count
from ldp_envs.core.errors import IllegalActionError
from ldp_envs.core.feedback import Feedback
from ldp_envs.core.streams import Stream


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
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.reseed(seed)
        super().reset(seed=None if seed is None else int(seed))  # np_random, which we never use
        self.start(self._obs)
        self._steps_left = self._horizon
        return self._obs.copy(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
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


class Problem(Episodic):
    """A raw bandit problem. It keeps the truth, which `step` never returns.

    `means` holds each arm's expected reward for the coming step, and `regret[0]` the
    pseudo-regret of the episode so far.
    """

    rng: np.random.Generator
    means: np.ndarray
    regret: np.ndarray

    def __init__(
        self, feedback: Feedback, n_arms: int, observations: gym.Space, actions: Any = None
    ) -> None:
        actions = gym.spaces.Discrete(n_arms) if actions is None else actions
        super().__init__(feedback.horizon or 0, observations, actions)
        self.feedback = feedback
        self._stream = Stream("problem")
        self.rng = self._stream.rng
        self.means, self.regret = np.zeros(n_arms), np.zeros(1)

    def reseed(self, seed: int | None) -> None:
        self._stream.reset(seed)


def box(low: Any, high: Any, size: int | tuple[int, ...]) -> gym.spaces.Box:
    """A float32 Box. Casting the bounds here spares Gymnasium's warning about precision."""
    return gym.spaces.Box(np.full(size, low, np.float32), np.full(size, high, np.float32))
