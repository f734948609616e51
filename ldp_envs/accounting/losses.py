"""Privacy loss distributions (Sommer, Meiser and Mohammadi, PoPETs 2019).

If a release has density P for one input and Q for its neighbour, its loss is ln(P/Q), drawn under
P. The losses of successive releases add, and the least δ at a given ε is
E[max(0, 1 − e^(ε − loss))]. Every approximation here errs towards more loss.
"""

import math
from typing import NamedTuple

import numpy as np

GRID = 4096  # the most points kept once a distribution is too large to list exactly
_EXACT = 2**16  # the most pairs of losses that are summed one by one
_LAPLACE_CELLS = 1024


class Losses(NamedTuple):
    """Finite losses with their chances, and the chance that the secret is given away."""

    values: np.ndarray
    chances: np.ndarray
    infinite: float = 0.0


def response_losses(epsilon: float, delta: float = 0.0, categories: float = 2) -> Losses:
    """Randomised response, which tells all with probability δ.

    With two categories no (ε, δ)-private mechanism composes worse (Kairouz, Oh and Viswanath,
    ICML 2015). With more, a report that names neither of the two inputs has no loss.
    """
    odds = np.array([math.exp(-epsilon), (categories - 2) * math.exp(-epsilon), 1.0])
    return Losses(np.array([-epsilon, 0.0, epsilon]), (1 - delta) * odds / odds.sum(), delta)


def laplace_losses(epsilon: float) -> Losses:
    """Laplace noise: ε or −ε outside the two inputs, and density e^((loss − ε)/2)/4 between."""
    values, width = np.linspace(-epsilon, epsilon, _LAPLACE_CELLS + 1, retstep=True)
    cells = np.exp((values[1:] - epsilon) / 2) * -math.expm1(-width / 2) / 2
    upper = 1 / (1 + math.exp(-width / 2))  # each cell is split between its ends, as in `on_grid`
    chances = np.append(cells * (1 - upper), 0.5) + np.append(math.exp(-epsilon) / 2, cells * upper)
    return Losses(values, chances)


def on_grid(losses: Losses, step: float) -> Losses:
    """Split each loss between the grid points around it, keeping its mass under both P and Q.

    Merging the two parts again is post-processing, so the split release is no more private than
    the true one (Doroshenko et al., PoPETs 2022). A loss that is on the grid stays as it is.
    """
    places = np.round(losses.values / step, 9)
    below = np.floor(places)
    upper = losses.chances * np.expm1((below - places) * step) / math.expm1(-step)
    index = (below - below.min()).astype(np.int64)
    size = int(index.max()) + 2
    chances = np.bincount(index, losses.chances - upper, size) + np.bincount(index + 1, upper, size)
    return Losses((below.min() + np.arange(size)) * step, chances, losses.infinite)


def add(first: Losses, second: Losses, unit: float, negligible: float) -> Losses:
    """The losses of two releases together. Any grid is `unit` times a power of two."""
    infinite = first.infinite + second.infinite * (1 - first.infinite)
    if len(first.values) * len(second.values) <= _EXACT:
        values = np.add.outer(first.values, second.values).ravel()
        order = np.argsort(values)
        values, chances = values[order], np.outer(first.chances, second.chances).ravel()[order]
    else:
        width = max(np.ptp(first.values), np.ptp(second.values), unit * 1e-6)
        step = unit * 2.0 ** math.ceil(math.log2(width / GRID / unit))
        first, second = on_grid(first, step), on_grid(second, step)
        # Not by FFT, whose rounding errors would swamp a small δ.
        chances = np.convolve(first.chances, second.chances)
        values = first.values[0] + second.values[0] + np.arange(len(chances)) * step
    return _trim(Losses(values, chances, infinite), negligible)


def repeat(losses: Losses, count: int, unit: float, negligible: float) -> Losses:
    """The losses of `count` releases, by repeated squaring."""
    if count == 1:
        return losses
    half = repeat(losses, count // 2, unit, negligible)
    total = add(half, half, unit, negligible)
    return add(total, losses, unit, negligible) if count % 2 else total


def _trim(losses: Losses, negligible: float) -> Losses:
    """Move the lower tail up to the first loss kept, and the upper tail to infinity."""
    values, chances = losses.values[losses.chances > 0], losses.chances[losses.chances > 0]
    if chances.sum() <= 4 * negligible:
        return Losses(np.zeros(1), np.zeros(1), 1.0)
    chances *= (1 - losses.infinite) / chances.sum()  # squaring would compound any rounding
    start = int(np.searchsorted(np.cumsum(chances), negligible))
    stop = len(chances) - int(np.searchsorted(np.cumsum(chances[::-1]), negligible))
    chances[start] += chances[:start].sum()
    return Losses(values[start:stop], chances[start:stop], losses.infinite + chances[stop:].sum())
