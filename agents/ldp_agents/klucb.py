"""KL-UCB: UCB with the tightest bound for coin flips (Garivier and Cappé 2011).

At step t, an arm with N pulls has as its index the largest q with N·kl(mean, q) ≤ ln t. On the
bits of randomised response this is kl-UCB-CF (Gajane, Urvoy and Kaufmann 2018). Other noise, of
variance v, leaves [0, 1]; then the divergence is the Gaussian one, (mean − q)²/(2(¼ + v)), and
any arm with N ≤ 4 ln t is pulled first, as in UCB.
"""

import math

from ldp_agents._divergence import kl
from ldp_agents._index import IndexAgent
from ldp_envs.jit import compilable, helper


@compilable
class KLUCB(IndexAgent):
    """Plays the highest Kullback-Leibler upper confidence bound."""

    name = "klucb"

    def index(self, arm: int, log_t: float) -> float:
        mean, pulls, noise = self.arms.means[arm], self.arms.pulls[arm], self.arms.noise
        if pulls <= (4 * log_t if noise > 0 else 0.0):
            return math.inf
        if noise > 0:
            return mean + math.sqrt(2 * (0.25 + noise) * log_t / pulls)
        return upper_bound(min(max(mean, 0.0), 1.0), log_t / pulls)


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
