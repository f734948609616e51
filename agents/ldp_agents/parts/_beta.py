"""Beta posteriors, drawn only as far as is needed to find the largest draw.

The plain way is `rng.beta(a[arm], b[arm])` for every arm. The largest draw here has exactly that
distribution, but an arm that is far behind costs a subtraction instead of a draw:

1. Set a bar c a little below the leading arm's mean.
2. A Beta density f is log-concave, so above c it lies under its tangent, f(c)·e^(−λ(x − c)), which
   has mass M = f(c)/λ. With probability M propose x from that tangent, and keep it with
   probability f(x)/tangent(x). That gives a draw above c exactly as often as f does.
3. Otherwise the arm's draw is below c. Its value matters only if no arm at all passed c.

The coin of step 2 is an exponential clock, from which each arm takes −ln(1 − M).
"""

import math

import numpy as np

from ldp_agents.parts._vectors import argmax
from ldp_envs import compiled

_BELOW = -1.0  # stands for a draw that is only known to be below the bar


@compiled
class BetaPosteriors:
    """Beta(1 + wins, 1 + losses) for each arm.

    The shortcut leaves most draws unfinished, so it gives out only which is the largest. A rule
    that needs their values calls `draw`.
    """

    def __init__(self, n_arms: int) -> None:
        self._wins, self._losses, self._draws = np.zeros((3, n_arms))
        self._slopes = np.zeros(n_arms)  # λ
        self._hazards = np.zeros(n_arms)  # −ln(1 − M), or infinity for an arm drawn the plain way
        self._bar, self._clock = 0.0, 0.0
        self._patience = 0.0  # draws until the bar is set again

    def count(self, arm: int, won: bool) -> None:
        """Add a win or a loss to the arm's posterior."""
        self._wins[arm] += won
        self._losses[arm] += not won
        if self._hazards[arm] < math.inf:
            self._fit_tangent(arm)

    def draw(self, arm: int, rng: np.random.Generator) -> float:
        """One arm's mean, drawn the plain way."""
        return rng.beta(1 + self._wins[arm], 1 + self._losses[arm])

    def largest_draw(self, rng: np.random.Generator) -> int:
        """The arm whose `draw` would be the largest, if every arm were drawn."""
        draws = self._draws
        if self._patience <= 0:
            self._set_bar()
            self._clock = rng.standard_exponential()
        self._patience -= 1
        clock, top = self._clock, _BELOW
        for arm in range(len(draws)):
            hazard, draw = self._hazards[arm], _BELOW
            if hazard < clock:
                clock -= hazard
            elif hazard == math.inf:
                draw = self.draw(arm, rng)
            else:
                draw, clock = self._propose(arm, rng), rng.standard_exponential()
            draws[arm], top = draw, max(top, draw)
        self._clock = clock
        if top <= self._bar:
            for arm in range(len(draws)):
                while draws[arm] == _BELOW:
                    draw = self.draw(arm, rng)
                    draws[arm] = draw if draw <= self._bar else _BELOW
        return argmax(draws, rng)

    def finished_draws(self) -> np.ndarray:
        """The draws behind the latest `largest_draw`, for display.

        One that was only known to be below the bar is drawn now, given that, from a new generator.
        """
        from scipy import stats

        posteriors = stats.beta(1 + self._wins, 1 + self._losses)
        shares = np.random.default_rng(int(self._wins.sum())).random(len(self._draws))
        below = posteriors.ppf(shares * posteriors.cdf(self._bar))
        return np.where(self._draws == _BELOW, below, self._draws)

    def _set_bar(self) -> None:
        bar = total = 0.0
        for arm in range(len(self._wins)):
            size = 2 + self._wins[arm] + self._losses[arm]
            mean = (1 + self._wins[arm]) / size
            bar, total = max(bar, mean - 1.75 * math.sqrt(mean * (1 - mean) / size)), total + size
        self._bar, self._patience = bar, 2 * math.sqrt(total)
        for arm in range(len(self._wins)):
            self._fit_tangent(arm)

    def _fit_tangent(self, arm: int) -> None:
        bar, wins, losses = self._bar, self._wins[arm], self._losses[arm]
        self._hazards[arm] = math.inf
        slope = losses / (1 - bar) - wins / bar if bar > 0 else 0.0
        if slope > 0:
            scale = math.lgamma(wins + losses + 2) - math.lgamma(wins + 1) - math.lgamma(losses + 1)
            mass = math.exp(scale + self._log_shape(arm, bar)) / slope
            if mass < 0.5:
                self._slopes[arm], self._hazards[arm] = slope, -math.log1p(-mass)

    def _propose(self, arm: int, rng: np.random.Generator) -> float:
        rise = rng.standard_exponential()
        x = self._bar + rise / self._slopes[arm]
        if x >= 1:
            return _BELOW
        keep = math.exp(self._log_shape(arm, x) - self._log_shape(arm, self._bar) + rise)
        return x if rng.random() < keep else _BELOW

    def _log_shape(self, arm: int, x: float) -> float:
        """ln f(x), up to a constant."""
        return self._wins[arm] * math.log(x) + self._losses[arm] * math.log1p(-x)
