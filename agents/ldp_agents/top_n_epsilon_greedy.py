"""Top-N ε-greedy: fill each place with a random topic at a fixed rate, else the best one left.

`EpsilonGreedy(env)` builds this agent when the environment shows slates.
"""

import math

import numpy as np

from ldp_agents import EpsilonGreedy
from ldp_agents.parts import TopNAgent, argmax, draw_index
from ldp_envs import compiled


@compiled
class TopNEpsilonGreedy(TopNAgent, EpsilonGreedy):
    """Explores in each place with probability `explore_rate`, else shows the best mean.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateColdStart-v0", n_topics=6, n_shown=2, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, TopNEpsilonGreedy, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 119
    50
    """

    def act(self, obs: np.ndarray) -> np.ndarray:  # type: ignore[override]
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
