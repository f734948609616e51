"""Greedy play: try each arm a few times, then always play the best mean.

One unlucky try can bury the best arm for good, so regret grows linearly on average.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import AveragingAgent, argmax
from ldp_envs import compiled
from ldp_envs.checks import check_count


@compiled
class Greedy(AveragingAgent):
    """Tries each arm `tries` times, then plays the best mean.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, Greedy, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret: one of the two seeds locks on the worse arm
    300
    """

    name = "greedy"

    def __init__(self, env: gym.Env, *, seed: int | None = None, tries: int = 1) -> None:
        super().__init__(env, seed=seed)
        self.tries = check_count("tries", tries)

    def act(self, obs: np.ndarray) -> int:
        for arm in range(self.n_arms):
            untried = self.arms.pulls[arm] < self.tries
            self.scores[arm] = math.inf if untried else self.arms.means[arm]
        return argmax(self.scores, self.rng)
