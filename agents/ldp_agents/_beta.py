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

from ldp_envs.jit import compilable

_BELOW = -1.0  # stands for a draw that is only known to be below the bar


@compilable
class BetaPosteriors:
    """Beta(1 + wins, 1 + losses) for each arm."""

    wins: np.ndarray
    losses: np.ndarray
    slopes: np.ndarray  # λ
    hazards: np.ndarray  # −ln(1 − M), or infinity for an arm that is drawn the plain way
    bar: np.ndarray
    clock: np.ndarray
    patience: np.ndarray  # draws until the bar is set again

    def __init__(self, n_arms: int) -> None:
        self.wins, self.losses, self.slopes, self.hazards = np.zeros((4, n_arms))
        self.bar, self.clock, self.patience = np.zeros((3, 1))

    def count(self, arm: int, won: bool) -> None:
        self.wins[arm] += won
        self.losses[arm] += not won
        if self.hazards[arm] < math.inf:
            self.fit_tangent(arm)

    def draw_into(self, draws: np.ndarray, rng: np.random.Generator) -> None:
        """Draw each arm's mean. A draw that cannot be the largest may be left at −1."""
        if self.patience[0] <= 0:
            self.set_bar()
            self.clock[0] = rng.standard_exponential()
        self.patience[0] -= 1
        clock, top = self.clock[0], _BELOW
        for arm in range(len(draws)):
            hazard, draw = self.hazards[arm], _BELOW
            if hazard < clock:
                clock -= hazard
            elif hazard == math.inf:
                draw = rng.beta(1 + self.wins[arm], 1 + self.losses[arm])
            else:
                draw, clock = self.propose(arm, rng), rng.standard_exponential()
            draws[arm], top = draw, max(top, draw)
        self.clock[0] = clock
        if top <= self.bar[0]:
            for arm in range(len(draws)):
                while draws[arm] == _BELOW:
                    draw = rng.beta(1 + self.wins[arm], 1 + self.losses[arm])
                    draws[arm] = draw if draw <= self.bar[0] else _BELOW

    def set_bar(self) -> None:
        bar = total = 0.0
        for arm in range(len(self.wins)):
            size = 2 + self.wins[arm] + self.losses[arm]
            mean = (1 + self.wins[arm]) / size
            bar, total = max(bar, mean - 1.75 * math.sqrt(mean * (1 - mean) / size)), total + size
        self.bar[0], self.patience[0] = bar, 2 * math.sqrt(total)
        for arm in range(len(self.wins)):
            self.fit_tangent(arm)

    def fit_tangent(self, arm: int) -> None:
        bar, wins, losses = self.bar[0], self.wins[arm], self.losses[arm]
        self.hazards[arm] = math.inf
        slope = losses / (1 - bar) - wins / bar if bar > 0 else 0.0
        if slope > 0:
            scale = math.lgamma(wins + losses + 2) - math.lgamma(wins + 1) - math.lgamma(losses + 1)
            mass = math.exp(scale + self.log_shape(arm, bar)) / slope
            if mass < 0.5:
                self.slopes[arm], self.hazards[arm] = slope, -math.log1p(-mass)

    def propose(self, arm: int, rng: np.random.Generator) -> float:
        rise = rng.standard_exponential()
        x = self.bar[0] + rise / self.slopes[arm]
        if x >= 1:
            return _BELOW
        keep = math.exp(self.log_shape(arm, x) - self.log_shape(arm, self.bar[0]) + rise)
        return x if rng.random() < keep else _BELOW

    def log_shape(self, arm: int, x: float) -> float:
        """ln f(x), up to a constant."""
        return self.wins[arm] * math.log(x) + self.losses[arm] * math.log1p(-x)
