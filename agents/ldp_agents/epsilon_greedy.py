"""ε-greedy: a random arm with a fixed probability, otherwise the best mean.

Sutton and Barto, Reinforcement Learning, chapter 2. Here `epsilon` always means privacy, so the
probability is called `explore_rate`.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._arms import AveragingAgent
from ldp_agents._base import argmax
from ldp_envs._vectors import draw_index
from ldp_envs.checks import check_number
from ldp_envs.jit import compilable


@compilable
class EpsilonGreedy(AveragingAgent):
    """Explores with probability `explore_rate`, else plays the best mean."""

    name = "epsilon-greedy"
    explore_rate: float

    def __init__(self, env: gym.Env, *, seed: int | None = None, explore_rate: float = 0.1) -> None:
        super().__init__(env, seed=seed)
        self.explore_rate = check_number("explore_rate", explore_rate, 0, 1)

    def act(self, obs: np.ndarray) -> int:
        if self.rng.random() < self.explore_rate:
            return draw_index(self.n_arms, self.rng)
        for arm in range(self.n_arms):
            self.scores[arm] = math.inf if self.arms.pulls[arm] == 0 else self.arms.means[arm]
        return argmax(self.scores, self.rng)
