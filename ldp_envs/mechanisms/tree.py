"""Running totals under continual release (Dwork et al., STOC 2010; Chan et al., TISSEC 2011).

The first n items split into one dyadic block for each 1 in n's binary form: 13 = 8 + 4 + 1. Each
block draws its noise once and keeps it, and the release is the sum of those noisy blocks.

Privacy: an item lies in at most L = ⌊log₂T⌋ + 1 blocks, one a level. All the releases together
are computed from the noisy blocks, so they cost what L noisy sums cost.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs.checks import MAX_HORIZON, check_bounds, check_count
from ldp_envs.jit import compiled
from ldp_envs.mechanisms.base import OTHER_MECHANISMS, Mechanism, as_numbers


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
    """

    def __init__(self, size: int, horizon: int, scale: float, gaussian: bool) -> None:
        self.horizon, self.scale, self.gaussian = horizon, scale, gaussian
        self.n_items = 0
        self.exact, self.total = np.zeros(size), np.zeros(size)
        # Row j is the summed noise of the j largest blocks now in use.
        self.noise = np.zeros((tree_levels(horizon) + 1, size))

    def extend_by(self, item: np.ndarray, rng: np.random.Generator) -> None:
        """Add one item, and bring `total` up to date."""
        if self.n_items == self.horizon:
            raise ValueError("the tree counter has reached its horizon; build a new one")
        self.n_items += 1
        blocks, rest = 0, self.n_items
        while rest:
            blocks, rest = blocks + 1, rest & (rest - 1)
        # Only the smallest block is new. It ends at this item.
        for i in range(len(item)):
            draw = rng.standard_normal() if self.gaussian else rng.laplace(0.0, 1.0)
            self.noise[blocks, i] = self.noise[blocks - 1, i] + self.scale * draw
            self.exact[i] += item[i]
            self.total[i] = self.exact[i] + self.noise[blocks, i]


@OTHER_MECHANISMS.entry("tree-counter")
class TreeCounter(Mechanism):
    """Releases a running total after every item, at one cost of ε for the whole stream.

    The stream has at most `horizon` items, each clipped to [low, high]. They are summed in blocks
    of 1, 2, 4, ..., which form L = ⌊log₂ horizon⌋ + 1 levels, and each block gets Laplace noise of
    scale (high − low)·L/ε. The counter sees the raw items, so its privacy is central.

    >>> counter = TreeCounter(1.0, horizon=1000)
    >>> totals = counter.privatize(np.ones(512), rng=0)
    >>> totals.shape, counter.variance(512), counter.variance(511)
    ((512,), 200.0, 1800.0)
    """

    _arguments = ("epsilon", "horizon", "low", "high")
    _noise = "continuous"

    def __init__(self, epsilon: float, horizon: int, *, low: float = 0, high: float = 1) -> None:
        super().__init__(epsilon)
        self.horizon = check_count("horizon", horizon, MAX_HORIZON)
        self.low, self.high = check_bounds(low, high)
        scale = (self.high - self.low) * tree_levels(self.horizon) / self.epsilon
        self._tree = NoisyTree(1, self.horizon, scale, gaussian=False)

    def privatize(self, value: ArrayLike, rng: np.random.Generator | int | None = None) -> Any:
        """Add a number, or each entry of a flat array in turn, and release the total after each.

        The stream carries on from the last call.
        """
        values = as_numbers(value).clip(self.low, self.high)
        if values.ndim > 1:
            raise ValueError(f"expected a number or a flat array, got shape {values.shape}")
        seen = self._tree.n_items
        if seen + values.size > self.horizon:
            raise ValueError(
                f"{seen + values.size:,} items exceed horizon={self.horizon}; nothing was released"
            )
        if isinstance(rng, int | np.integer):  # the same seed twice must not repeat the noise
            rng = np.random.default_rng([int(rng), seen])
        rng, totals = np.random.default_rng(rng), np.empty(values.size)
        for i, item in enumerate(values.reshape(-1, 1)):
            self._tree.extend_by(item, rng)
            totals[i] = self._tree.total[0]
        return totals if values.ndim else float(totals[0])

    def variance(self, items: int) -> float:
        """The error variance of the total after that many items: 2·scale² for each block."""
        blocks = check_count("items", items, self.horizon, least=0).bit_count()
        return blocks * 2 * self._tree.scale**2
