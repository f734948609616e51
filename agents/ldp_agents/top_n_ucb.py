"""Top-N UCB: show the N topics whose click rates could plausibly be highest.

At step t a topic has the index of `UCB`, mean + width·√(ln t / shows), with the same widths and
forced shows. `UCB(env)` builds this agent when the environment shows slates.
"""

import math

import numpy as np

from ldp_agents import UCB
from ldp_agents.parts import TopNAgent, top_n
from ldp_envs import compiled


@compiled
class TopNUCB(TopNAgent, UCB):
    """Shows the highest upper confidence bounds.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateColdStart-v0", n_topics=6, n_shown=2, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, TopNUCB, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 119
    39
    """

    def act(self, obs: np.ndarray) -> np.ndarray:  # type: ignore[override]
        t = (self.arms.t - 1) / self.n_shown + 1  # the statistics count topics shown
        for topic in range(self.n_arms):
            self.scores[topic] = self.index(topic, math.log(t))
        return top_n(self.scores, self.n_shown, self.rng)
