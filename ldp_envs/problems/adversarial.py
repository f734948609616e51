"""Rewards that an adversary has fixed in advance. Regret is against the best fixed arm."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs._vectors import copy_into, draw_index, plain
from ldp_envs.checks import MAX_HORIZON, check_count, check_number
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.problem import Problem
from ldp_envs.jit import compiled
from ldp_envs.problems.table import TableProblem

_GROWTH = 1.6  # of a phase's length
_MAX_ENTRIES = 100_000_000  # of a table, which is 800 MB


class Adversary(Problem):
    """Pays each arm's mean exactly. A subclass writes `set_means`, for the step `t`."""

    data_use = DataUse()

    def __init__(self, n_arms: int, horizon: int) -> None:
        super().__init__(n_arms, horizon, (0, 1), regret="best-fixed")
        self.t = 0

    def set_means(self) -> None:
        raise NotImplementedError

    def pay(self, arm: int) -> float:
        return self.means[arm]

    def start(self, obs: np.ndarray) -> None:
        self.t = 0
        self.set_means()

    def pull(self, action: int, obs: np.ndarray) -> float:
        reward = self.pay(action)
        self.t += 1
        if self.t < self.horizon:
            self.set_means()
        return reward


@compiled
class RewardTable(Adversary, TableProblem):
    """A user's table, with a row for each step. Only the played entry of a row is ever read."""

    data_use = DataUse(
        caveats=("A user is one row. Another episode on the same table costs as much again.",),
        shared=True,
    )

    def __init__(self, table: ArrayLike, horizon: int | None) -> None:
        self.table = _check_table(table)
        self.share(self.table)
        steps, n_arms = self.table.shape
        if horizon is not None and check_count("horizon", horizon, MAX_HORIZON) > steps:
            raise ValueError(f"horizon={horizon:,} is too long: the table has {steps:,} rows")
        super().__init__(n_arms, horizon or steps)

    def set_means(self) -> None:
        copy_into(self.means, plain(self.table[self.t]))


@compiled
class Phases(Adversary):
    """One arm always leads by `gap`, while all the means jump between high and low.

    Phase j lasts ⌈1.6ʲ⌉ steps (Zimmert and Seldin, JMLR 2021). Rewards are 0 or 1.
    """

    two_valued = True

    def __init__(self, n_arms: int, horizon: int, gap: float) -> None:
        super().__init__(n_arms, horizon)
        self.gap = check_number("gap", gap, 1e-9, 1)
        self.best_arm, self.phase, self.phase_end = 0, -1, 0

    def start(self, obs: np.ndarray) -> None:
        self.best_arm, self.phase, self.phase_end = draw_index(self.n_arms, self.rng), -1, 0
        super().start(obs)

    def set_means(self) -> None:
        if self.t == self.phase_end:
            self.phase += 1
            self.phase_end += math.ceil(_GROWTH**self.phase)
            high = self.phase % 2 == 0
            self.means.fill(1 - self.gap if high else 0.0)
            self.means[self.best_arm] = 1.0 if high else self.gap

    def pay(self, arm: int) -> float:
        return 1.0 if self.rng.random() < self.means[arm] else 0.0


@compiled
class Trap(Adversary):
    """The first rows fix the order of an index policy's round. Then its next arm always pays 0."""

    def set_means(self) -> None:
        n_arms = self.n_arms
        if self.t < n_arms:
            for arm in range(n_arms):
                self.means[arm] = (n_arms - 1 - arm) / (n_arms * self.horizon)
        else:
            self.means.fill(1.0)
            self.means[self.t % n_arms] = 0.0


def _check_table(table: ArrayLike) -> np.ndarray:
    wanted = "table must hold a row for each step, with a reward from 0 to 1 for each arm"
    try:
        given = np.asarray(table)
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if given.ndim != 2 or not given.size:
        raise ValueError(f"{wanted}, but it has the shape {given.shape}")
    check_count("the entries of the table", given.size, _MAX_ENTRIES)
    try:
        rewards = np.array(given, float, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{wanted}, but it holds other things than numbers") from None
    if len(strays := np.argwhere(~((rewards >= 0) & (rewards <= 1)))):
        step, arm = strays[0]
        raise ValueError(f"{wanted}, but row {step} has {rewards[step, arm]:g} for arm {arm}")
    return rewards
