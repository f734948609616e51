"""Discrete Laplace noise that n users add in shares (Chowdhury and Zhou, ICLR 2023).

Each user rounds g·r at random to a whole number and adds η⁺ − η⁻, where each η is
Poisson(Gamma(shape 1/n, scale q/(1 − q))) with g = ⌈ε√n⌉ and q = e^(−ε/g). Each η is negative
binomial of order 1/n, so n of them add up to a geometric number, and the difference of two such
numbers has P(k) ∝ q^|k|. Privacy: one user moves the sum by at most g, and q^−g = e^ε.

One share of the noise hides nothing. Only the sum of all n reports may ever be seen.
"""

import math

import numpy as np

_EXACT_GRID = 2**16


def noise_plan(n: int, epsilon: float) -> tuple[int, float]:
    """The grid g and the scale q/(1 − q) for a batch of n users."""
    if epsilon == math.inf:
        return _EXACT_GRID, 0.0
    grid = math.ceil(epsilon * math.sqrt(n))
    return grid, 1 / math.expm1(epsilon / grid)


def noise_variance(scale: float) -> float:
    """2q/(1 − q)², the variance of the noise in the sum of all the reports."""
    return 2 * scale * (1 + scale)


def user_report(unit: float, n: int, grid: int, scale: float, rng: np.random.Generator) -> int:
    """What one of n users contributes for a value in [0, 1]: always a fixed-point integer."""
    below = math.floor(unit * grid)
    report = below + 1 if rng.random() < unit * grid - below else below
    if scale > 0:
        report += noise_share(n, scale, rng) - noise_share(n, scale, rng)
    return report


def noise_share(n: int, scale: float, rng: np.random.Generator) -> int:
    """One η, as a Poisson(−ln(1 − q)/n) number of logarithmic terms (Quenouille 1949).

    That has the law of Poisson(Gamma(1/n, scale)), and usually takes one draw.
    """
    share, time_left = 0, math.log1p(scale) / n - rng.standard_exponential()
    while time_left > 0:
        share += rng.logseries(scale / (1 + scale))
        time_left -= rng.standard_exponential()
    return share
