"""Uniform play: a random arm every step. The baseline that learns nothing."""

import numpy as np

from ldp_agents.parts import Agent, draw_index
from ldp_envs import compiled


@compiled
class Uniform(Agent):
    """Plays a random arm.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, Uniform, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret
    306
    """

    name = "uniform"
    plays = ("reward", "context", "report", "batch")

    def act(self, obs: np.ndarray) -> int:
        return draw_index(self.n_arms, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        pass
