"""Uniform play: a random arm every step. The baseline that learns nothing."""

import numpy as np

from ldp_agents._base import Agent
from ldp_envs._vectors import draw_index
from ldp_envs.jit import compilable


@compilable
class Uniform(Agent):
    """Plays a random arm."""

    name = "uniform"
    plays = ("reward", "context", "report", "batch")

    def act(self, obs: np.ndarray) -> int:
        return draw_index(self.n_arms, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        pass
