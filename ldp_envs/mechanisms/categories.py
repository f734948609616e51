"""What the mechanisms for one category out of D share: checks, chunks, counts and their errors."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs.checks import MAX_MAGNITUDE, check_count, check_number
from ldp_envs.core.registry import Registry
from ldp_envs.mechanisms.base import Mechanism

MAX_CATEGORIES = 100_000
GRID = 2**53  # a uniform draw is a whole multiple of 1/GRID
_CHUNK_USERS = 4096
_CHUNK_DRAWS = 2**22  # 32 MB

Seed = np.random.Generator | int | None


@dataclass(frozen=True, eq=False)
class Histogram:
    """What a mechanism's `collect` returns.

    Attributes:
        counts: The estimated number of users in each category.
        standard_errors: The standard error of each unbiased count.
        users: How many people sent a report.
    """

    counts: np.ndarray
    standard_errors: np.ndarray
    users: int


class CategoryMechanism(Mechanism):
    """Turns each user's category, a number below `n_categories`, into one private report.

    A subclass samples in two ways: `_reports` for many users at once and `release_indicator` for
    the compiled loop. Both turn the same uniform draws into the same report.

    Attributes:
        lowest: For each category, the least that one report's estimate of it can be.
        highest: The greatest, likewise.
    """

    _arguments: tuple[str, ...] = ("epsilon", "n_categories")
    _draws_each: int
    n_categories: int
    lowest: np.ndarray
    highest: np.ndarray

    def __init__(self, epsilon: float, n_categories: int, delta: float = 0.0) -> None:
        super().__init__(epsilon, delta)
        self.n_categories = check_count("n_categories", n_categories, MAX_CATEGORIES)

    def release_indicator(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        """Draw one report, and write its unbiased estimate of the one-hot vector into `out`."""
        raise NotImplementedError

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """A report for each user, from that user's row of uniform draws."""
        raise NotImplementedError

    def _unbiased_counts(self, reports: np.ndarray) -> tuple[np.ndarray, int]:
        """The estimate, and the number of reports behind it."""
        raise NotImplementedError

    def _count_variances(self, counts: np.ndarray) -> np.ndarray:
        """The exact variance of each estimate, were these the true counts."""
        raise NotImplementedError

    def noise_variances(self) -> np.ndarray:
        """For each category, the most variance that one report adds to its estimate."""
        raise NotImplementedError

    def privatize(self, categories: ArrayLike, rng: Seed = None) -> np.ndarray:
        """A report for each category. Without `rng`, every draw comes from the operating system."""
        values = as_indices("categories", categories, self.n_categories)
        uniform = _system_uniform if rng is None else np.random.default_rng(rng).random
        draws, chunks = self._draws_each, self._chunks(values.ravel())
        reports = np.concatenate([self._reports(c, uniform((len(c), draws))) for c in chunks])
        return reports.reshape(values.shape + reports.shape[1:])[()]

    def histogram(self, reports: ArrayLike, *, nonnegative: bool = False) -> np.ndarray:
        """Unbiased counts, or the nearest `nonnegative` ones that sum to the number of users."""
        counts, users = self._unbiased_counts(np.asarray(reports))
        return project(counts, users) if nonnegative else counts

    def standard_errors(self, reports: ArrayLike) -> np.ndarray:
        """The standard error of each unbiased count, computed from the reports alone."""
        return self._with_errors(*self._unbiased_counts(np.asarray(reports))).standard_errors

    def collect(
        self, categories: ArrayLike, rng: Seed = None, *, nonnegative: bool = False
    ) -> Histogram:
        """`privatize` and `histogram` a chunk of users at a time, so that no report is kept."""
        values = as_indices("categories", categories, self.n_categories).ravel()
        rng = None if rng is None else np.random.default_rng(rng)
        chunks = (self.privatize(chunk, rng) for chunk in self._chunks(values))
        counts = sum(map(self.histogram, chunks), np.zeros(self.n_categories))
        result = self._with_errors(counts, len(values))
        if nonnegative:
            return Histogram(project(counts, result.users), result.standard_errors, result.users)
        return result

    def expected_error(
        self, weights: ArrayLike | None = None, *, prior: ArrayLike | None = None
    ) -> float:
        """Σ w²·E[(estimate − count)²] per user, if categories are equally common or as `prior`."""
        size = self.n_categories
        weights = np.ones(size) if weights is None else check_weights(weights, size)
        return float(weights**2 @ self._count_variances(check_shares("prior", prior, size)))

    def _with_errors(self, counts: np.ndarray, users: int) -> Histogram:
        return Histogram(counts, np.sqrt(self._count_variances(project(counts, users))), users)

    def _chunks(self, categories: np.ndarray) -> Iterator[np.ndarray]:
        size = min(_CHUNK_USERS, _CHUNK_DRAWS // self._draws_each)
        for start in range(0, max(len(categories), 1), size):
            yield categories[start : start + size]


# Its order is from simple to elaborate, since each elaborate one imports the simple ones.
CATEGORY_MECHANISMS: Registry[type[CategoryMechanism]] = Registry("mechanism")


def _system_uniform(shape: tuple[int, int]) -> np.ndarray:
    """Like `Generator.random`, but no number of draws lets anyone predict the next."""
    words = np.frombuffer(os.urandom(8 * math.prod(shape)), np.uint64)
    return (words >> 11).reshape(shape) / GRID


def round_up(chance: float) -> float:
    """A chance of hiding the truth, rounded up to the draws' grid so that ε cannot grow."""
    return min(math.ceil(chance * (1 + 2**-50) * GRID) / GRID, 1.0)


def project(counts: np.ndarray, users: int) -> np.ndarray:
    """The nearest non-negative counts that sum to `users`: subtract one level and cut at 0.

    >>> project(np.array([7.0, -3.0, 5.0]), 10)
    array([6., 0., 4.])
    """
    levels = (np.cumsum(np.sort(counts)[::-1]) - users) / np.arange(1, len(counts) + 1)
    return np.maximum(counts - levels.max(), 0.0)


def as_indices(name: str, value: ArrayLike, count: int) -> np.ndarray:
    """Whole numbers below `count`. The error does not quote the value, since it is the secret."""
    values = np.asarray(value)
    kind = values.dtype.kind
    whole = kind in "biu" or (kind == "f" and (values == np.floor(values)).all())
    if not whole or (values.size and not 0 <= values.min() <= values.max() < count):
        raise ValueError(f"{name} must be whole numbers from 0 to {count - 1}")
    return values.astype(np.int64, copy=False)


def check_weights(weights: ArrayLike, count: int | None = None) -> np.ndarray:
    """A positive weight for each category."""
    values = _one_each("weights", weights, count)
    if not values.all():
        raise ValueError(f"weights must be positive, got 0 for category {values.argmin()}")
    return values


def check_shares(name: str, shares: ArrayLike | None, count: int) -> np.ndarray:
    """Shares or counts scaled to sum to 1. None stands for equal shares."""
    values = np.ones(count) if shares is None else _one_each(name, shares, count)
    if not values.any():
        raise ValueError(f"{name} must not be all zeros")
    return values / values.sum()


def _one_each(name: str, value: ArrayLike, count: int | None) -> np.ndarray:
    if isinstance(value, str | dict | set) or not np.iterable(value):
        raise ValueError(f"{name} must be a list with a number for each category, got {value!r}")
    values = [check_number(f"each of {name}", item, 0, MAX_MAGNITUDE) for item in value]
    check_count(f"the length of {name}", len(values), MAX_CATEGORIES)
    if count not in (None, len(values)):
        raise ValueError(f"{name} has {len(values)} entries, but there are {count} categories")
    return np.array(values)
