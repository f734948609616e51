"""The bi-parties mechanism for weighted histograms.

After Wang, Huang, Wang, Deng, Xu and Yang, "Private Weighted Histogram Aggregation in
Crowdsourcing" (WASA 2016), as a published summary describes it.

With e = exp(ε_h), a category that H of n users hold is estimated with variance

    heavy   (H·e·k + (n − H)(e + k − 1))/(e − 1)²
    light   n·exp(ε_l)/(exp(ε_l) − 1)²
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs._vectors import draw_index
from ldp_envs.jit import compiled
from ldp_envs.mechanisms.categories import CATEGORY_MECHANISMS, check_shares, check_weights
from ldp_envs.mechanisms.counting import CountingMechanism, redraw_chance
from ldp_envs.mechanisms.numbers import flip_chance

_LEAST_PART = 1e-5  # of ε, for each party: with less, rounding would erase its signal


@CATEGORY_MECHANISMS.entry("bi-parties")
@compiled
class BiParties(CountingMechanism):
    """Randomised response on the heaviest categories, and a noisy bit for each of the rest.

    The `k` heaviest and "none of them" share one randomised response at `epsilon_heavy`; each
    light category's bit is flipped at `epsilon_light`. All three are chosen for the least
    weighted error, with categories equally common or as in `prior`, which must be public.

    Privacy: two heavy inputs differ by ε_h, two light ones by 2ε_l, and one of each by ε_h + ε_l.
    The search keeps each of these that can occur within ε.

    Args:
        weights: A positive number for each category: how much an error in its count matters.
        prior: Each category's expected share of the users.

    >>> mechanism = BiParties(2.0, [10] * 4 + [1] * 36)
    >>> mechanism.k, round(mechanism.epsilon_heavy, 4), round(mechanism.epsilon_light, 4)
    (4, 1.4828, 0.5172)
    """

    _arguments: tuple[str, ...] = ("epsilon", "weights")

    def __init__(
        self, epsilon: float, weights: ArrayLike, *, prior: ArrayLike | None = None
    ) -> None:
        values = check_weights(weights)
        super().__init__(epsilon, len(values))
        self.weights = tuple(values.tolist())
        order = np.argsort(-values, kind="stable")
        shares = check_shares("prior", prior, len(values))
        if prior is not None:
            self.prior = tuple(np.ravel(prior).tolist())
            self._arguments = (*self._arguments, "prior")
        self.k, self.epsilon_heavy, self.epsilon_light = _search(
            self.epsilon, (values[order] / values.max()) ** 2, shares[order]
        )
        # 0 for the heaviest category, and k for every light one
        self.ranks = np.minimum(np.argsort(order), self.k)
        self.redraw = redraw_chance(self.epsilon_heavy, self.k + 1)
        heavy, flip = self.ranks < self.k, flip_chance(self.epsilon_light)
        q = np.where(heavy, self.redraw / (self.k + 1), flip)
        self._set_chances(np.where(heavy, 1 - self.redraw + q, 1 - flip), q, 2 + len(values))

    def error_bound(self) -> float:
        """A bound on `expected_error` for equal counts: the better of k = 0 and k = D."""
        size, squares = self.n_categories, sum(weight**2 for weight in self.weights)
        heavy = _heavy_variance(self.epsilon, size, 1 / size, 1 - 1 / size)
        return float(squares * min(_light_variance(self.epsilon / 2), heavy))

    def draw_marks(self, category: int, out: np.ndarray, rng: np.random.Generator) -> None:
        hidden, other = rng.random() < self.redraw, draw_index(self.k + 1, rng)
        answer = other if hidden else self.ranks[category]
        for j in range(self.n_categories):
            bit = rng.random() < (self.p[j] if j == category else self.q[j])
            out[j] = self.ranks[j] == answer if self.ranks[j] < self.k else bit

    def _reports(self, categories: np.ndarray, draws: np.ndarray) -> np.ndarray:
        others = (draws[:, 1] * (self.k + 1)).astype(np.int64)
        answers = np.where(draws[:, 0] < self.redraw, others, self.ranks[categories])
        own, heavy = (np.arange(len(categories)), categories), self.ranks < self.k
        reports = draws[:, 2:] < self.q
        reports[own] = draws[:, 2:][own] < self.p[categories]
        reports[:, heavy] = answers[:, None] == self.ranks[heavy]
        return reports


def _heavy_variance(epsilon: Any, k: Any, holders: Any, others: Any) -> Any:
    odds = np.exp(-epsilon)  # the formula on top, divided through by e² so that ε may be infinite
    return odds * (holders * k + others * (1 + (k - 1) * odds)) / np.expm1(-epsilon) ** 2


def _light_variance(epsilon: Any) -> Any:
    return np.exp(-epsilon) / np.expm1(-epsilon) ** 2


def _search(epsilon: float, squares: np.ndarray, shares: np.ndarray) -> tuple[int, float, float]:
    """The best k, ε_h and ε_l, given squared weights in falling order and their shares."""
    size = len(squares)
    if epsilon == math.inf:
        return size, epsilon, 0.0
    k = np.arange(1, size)
    holders, others = np.cumsum(squares * shares), np.cumsum(squares * (1 - shares))
    light = np.cumsum(squares[::-1])[::-1]

    def error(epsilon_light: np.ndarray) -> np.ndarray:
        heavy = _heavy_variance(epsilon - epsilon_light, k, holders[:-1], others[:-1])
        return heavy + light[1:] * _light_variance(epsilon_light)

    # The error is convex in the split, so a ternary search finds it, for every k at once.
    low = np.full(size - 1, _LEAST_PART * epsilon)
    high = np.where(size - k > 1, epsilon / 2, (1 - _LEAST_PART) * epsilon)
    for _ in range(70):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        falling = error(left) > error(right)
        low, high = np.where(falling, left, low), np.where(falling, high, right)

    all_light = light[0] * _light_variance(epsilon / 2)
    all_heavy = _heavy_variance(epsilon, size, holders[-1], others[-1])
    best = int(np.argmin([all_light, *error(low), all_heavy]))
    epsilon_light = float([epsilon / 2, *low, 0.0][best])
    return best, epsilon - epsilon_light if best else 0.0, epsilon_light
