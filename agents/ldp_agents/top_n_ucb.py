"""Top-N UCB: show the N topics whose click rates could plausibly be highest.

At step t a topic has the index of `UCB`, mean + width·√(ln t / shows), with the same widths and
forced shows. `UCB(env)` builds this agent when the environment shows slates.
"""

import math
from typing import Any

import numpy as np

from ldp_agents._slates import TopNAgent, top_n
from ldp_agents.ucb import UCB
from ldp_envs.jit import compilable


@compilable
class TopNUCB(TopNAgent, UCB):
    """Shows the highest upper confidence bounds."""

    stands_in_for = UCB

    def act(self, obs: np.ndarray) -> Any:
        t = (self.arms.time() - 1) / self.n_shown + 1  # the statistics count topics shown
        for topic in range(self.n_arms):
            self.scores[topic] = self.index(topic, math.log(t))
        return top_n(self.scores, self.n_shown, self.rng)
