"""The interfaces that a run is made of. `step` and the compiled loop both call them."""

from typing import Any, Protocol, runtime_checkable

import gymnasium as gym
import numpy as np


@runtime_checkable
class Agent(Protocol):
    """What `factory(env, seed=...)` returns. An action is an arm, or a slate's array of scores."""

    def act(self, obs: np.ndarray, /) -> Any: ...

    def update(self, obs: np.ndarray, action: Any, reward: float, next_obs: np.ndarray, /) -> None:
        """Learn from the released reward."""


class Identifier(Agent, Protocol):
    """An agent that looks for the best arm."""

    def recommend(self) -> int | None:
        """That arm, or None until it is sure."""


class Layer(Protocol):
    """A problem's env, or a privacy wrapper or summary around one."""

    @property
    def observation_space(self) -> gym.Space: ...

    def reseed(self, seed: int | None) -> None:
        """Set the random streams of this layer and those inside it. It is never compiled."""

    def start(self, obs: np.ndarray) -> None:
        """Begin an episode, writing the first observation into `obs`."""

    def advance(self, action: Any, obs: np.ndarray) -> float:
        """Take a step: give the reward, and update `obs` in place."""
