"""What the top-two agents for best-arm identification share."""

import math

import numpy as np

from ldp_agents.parts._vectors import argmax


def challenger(
    leader: int,
    means: np.ndarray,
    pulls: np.ndarray,
    slack: float,
    scores: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """The arm j, other than the leader i, with the least (mᵢ − mⱼ + slack)/√(1/Nᵢ + 1/Nⱼ).

    It overwrites `scores`.
    """
    for arm in range(len(means)):
        error = math.sqrt(1 / pulls[leader] + 1 / pulls[arm])
        scores[arm] = -(means[leader] - means[arm] + slack) / error
    scores[leader] = -math.inf
    return argmax(scores, rng)


def evidence(gap: float, pulls: float, other_pulls: float) -> float:
    """The log likelihood ratio that a gap between two means is real, for rewards of variance 1."""
    return max(gap, 0.0) ** 2 / (2 * (1 / pulls + 1 / other_pulls))
