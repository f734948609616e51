"""Mechanisms whose report marks some categories, and whose estimate counts the marks."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs._vectors import draw_index
from ldp_envs.accounting import Release
from ldp_envs.jit import compiled
from ldp_envs.mechanisms.categories import (
    CATEGORY_MECHANISMS,
    CategoryMechanism,
    as_indices,
    round_up,
)
from ldp_envs.mechanisms.numbers import flip_chance


class CountingMechanism(CategoryMechanism):
    """Marks category j with chance `p[j]` if it is the user's and `q[j]` if not.

    From n reports, (marks − nq)/(p − q) is then an unbiased count. A report is a row of booleans.
    """

    p: np.ndarray
    q: np.ndarray

    def _set_chances(self, p: ArrayLike, q: ArrayLike, draws_each: int) -> None:
        self.p, self.q = np.full(self.n_categories, p), np.full(self.n_categories, q)
        self.lowest, self.highest = -self.q / (self.p - self.q), (1 - self.q) / (self.p - self.q)
        self._draws_each = draws_each
        self.p.flags.writeable = self.q.flags.writeable = False

    def draw_marks(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        """Write one report into `out` as zeros and ones."""
        raise NotImplementedError

    def release_indicator(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        self.draw_marks(category, out, rng)
        for j in range(self.n_categories):
            out[j] = self.highest[j] if out[j] else self.lowest[j]

    def _count_marks(self, reports: np.ndarray) -> tuple[np.ndarray, int]:
        size = self.n_categories
        if reports.shape[-1:] != (size,):
            raise ValueError(f"reports must be rows of {size} bits, got shape {reports.shape}")
        rows = reports if reports.dtype == bool else as_indices("reports", reports, 2)
        rows = rows.reshape(-1, size)
        return np.einsum("ij->j", rows, dtype=np.int64), len(rows)  # faster than sum(axis=0)

    def _unbiased_counts(self, reports: np.ndarray) -> tuple[np.ndarray, int]:
        marks, users = self._count_marks(reports)
        return (marks - users * self.q) / (self.p - self.q), users

    def _count_variances(self, counts: np.ndarray) -> np.ndarray:
        return mark_variance(self.p, self.q, counts, counts.sum() - counts)

    def noise_variances(self) -> np.ndarray:
        return np.maximum(mark_variance(self.p, self.q, 1, 0), mark_variance(self.p, self.q, 0, 1))


def mark_variance(p: Any, q: Any, holders: Any, others: Any) -> Any:
    """The variance of a category's estimate: each user's mark is an independent coin."""
    return (holders * p * (1 - p) + others * q * (1 - q)) / (p - q) ** 2


def redraw_chance(epsilon: float, values: int) -> float:
    """How often randomised response replaces the truth with a uniform draw from all `values`."""
    odds = math.exp(-epsilon)
    return round_up(values * odds / (1 + (values - 1) * odds))


@CATEGORY_MECHANISMS.entry("krr")
@compiled
class KRR(CountingMechanism):
    """Randomised response over D categories (Kairouz, Bonawitz and Ramage 2016).

    A report is one category: the truth with p = e^ε/(e^ε + D − 1), and each other one with
    q = 1/(e^ε + D − 1). Privacy: every report has chance p or q, and p/q = e^ε.

    D is `n_categories`, and the categories are the numbers from 0 to D − 1.

    >>> krr = KRR(math.log(3), 2)
    >>> krr.p.round(6), krr.histogram([0, 0, 0, 1, 1]).round(6)
    (array([0.75, 0.75]), array([3.5, 1.5]))
    """

    def __init__(self, epsilon: float, n_categories: int) -> None:
        super().__init__(epsilon, n_categories)
        self.redraw = redraw_chance(self.epsilon, self.n_categories)
        q = self.redraw / self.n_categories
        self._set_chances(1 - self.redraw + q, q, 2)

    def cost(self, channel: str) -> Release:
        return Release(channel, self.epsilon, noise="krr", parameter=self.n_categories)

    def draw_marks(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        hidden, other = rng.random() < self.redraw, draw_index(self.n_categories, rng)
        out.fill(0.0)
        out[other if hidden else category] = 1.0

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        others = (draws[:, 1] * self.n_categories).astype(np.int64)
        return np.where(draws[:, 0] < self.redraw, others, categories)

    def _count_marks(self, reports: np.ndarray) -> tuple[np.ndarray, int]:
        values = as_indices("reports", reports, self.n_categories).ravel()
        return np.bincount(values, minlength=self.n_categories), len(values)


class _IndependentBits(CountingMechanism):
    """Two inputs differ in two bits, so ε = ln(p/q) + ln((1 − q)/(1 − p))."""

    def draw_marks(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        for j in range(self.n_categories):
            out[j] = rng.random() < (self.p[j] if j == category else self.q[j])

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        own = np.arange(len(categories)), categories
        reports = draws < self.q[0]
        reports[own] = draws[own] < self.p[0]
        return reports


@CATEGORY_MECHANISMS.entry("unary-rr")
@compiled
class UnaryRR(_IndependentBits):
    """Each bit of the one-hot vector through randomised response at ε/2 (as in basic RAPPOR).

    q = 1/(e^(ε/2) + 1) and p = 1 − q. Privacy: two inputs differ in two bits, of ε/2 each.

    A report has `n_categories` bits. The user's own is 1 with chance p, and each other with q.
    """

    def __init__(self, epsilon: float, n_categories: int) -> None:
        super().__init__(epsilon, n_categories)
        flip = flip_chance(self.epsilon / 2)
        self._set_chances(1 - flip, flip, self.n_categories)


@CATEGORY_MECHANISMS.entry("oue")
@compiled
class OUE(_IndependentBits):
    """Optimised unary encoding: a noisy bit a category (Wang, Blocki, Li and Jha 2017).

    p = ½ and q = 1/(e^ε + 1). Privacy: two inputs differ in two bits, whose chances together
    change by at most p(1 − q)/(q(1 − p)) = e^ε.

    A report has `n_categories` bits. The user's own is 1 with chance p, and each other with q.
    """

    def __init__(self, epsilon: float, n_categories: int) -> None:
        super().__init__(epsilon, n_categories)
        self._set_chances(0.5, flip_chance(self.epsilon), self.n_categories)


@CATEGORY_MECHANISMS.entry("subset-selection")
@compiled
class SubsetSelection(CountingMechanism):
    """A random set of categories that is likelier to hold the truth (Ye and Barg 2018).

    The set has s = `size` members, chosen for least error. It holds the truth with
    p = s·e^ε/(s·e^ε + D − s) and is otherwise uniform. Privacy: a set that holds the input has
    chance p/C(D − 1, s − 1) and any other (1 − p)/C(D − 1, s), whose ratio is e^ε.

    D is `n_categories`. A report is D bits, which are 1 for the members of the set.

    >>> SubsetSelection(1.0, 40).size
    11
    """

    def __init__(self, epsilon: float, n_categories: int) -> None:
        super().__init__(epsilon, n_categories)
        total, others = self.n_categories, max(self.n_categories - 1, 1)
        sizes = np.arange(1, max(total // 2, 1) + 1)
        outside = (total - sizes) * math.exp(-self.epsilon)
        omit = np.array([round_up(chance) for chance in outside / (sizes + outside)])
        p, q = 1 - omit, (sizes - 1 + omit) / others
        best = int(mark_variance(p, q, 1, total - 1).argmin())
        self.size, self.omit = best + 1, float(omit[best])
        self._set_chances(p[best], q[best], total)

    def draw_marks(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        out[category] = rng.random() >= self.omit
        needed, left = self.size - out[category], self.n_categories - 1
        for j in range(self.n_categories):
            if j != category:  # taking each with chance needed/left makes the set uniform
                out[j] = rng.random() * left < needed
                needed, left = needed - out[j], left - 1

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        total = self.n_categories
        kept = draws[:, 0] >= self.omit
        needed, others = self.size - kept, np.empty((total - 1, len(categories)), bool)
        for j in range(1, total):
            others[j - 1] = draws[:, j] * (total - j) < needed
            needed -= others[j - 1]
        own = categories[:, None] == np.arange(total)
        reports = own & kept[:, None]
        reports[~own] = others.T.ravel()
        return reports
