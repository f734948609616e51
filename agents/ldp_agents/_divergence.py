"""The Bernoulli divergence, and its counterpart under central privacy."""

import math

from ldp_envs.jit import helper


@helper
def kl(p: float, q: float) -> float:
    """p ln(p/q) + (1 − p) ln((1 − p)/(1 − q)), for p in [0, 1] and q in (0, 1)."""
    heads = p * math.log(p / q) if p > 0 else 0.0
    tails = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0
    return heads + tails


@helper
def private_kl(x: float, y: float, epsilon: float) -> float:
    """d(x, y), the least ε(z − x) + kl(z, y) over z from x to y; 0 if y ≤ x.

    It measures how hard an ε-private agent finds it to tell a mean of x from one of y: noise moves
    the mean as far as z, and chance does the rest. The best z is y/(y + (1 − y)e^ε), or x if that
    is larger. At ε = ∞ it is kl.

    >>> round(private_kl(0.5, 0.75, 1.0), 6)
    0.142626
    """
    if y <= x:
        return 0.0
    if y == 1:
        return epsilon * (1 - x)
    tilted = y * math.exp(-epsilon)
    if tilted <= x * (1 - y + tilted):
        return kl(x, y)
    return -math.log1p(y * math.expm1(-epsilon)) - epsilon * x
