"""KL-UCB: UCB with the tightest bound for coin flips (Garivier and Cappé 2011).

At step t, an arm with N pulls has as its index the largest q with N·kl(mean, q) ≤ ln t. On the
bits of randomised response this is kl-UCB-CF (Gajane, Urvoy and Kaufmann 2018). Other noise, of
variance v, leaves [0, 1]; then the divergence is the Gaussian one, (mean − q)²/(2(¼ + v)), and
any arm with N ≤ 4 ln(t + 1) is pulled first, as in UCB.
"""

import math

import numpy as np

from ldp_agents._arms import AveragingAgent
from ldp_agents._base import argmax
from ldp_agents._divergence import kl
from ldp_envs.jit import compilable, helper


@compilable
class KLUCB(AveragingAgent):
    """Plays the highest Kullback-Leibler upper confidence bound."""

    def act(self, obs: np.ndarray) -> int:
        t, noise = self.arms.time(), self.arms.noise
        log_t = math.log(t)
        too_few = 4 * math.log(t + 1) if noise > 0 else 0.0
        for arm in range(self.n_arms):
            mean, pulls = self.arms.means[arm], self.arms.pulls[arm]
            if pulls <= too_few:
                self.scores[arm] = math.inf
            elif noise > 0:
                self.scores[arm] = mean + math.sqrt(2 * (0.25 + noise) * log_t / pulls)
            else:
                self.scores[arm] = upper_bound(min(max(mean, 0.0), 1.0), log_t / pulls)
        return argmax(self.scores, self.rng)


@helper
def upper_bound(mean: float, level: float) -> float:
    """The largest q with kl(mean, q) ≤ level.

    kl is convex in q, so Newton's method falls straight to the root from any point above it.
    Pinsker's inequality, kl ≥ 2(q − mean)², gives one such point; kl ≥ −(1 − mean)·ln(1 − q) − ln 2
    gives another, which is below 1.
    """
    if mean == 1 or level == 0:
        return mean
    q = mean + math.sqrt(level / 2)
    if q > 0.99:
        q = min(q, 1 - math.exp(-(level + math.log(2)) / (1 - mean)), 1 - 1e-12)
    for _ in range(50):
        excess = kl(mean, q) - level
        if excess < 1e-7 * level:
            break
        q -= excess * q * (1 - q) / (q - mean)
    return q
