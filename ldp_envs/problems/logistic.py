"""The logistic contextual bandit: P(reward = 1) = 1/(1 + e^(−θ·x))."""

import math

import numpy as np

from ldp_envs.jit import compiled
from ldp_envs.problems.alike import AlikeUsers


@compiled
class LogisticArms(AlikeUsers):
    """The linear bandit's users and θs, with another link from θ·x to the chance of a click."""

    link = "logistic"
    longest_theta = 100.0

    def next_user(self, obs: np.ndarray) -> None:
        super().next_user(obs)
        self.best = 0.0
        for arm in range(len(self.means)):
            score = 2 * self.means[arm] - 1  # θ·x
            self.means[arm] = 1 / (1 + math.exp(-score))
            self.best = max(self.best, self.means[arm])
