"""Running totals under continual release (Dwork et al., STOC 2010; Chan et al., TISSEC 2011).

The first n items split into one dyadic block for each 1 in n's binary form: 13 = 8 + 4 + 1. Each
block's exact sum is released once, through `GridNoise`, and the total adds up those releases.

Privacy: an item lies in at most L = ⌊log₂T⌋ + 1 blocks, one a level. All the releases together
are computed from the noisy blocks, so they cost what L noisy sums cost.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs.accounting.composition import ROUNDING
from ldp_envs.checks import MAX_HORIZON, check_bounds, check_count, check_number
from ldp_envs.core.streams import make_rng
from ldp_envs.jit import compiled, compiles_as
from ldp_envs.mechanisms.base import OTHER_MECHANISMS, Mechanism, as_numbers
from ldp_envs.mechanisms.grid import GridNoise, all_within


def tree_levels(horizon: int) -> int:
    """L = ⌊log₂T⌋ + 1"""
    return horizon.bit_length()


@compiled
class NoisyTree:
    """The noisy running total of a stream of vectors, built from blocks of 1, 2, 4, ... items.

    The caller bounds the items and chooses the `scale`. Only `total` may be released.

    Args:
        size: The number of entries in an item.
        horizon: The most items that the stream may have.
        scale: Of the noise on each entry of a block: Laplace's scale, or the standard deviation.
        gaussian: Whether the noise is Gaussian. Otherwise it is Laplace.
        largest: No entry of an item is further from 0. Entries are rounded so that sums are exact.
    """

    def __init__(
        self, size: int, horizon: int, scale: float, gaussian: bool, largest: float = 1.0
    ) -> None:
        self.horizon, self.scale, self.gaussian = horizon, scale, gaussian
        self._limit = check_number("largest", largest, 1e-100, 1e100) * ROUNDING
        largest_sum = max(horizon, 1) * largest
        self._noise = (
            GridNoise(sigma=scale, largest_sum=largest_sum)
            if gaussian
            else GridNoise(scale=scale, largest_sum=largest_sum)
        )
        self.n_items = 0
        self.exact, self.total = np.zeros(size), np.zeros(size)
        self._block = np.zeros(size)  # the exact sum of the newest block
        # Row j is of the j largest blocks now in use: their sum, and the sum of their releases.
        self._sums, self._released = np.zeros((2, tree_levels(horizon) + 1, size))

    def extend_by(self, item: np.ndarray, rng: np.random.Generator) -> None:
        """Add one item, and bring `total` up to date."""
        if self.n_items == self.horizon:
            raise ValueError("the tree counter has reached its horizon; build a new one")
        if self.scale and not all_within(item, self._limit):
            raise ValueError("an entry is NaN or beyond ±largest; clip it, or raise largest")
        self.n_items += 1
        blocks, rest = 0, self.n_items
        while rest:
            blocks, rest = blocks + 1, rest & (rest - 1)
        # Only the smallest block is new. It ends at this item.
        sums, larger_sums = self._sums[blocks], self._sums[blocks - 1]
        for i in range(len(item)):
            sums[i] = self.exact[i] = self.exact[i] + self._noise.summable(item[i])
            self._block[i] = sums[i] - larger_sums[i]
        released, larger_released = self._released[blocks], self._released[blocks - 1]
        self._noise.add_into(self._block, rng, released)
        for i in range(len(item)):
            released[i] = self.total[i] = larger_released[i] + released[i]


def _count_one(self: "TreeCounter", value: float, rng: np.random.Generator) -> float:
    if math.isnan(value):
        raise ValueError("cannot privatise NaN; nothing was released")
    span = self.high - self.low
    unit = (min(max(value, self.low), self.high) - self.low) / span
    self._tree.extend_by(np.full(1, unit), rng)
    return float(self._tree.n_items * self.low + span * self._tree.total[0])


@OTHER_MECHANISMS.entry("tree-counter")
@compiled
class TreeCounter(Mechanism):
    """Releases a running total after every item, at one cost of ε for the whole stream.

    The stream has at most `horizon` items, each clipped to [low, high]. They are summed in blocks
    of 1, 2, 4, ..., which form L = ⌊log₂ horizon⌋ + 1 levels, and each block gets Laplace noise of
    scale (high − low)·L/ε. The counter sees the raw items, so its privacy is central.

    >>> counter = TreeCounter(1.0, horizon=1000)
    >>> totals = counter.privatize(np.ones(512), rng=0)
    >>> totals.shape, round(counter.variance(512)), round(counter.variance(511))
    ((512,), 200, 1800)
    """

    _arguments = ("epsilon", "horizon", "low", "high")

    def __init__(self, epsilon: float, horizon: int, *, low: float = 0, high: float = 1) -> None:
        self.horizon = check_count("horizon", horizon, MAX_HORIZON)
        levels = tree_levels(self.horizon)
        super().__init__(epsilon, draws=levels)
        self.low, self.high = check_bounds(low, high)
        scale = levels / self._spent_epsilon  # the tree counts on the scale from 0 to 1
        self._tree = NoisyTree(1, self.horizon, scale, gaussian=False)

    @compiles_as(_count_one)
    def privatize(self, value: ArrayLike, rng: np.random.Generator | int | None = None) -> Any:
        """Add a number, or each entry of a flat array in turn, and release the total after each.

        The stream carries on from the last call.
        """
        values = as_numbers(value)
        if values.ndim > 1:
            raise ValueError(f"expected a number or a flat array, got shape {values.shape}")
        seen = self._tree.n_items
        if seen + values.size > self.horizon:
            raise ValueError(
                f"{seen + values.size:,} items exceed horizon={self.horizon}; nothing was released"
            )
        if isinstance(rng, int | np.integer):  # the same seed twice must not repeat the noise
            rng = np.random.default_rng([int(rng), seen])
        rng = make_rng(rng)
        totals = [_count_one(self, item, rng) for item in values.ravel().tolist()]
        return np.array(totals) if values.ndim else totals[0]

    def variance(self, items: int) -> float:
        """The error variance of the total after that many items: 2·scale² for each block."""
        blocks = check_count("items", items, self.horizon, least=0).bit_count()
        return blocks * 2 * ((self.high - self.low) * self._tree.scale) ** 2
