"""The Bernoulli divergence, its counterpart under central privacy, and the bounds they give."""

import math


def kl(p: float, q: float) -> float:
    """p ln(p/q) + (1 − p) ln((1 − p)/(1 − q)), for p in [0, 1] and q in (0, 1)."""
    heads = p * math.log(p / q) if p > 0 else 0.0
    tails = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0
    return heads + tails


def kl_upper_bound(mean: float, level: float) -> float:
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
