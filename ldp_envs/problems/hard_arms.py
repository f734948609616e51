"""Harder K-armed bandits: arms that are close, and means that drift or switch."""

from typing import Any

import numpy as np

from ldp_envs._vectors import copy_into, draw_index
from ldp_envs.checks import MAX_HORIZON, check_count, check_number
from ldp_envs.jit import compilable
from ldp_envs.problems.arms import Arms


@compilable
class HardArms(Arms):
    """`Arms` with any of three difficulties. Regret is against each step's own best arm.

    Args:
        gap: One arm has the mean ½ + gap/2 and the others ½ − gap/2.
        drift: After each step every mean moves by this deviation, reflected at 0 and 1.
        switch_every: After this many steps the means are dealt to the arms in a new order.
    """

    gap: float
    drift: float
    period: int
    first_means: np.ndarray
    elapsed: np.ndarray

    # Compiled code has no `super()`, so the parent's methods get second names.
    start_arms, pull_arm = Arms.start, Arms.advance

    def __init__(
        self, *arms: Any, gap: float | None, drift: float, switch_every: int | None
    ) -> None:
        super().__init__(*arms)
        self.gap = 0.0 if gap is None else check_number("gap", gap, 1e-9, 1)
        self.drift = check_number("drift", drift, 0, 1)
        self.period = 0
        if switch_every is not None:
            self.period = check_count("switch_every", switch_every, MAX_HORIZON)
        if self.gap:
            self.set_gap()
        self.first_means, self.elapsed = self.means.copy(), np.zeros(1, np.int64)

    def start(self, obs: np.ndarray) -> None:
        self.elapsed[0] = 0
        copy_into(self.means, self.first_means)
        self.start_arms(obs)
        if self.gap:
            self.set_gap()

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.pull_arm(action, obs)
        self.elapsed[0] += 1
        if self.drift:
            self.drift_means()
        if self.period and self.elapsed[0] % self.period == 0:
            self.deal_means()
        return reward

    def set_gap(self) -> None:
        """The arm that drew the largest mean, a uniformly random one, stays the best."""
        winner = self.means.argmax()
        self.means.fill(0.5 - self.gap / 2)
        self.means[winner] = self.best[0] = 0.5 + self.gap / 2

    def drift_means(self) -> None:
        best = 0.0
        for arm in range(len(self.means)):
            moved = (self.means[arm] + self.drift * self.rng.standard_normal()) % 2
            self.means[arm] = mean = moved if moved <= 1 else 2 - moved
            best = max(best, mean)
        self.best[0] = best

    def deal_means(self) -> None:
        """A Fisher-Yates shuffle."""
        for arm in range(len(self.means) - 1, 0, -1):
            other = draw_index(arm + 1, self.rng)
            self.means[arm], self.means[other] = self.means[other], self.means[arm]


def make_arms(
    means: Any, *rest: Any, gap: float | None, drift: float, switch_every: int | None
) -> Arms:
    """Plain `Arms(means, *rest)`, unless a difficulty is asked for."""
    if gap is not None and means is not None:
        raise ValueError("give means or gap, not both")
    if gap is None and switch_every is None and check_number("drift", drift, 0, 1) == 0:
        return Arms(means, *rest)
    return HardArms(means, *rest, gap=gap, drift=drift, switch_every=switch_every)
