"""The mechanism that is optimised for the weights.

Each report is a set S of categories, sent with chance θ_S if the user's category is in S and
θ_S·e^−ε if not. Kairouz, Oh and Viswanath (2016) show that mechanisms of this form are the
extreme ones; McKenna, Maity, Mazumdar and Miklau (2020) also fit a mechanism to its workload.
"""

import decimal
import functools
import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs.jit import compiled
from ldp_envs.mechanisms.categories import (
    CATEGORY_MECHANISMS,
    GRID,
    CategoryMechanism,
    as_indices,
    check_weights,
)

MAX_OPTIMISED = 64


@CATEGORY_MECHANISMS.entry("weighted-optimal")
@compiled
class WeightedOptimal(CategoryMechanism):
    """A random set of categories, with sets and chances optimised for the weights.

    A report is a row number of `sets`, and `table[category, report]` is its chance.

    Privacy does not rest on the solver. The table holds whole multiples of 2⁻⁵³, which the sampler
    follows exactly, and the constructor checks in exact arithmetic that every row sums to 1 and
    that no column's entries differ by more than a factor of e^ε.

    Args:
        weights: A positive number for each of at most 64 categories: how much an error in its
            count matters.

    >>> weights = [8, 4, 2, 1]
    >>> round(WeightedOptimal(1.0, weights).expected_error(weights))
    136
    """

    _arguments = ("epsilon", "weights")
    _draws_each = 1

    def __init__(self, epsilon: float, weights: ArrayLike) -> None:
        values = check_weights(weights)
        if len(values) > MAX_OPTIMISED:
            raise ValueError(
                f"WeightedOptimal takes at most {MAX_OPTIMISED} categories, got {len(values):,}; "
                "use BiParties or SubsetSelection, whichever has the lower expected_error"
            )
        super().__init__(epsilon, len(values))
        self.weights = tuple(values.tolist())
        self.sets, tickets = _design(self.epsilon, self.weights)
        verify(tickets, self.epsilon)
        self.table, self.cumulative = tickets / GRID, tickets.cumsum(axis=1) / GRID
        self.estimates = _least_variance_estimates(self.table)  # what a report adds to the counts
        self.lowest, self.highest = self.estimates.min(axis=0), self.estimates.max(axis=0)
        for array in (self.sets, self.table, self.cumulative):
            array.flags.writeable = False

    def release_indicator(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        report = np.searchsorted(self.cumulative[category], rng.random(), "right")
        for j in range(self.n_categories):
            out[j] = self.estimates[report, j]

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        reports = np.empty_like(categories)
        for category in np.unique(categories):
            users = categories == category
            reports[users] = np.searchsorted(self.cumulative[category], draws[users, 0], "right")
        return reports

    def _unbiased_counts(self, reports: np.ndarray) -> tuple[np.ndarray, int]:
        values = as_indices("reports", reports, len(self.sets)).ravel()
        return np.bincount(values, minlength=len(self.sets)) @ self.estimates, len(values)

    def _count_variances(self, counts: np.ndarray) -> np.ndarray:
        return counts @ self._variances

    def noise_variances(self) -> np.ndarray:
        return self._variances.max(axis=0)

    @functools.cached_property
    def _variances(self) -> np.ndarray:
        """Entry (x, j) is the variance of one report's estimate of j, if the truth is x."""
        variances = self.table @ self.estimates**2
        np.fill_diagonal(variances, (self.table * (self.estimates.T - 1) ** 2).sum(axis=1))
        return variances


def _least_variance_estimates(table: np.ndarray) -> np.ndarray:
    """The E with table @ E = I, so unbiased, that varies least when categories are equally common.

    This is F⁻¹·u_S for each set, computed from the rounded table and without squaring it.
    """
    scale = np.sqrt(table.mean(axis=0))
    return np.ascontiguousarray(np.linalg.pinv(table / scale, rtol=0) / scale[:, None])


@functools.lru_cache(maxsize=32)
def _design(epsilon: float, weights: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The sets, and the table in units of 1/GRID."""
    size = len(weights)
    if size == 1 or epsilon == math.inf:
        return np.eye(size, dtype=bool), GRID * np.eye(size, dtype=np.int64)
    from ldp_envs.mechanisms._set_design import best_sets  # SciPy is slow to import

    sets, theta = best_sets(epsilon, np.array(weights))
    odds = math.exp(-epsilon) * (1 + 2**-50)  # rounded up
    theta = theta / (np.where(sets.T, 1, odds) @ theta).min()
    # Rounding up leaves each row a few units too many. They come off its largest entry among the
    # sets that hold the category, which only brings that entry nearer to the rest of its column.
    inside = np.ceil(theta * GRID) + 16
    tickets = np.where(sets.T, inside, np.ceil(inside * odds)).astype(np.int64)
    tickets[np.arange(size), (sets.T * inside).argmax(axis=1)] -= tickets.sum(axis=1) - GRID
    return sets, tickets


def verify(tickets: np.ndarray, epsilon: float) -> None:
    """Check a table of whole numbers against ε, with no floating point."""
    private = (tickets >= 0).all() and (tickets.sum(axis=1) == GRID).all()
    if epsilon < math.inf:
        exact = decimal.Context(prec=40)
        ratio = Fraction(exact.next_minus(exact.exp(decimal.Decimal(epsilon))))  # just below e^ε
        columns = zip(tickets.max(axis=0).tolist(), tickets.min(axis=0).tolist(), strict=True)
        private = private and all(most <= ratio * least for most, least in columns)
    if not private:
        raise ValueError(f"found no exactly private table at epsilon={epsilon!r}; use BiParties")
