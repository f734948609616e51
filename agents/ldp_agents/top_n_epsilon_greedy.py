"""Top-N ε-greedy: fill each place with a random topic at a fixed rate, else the best one left.

`EpsilonGreedy(env)` builds this agent when the environment shows slates.
"""

import math
from typing import Any

import numpy as np

from ldp_agents._base import argmax
from ldp_agents._slates import TopNAgent
from ldp_agents.epsilon_greedy import EpsilonGreedy
from ldp_envs._vectors import draw_index
from ldp_envs.jit import compilable


@compilable
class TopNEpsilonGreedy(TopNAgent, EpsilonGreedy):
    """Explores in each place with probability `explore_rate`, else shows the best mean."""

    stands_in_for = EpsilonGreedy

    def act(self, obs: np.ndarray) -> Any:
        for topic in range(self.n_arms):
            self.scores[topic] = math.inf if self.arms.pulls[topic] == 0 else self.arms.means[topic]
        action = np.zeros(self.n_arms, np.float32)
        for _ in range(self.n_shown):
            if self.rng.random() < self.explore_rate:
                topic = draw_index(self.n_arms, self.rng)
                while action[topic] > 0:
                    topic = draw_index(self.n_arms, self.rng)
            else:
                topic = argmax(self.scores, self.rng)
            action[topic], self.scores[topic] = 1.0, -math.inf
        return action
