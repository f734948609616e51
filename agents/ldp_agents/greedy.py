"""Greedy play: try each arm a few times, then always play the best mean.

One unlucky try can bury the best arm for good, so regret grows linearly on average.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._arms import AveragingAgent
from ldp_agents._base import argmax
from ldp_envs.checks import check_count
from ldp_envs.jit import compilable


@compilable
class Greedy(AveragingAgent):
    """Tries each arm `tries` times, then plays the best mean."""

    name = "greedy"
    tries: int

    def __init__(self, env: gym.Env, *, seed: int | None = None, tries: int = 1) -> None:
        super().__init__(env, seed=seed)
        self.tries = check_count("tries", tries)

    def act(self, obs: np.ndarray) -> int:
        for arm in range(self.n_arms):
            untried = self.arms.pulls[arm] < self.tries
            self.scores[arm] = math.inf if untried else self.arms.means[arm]
        return argmax(self.scores, self.rng)
