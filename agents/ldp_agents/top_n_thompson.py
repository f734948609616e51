"""Top-N Thompson sampling: draw a plausible click rate for each topic, and show the N largest.

Each topic shown is a win or a loss for its Beta(1 + wins, 1 + losses) posterior. Other noise, of
variance v, gets the Gaussian posterior N(mean, (¼ + v)/shows) once the topic has been shown.
`Thompson(env)` builds this agent when the environment shows slates.
"""

import math

import numpy as np

from ldp_agents import Thompson
from ldp_agents.parts import TopNAgent, top_n
from ldp_envs import compiled


@compiled
class TopNThompson(TopNAgent, Thompson):  # type: ignore[misc]
    """Shows each topic with the probability that it is among the best.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateColdStart-v0", n_topics=6, n_shown=2, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, TopNThompson, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 119
    18
    """

    def act(self, obs: np.ndarray) -> np.ndarray:  # type: ignore[override]
        for topic in range(self.n_arms):
            shows, wins = self.arms.pulls[topic], self.arms.sums[topic]
            if self.arms.noise == 0:
                self.scores[topic] = self.rng.beta(1 + wins, 1 + shows - wins)
            elif shows == 0:
                self.scores[topic] = math.inf
            else:
                error = math.sqrt((0.25 + self.arms.noise) / shows)
                self.scores[topic] = wins / shows + error * self.rng.standard_normal()
        return top_n(self.scores, self.n_shown, self.rng)
