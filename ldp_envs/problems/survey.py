"""The survey: a stream of users, each with a favourite category."""

import math
from typing import Any

import numpy as np

from ldp_envs.checks import MAX_ARMS, MAX_HORIZON, check_count, check_number
from ldp_envs.core.feedback import Feedback
from ldp_envs.jit import compilable
from ldp_envs.problems.base import Problem, box


@compilable
class Survey(Problem):
    """A category pays its weight if it is this step's user's favourite, which is then observed."""

    weights: np.ndarray
    cumulative: np.ndarray
    best: float

    def __init__(self, weights: np.ndarray, shares: Any, horizon: int) -> None:
        size = check_count("the number of weights", len(weights), MAX_ARMS)
        if isinstance(shares, str | dict | set) or not np.iterable(shares):
            raise ValueError(f"shares must be a list of numbers, got {shares!r}")
        chances = np.array([check_number("each of shares", share, 0, 1) for share in shares])
        if len(chances) != size:
            raise ValueError(f"got {size} weights and {len(chances)} shares; give as many of each")
        if not math.isclose(chances.sum(), 1, rel_tol=1e-6):
            raise ValueError(f"shares must sum to 1, got a sum of {chances.sum():.7g}")
        span = (0.0, float(weights.max()))
        horizon = check_count("horizon", horizon, MAX_HORIZON)
        facts = Feedback(horizon, "report", span, span, weights=tuple(weights.tolist()))
        super().__init__(facts, size, box(0, size, 1))
        self.weights = weights
        self.cumulative = chances.cumsum() / chances.cumsum()[-1]
        self.means[:] = weights * chances / chances.sum()
        self.best = float(self.means.max())

    def start(self, obs: np.ndarray) -> None:
        self.regret[0] = obs[0] = 0.0

    def advance(self, action: int, obs: np.ndarray) -> float:
        self.regret[0] += self.best - self.means[action]
        favourite = np.searchsorted(self.cumulative, self.rng.random(), "right")
        obs[0] = favourite
        return self.weights[action] if favourite == action else 0.0
