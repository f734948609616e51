"""The Bernoulli divergence."""

import math

from ldp_envs.jit import helper


@helper
def kl(p: float, q: float) -> float:
    """p ln(p/q) + (1 − p) ln((1 − p)/(1 − q)), for p in [0, 1] and q in (0, 1)."""
    heads = p * math.log(p / q) if p > 0 else 0.0
    tails = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0
    return heads + tails
