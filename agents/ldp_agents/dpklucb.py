"""DP-KLUCB: KL-UCB on batched releases (Azize, Wu, Honda, Orabona, Ito and Basu 2025).

An arm with N released pulls and noisy mean x has as its index, at step t, the largest q with

    d(x, q) ≤ ln t / N,

for the private divergence d of `private_kl`. Try each arm once; then play a whole batch of the arm
with the largest index, and choose again. The formula could not be checked against the paper.
"""

import math

import numpy as np

from ldp_agents._base import argmax
from ldp_agents._batches import BatchAgent
from ldp_agents._divergence import private_kl
from ldp_envs.jit import compilable, helper


@compilable
class DPKLUCB(BatchAgent):
    """Plays a whole batch of the arm with the highest private upper confidence bound."""

    name = "dp-klucb"

    def act(self, obs: np.ndarray) -> int:
        if self.unfinished[0] >= 0:
            return int(self.unfinished[0])
        log_t = math.log(self.steps[0] + 1)
        for arm in range(self.n_arms):
            mean, pulls = self.means[arm], self.released[arm]
            if pulls == 0:
                self.scores[arm] = math.inf
            else:
                self.scores[arm] = private_upper_bound(mean, log_t / pulls, self.laplace_epsilon)
        return argmax(self.scores, self.rng)


@helper
def private_upper_bound(mean: float, level: float, epsilon: float) -> float:
    """The largest q with d(mean, q) ≤ level, by bisection: it runs only once a batch."""
    if private_kl(mean, 1.0, epsilon) <= level:
        return 1.0
    within, beyond = mean, 1.0
    for _ in range(32):
        middle = (within + beyond) / 2
        if private_kl(mean, middle, epsilon) <= level:
            within = middle
        else:
            beyond = middle
    return within
