"""A funnel: an episode is one user, whose path is public and whose click is not.

It follows DeepSea (Osband et al., "Behaviour Suite for Reinforcement Learning", ICLR 2020).
"""

from dataclasses import replace

import gymnasium as gym
import numpy as np

from ldp_envs.checks import check_count
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.problem import Problem
from ldp_envs.jit import compiled
from ldp_envs.problems.base import box
from ldp_envs.problems.env import ProblemEnv

MAX_DEPTH = 100
_WORKS = 0.9  # the chance that a move to the right succeeds
_BEST_RATE, _MOST_OTHER_RATE = 0.9, 0.6


@compiled
class Funnel(Problem):
    """Guide each user down a triangle of pages, to the exit where they are likeliest to click.

    Each move goes down a row, and left or right. The best exit is the rightmost, which only a
    user who goes right at every move reaches. `means` holds the exits' click rates.

    Args:
        depth: The moves in an episode, up to 100.
        instance_seed: Fixes which action means right on each page, and the click rates. With None
            they are drawn at each seeded reset.
        horizon: Refused, since `depth` sets it.
    """

    def __init__(self, depth: int = 4, instance_seed: int | None = 0, horizon: None = None) -> None:
        if horizon is not None:
            raise ValueError(
                "the funnel takes no horizon: an episode is one user, who makes `depth` moves, and "
                "`episodes` in evaluate or a sweep says how many users there are"
            )
        self.depth = check_count("depth", depth, MAX_DEPTH)
        super().__init__(n_arms=self.depth + 1, horizon=self.depth, reward_range=(0, 1))
        self._declared = replace(self._declared, form="path")
        self.data_use = DataUse("user", uses=self.depth, shared=False)
        self.row = self.column = 0
        self.right = np.zeros((self.depth, self.depth), np.int64)  # the action that means right
        self.worth = np.zeros((self.depth, self.depth, 2))  # Q*[row, column, action]
        self.is_redrawn = instance_seed is None
        seed = 0 if instance_seed is None else check_count("instance_seed", instance_seed, least=0)
        self.lay_out(np.random.default_rng(seed))

    def lay_out(self, rng: np.random.Generator) -> None:
        for row in range(self.depth):
            for column in range(self.depth):
                self.right[row, column] = int(rng.random() < 0.5)
        for column in range(self.depth):
            self.means[column] = _MOST_OTHER_RATE * rng.random()
        self.means[self.depth] = _BEST_RATE
        self._plan()

    def _plan(self) -> None:
        """Fill in `worth`, by backward induction from the exits."""
        below = self.means.copy()
        for row in range(self.depth - 1, -1, -1):
            for column in range(row + 1):
                right, onward = self.right[row, column], below[column + 1]
                self.worth[row, column, right] = _WORKS * onward + (1 - _WORKS) * below[column]
                self.worth[row, column, 1 - right] = below[max(column - 1, 0)]
            for column in range(row + 1):
                below[column] = max(self.worth[row, column, 0], self.worth[row, column, 1])

    def start(self, obs: np.ndarray) -> None:
        self.row = self.column = 0
        obs[0] = 1.0

    def regret_of(self, action: int) -> float:
        worth = self.worth[self.row, self.column]
        return max(worth[0], worth[1]) - worth[action]

    def pull(self, action: int, obs: np.ndarray) -> float:
        if action != self.right[self.row, self.column]:
            self.column = max(self.column - 1, 0)
        elif self.rng.random() < _WORKS:
            self.column += 1
        self.row += 1
        obs.fill(0.0)
        obs[self.row * (self.row + 1) // 2 + self.column] = 1.0
        if self.row < self.depth:
            return 0.0
        return float(self.rng.random() < self.means[self.column])

    def _count_pull(self, action: int, pulls: np.ndarray) -> None:
        """A move is no pull. `FunnelEnv` counts the users at each exit."""


@compiled
class FunnelEnv(ProblemEnv):
    """Its `regret` and `pulls` add up over all the users since the last seeded reset."""

    problem: Funnel

    def __init__(self, problem: Funnel) -> None:
        super().__init__(problem)
        self._is_new_run = np.ones(1, bool)  # an array, which compiled code shares with `reseed`

    def _spaces(self) -> tuple[gym.Space, gym.Space]:
        exits = self.n_arms
        return box(0, 1, exits * (exits + 1) // 2), gym.spaces.Discrete(2)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        if seed is not None:
            self.expect_new_run()

    def expect_new_run(self) -> None:
        self._is_new_run[0] = True

    def _restart_counts(self) -> None:
        if self._is_new_run[0]:
            self._is_new_run[0] = False
            super()._restart_counts()
            if self.problem.is_redrawn:
                self.problem.lay_out(self.problem.rng)

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = super().advance(action, obs)
        if self.problem.row == self.problem.depth:
            self.pulls[self.problem.column] += 1
        return reward
