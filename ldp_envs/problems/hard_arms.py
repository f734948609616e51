"""Harder K-armed bandits: arms that are close, and means that drift, switch or are shuffled."""

import numpy as np

from ldp_envs._vectors import copy_into
from ldp_envs.checks import MAX_HORIZON, check_count, check_number
from ldp_envs.jit import compiled
from ldp_envs.problems.arms import Arms, Means, deal_means


@compiled
class ShuffledArms(Arms):
    """`Arms` whose means are dealt to the arms in a new order at the start of each episode."""

    def __init__(
        self,
        means: Means,
        n_arms: int | None,
        instance_seed: int | None,
        rewards: str,
        horizon: int,
    ) -> None:
        super().__init__(means, n_arms, instance_seed, rewards, horizon)
        self.first_means = self.means.copy()

    def start(self, obs: np.ndarray) -> None:
        copy_into(self.means, self.first_means)
        super().start(obs)
        deal_means(self.means, self.rng)


@compiled
class HardArms(Arms):
    """`Arms` with any of four difficulties. Regret is against each step's own best arm.

    Args:
        gap: One arm has the mean ½ + gap/2 and the others ½ − gap/2.
        drift: After each step every mean moves by this deviation, reflected at 0 and 1.
        switch_every: After this many steps the means are dealt to the arms in a new order.
        shuffle: So they are at the start of each episode.
    """

    def __init__(
        self,
        means: Means,
        n_arms: int | None,
        instance_seed: int | None,
        rewards: str,
        horizon: int,
        gap: float | None,
        drift: float,
        switch_every: int | None,
        shuffle: bool,
    ) -> None:
        if gap is not None and means is not None:
            raise ValueError("give means or gap, not both")
        super().__init__(means, n_arms, instance_seed, rewards, horizon)
        self.gap = 0.0 if gap is None else check_number("gap", gap, 1e-9, 1)
        self.drift = check_number("drift", drift, 0, 1)
        self.shuffle, self.period = shuffle, 0
        if switch_every is not None:
            self.period = check_count("switch_every", switch_every, MAX_HORIZON)
        if self.gap:
            self.set_gap()
        self.first_means, self.t = self.means.copy(), 0

    def start(self, obs: np.ndarray) -> None:
        self.t = 0
        copy_into(self.means, self.first_means)
        super().start(obs)
        if self.gap:
            self.set_gap()
        if self.shuffle:
            deal_means(self.means, self.rng)

    def pull(self, action: int, obs: np.ndarray) -> float:
        reward = super().pull(action, obs)
        self.move_on()
        return reward

    def move_on(self) -> bool:
        self.t += 1
        if self.drift:
            self.drift_means()
        if self.period and self.t % self.period == 0:
            deal_means(self.means, self.rng)
            return True
        return self.drift > 0

    def set_gap(self) -> None:
        """The arm that drew the largest mean, a uniformly random one, stays the best."""
        winner = 0
        for arm in range(len(self.means)):  # numba's argmax would load SciPy at every start
            if self.means[arm] > self.means[winner]:
                winner = arm
        self.means.fill(0.5 - self.gap / 2)
        self.means[winner] = self.best = 0.5 + self.gap / 2

    def drift_means(self) -> None:
        best = 0.0
        for arm in range(len(self.means)):
            moved = (self.means[arm] + self.drift * self.rng.standard_normal()) % 2
            self.means[arm] = mean = moved if moved <= 1 else 2 - moved
            best = max(best, mean)
        self.best = best
