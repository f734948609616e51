"""The public schedule of a batched release. The wrapper and whoever reads it each keep a copy."""

import numpy as np

from ldp_envs.jit import compiled


@compiled
class Schedule:
    """Each arm's batches hold 1, 2, 4, ... pulls. They depend on the actions alone.

    `batch[arm]` is the number of the open batch, from 0, and `waiting[arm]` its pulls so far.
    """

    def __init__(self, n_arms: int) -> None:
        self.batch, self.waiting = np.zeros(n_arms, np.int64), np.zeros(n_arms, np.int64)

    def rewind_batches(self) -> None:
        """Start again from each arm's first batch."""
        self.batch.fill(0)
        self.waiting.fill(0)

    def count_pull(self, arm: int) -> int:
        """The size of the batch that this pull fills, or 0 if it fills none."""
        size = self.waiting[arm] + 1
        if size < 1 << self.batch[arm]:
            self.waiting[arm] = size
            return 0
        self.batch[arm] += 1
        self.waiting[arm] = 0
        return int(size)
