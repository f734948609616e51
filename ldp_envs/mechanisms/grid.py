"""Laplace and Gaussian noise whose low bits tell nothing.

The float `value + noise` lands on numbers that depend on the value. So a release is the real
number value + noise, rounded to a public grid. Rounding uses nothing secret, so the privacy is that
of the real-valued mechanism. The value's whole cells are added last, so the float that leaves is a
function of one integer. The threat model estimates the error that remains.
"""

import math

import numpy as np

from ldp_envs.accounting.gaussian import least_sigma
from ldp_envs.accounting.margin import allow_for_margin, allow_for_margin_in_delta
from ldp_envs.checks import MAX_HORIZON, check_count, check_delta, check_epsilon, check_number
from ldp_envs.jit import compiled, compiles_as

_CELL_BITS = 16  # a cell is at most 2**-16 of the noise's scale
_GAP = 2.0**-52  # between the values of twice `rng.random()`
_FAR = 6.0  # deviations; further out, NumPy's normal draws are too sparse


@compiled
class GridNoise:
    """Laplace or Gaussian noise that is private in floats too. Write `noise.add(value, rng)`.

    It clips nothing: you bound what one person can do to the value. Give one of `epsilon`, `scale`
    and `sigma`. If the value is a sum, pass each of its terms through `summable`.

    Args:
        epsilon: The privacy level to calibrate the noise to. With inf there is no noise.
        delta: With `epsilon`, it asks for Gaussian noise in place of Laplace's.
        sensitivity: The most that one person can move the value. Over several values it is the
            L1 distance for Laplace noise, and the L2 distance for Gaussian noise.
        draws: How many noisy values one person's data reaches.
        largest_sum: Sums are exact up to this size. By default it allows for the longest horizon.
        scale: Laplace's b, if you calibrate it yourself. Each draw then costs 3e-7 more ε than it
            would in real numbers.
        sigma: Likewise, the Gaussian's standard deviation.

    Attributes:
        epsilon: The ε that holds, or NaN if you calibrated the noise. It is the one that you gave,
            unless that is below 6e-7·`draws`: then it is 3e-7·`draws` more.
        scale: Laplace's b or the Gaussian's σ.
        deviation: The noise's standard deviation.

    >>> noise, rng = GridNoise(epsilon=1.0), np.random.default_rng(0)
    >>> noise.add(0.0, rng)
    0.320098876953125
    >>> total = sum(noise.summable(reward) for reward in [0.1, 0.7, 1.0])
    >>> round(noise.add(total, rng), 3)
    1.183
    """

    def __init__(
        self,
        *,
        epsilon: float | None = None,
        delta: float | None = None,
        sensitivity: float = 1.0,
        draws: int = 1,
        largest_sum: float | None = None,
        scale: float | None = None,
        sigma: float | None = None,
    ) -> None:
        if [epsilon, scale, sigma].count(None) != 2 or (delta and epsilon is None):
            raise ValueError(
                "give GridNoise one of epsilon (with delta for Gaussian noise), scale and sigma"
            )
        sensitivity = check_number("sensitivity", sensitivity, 1e-100, 1e100)
        largest_sum = MAX_HORIZON * sensitivity if largest_sum is None else largest_sum
        self._shift = shift_for(check_number("largest_sum", largest_sum, 1e-100, 1e200))
        self.draws = check_count("draws", draws)
        self.gaussian = bool(delta) or sigma is not None
        self.sensitivity = self._after_rounding(sensitivity)
        if epsilon is None:
            name, given = ("sigma", sigma) if self.gaussian else ("scale", scale)
            self.epsilon, self.scale = (
                math.nan,
                check_number(name, given, 1e-200 if given else 0, 1e200),
            )
        else:
            spent, self.epsilon = allow_for_margin(check_epsilon(epsilon, allow_inf=True), draws)
            self.scale = self.sensitivity * self._unit_scale(spent, delta)
        self.deviation = self.scale if self.gaussian else math.sqrt(2) * self.scale
        self._width = 2.0 ** (math.frexp(self.scale)[1] - 1 - _CELL_BITS)  # of a cell
        self._per_unit, self._cells = 1 / self._width, self.scale / self._width
        self._largest = 1e308 * min(self._width, 1.0)  # a value whose place in cells is finite
        if not self.scale:
            self._shift = 0.0  # there is nothing to protect, so sums keep every bit

    def _after_rounding(self, sensitivity: float) -> float:
        """The sensitivity of sums of `summable` values, each of which has moved by half a step."""
        step = math.ulp(self._shift)
        if self.draws == 1:  # rounding keeps a distance that is an even number of steps
            return math.ceil(sensitivity / (2 * step)) * 2 * step
        return sensitivity + step * (math.sqrt(self.draws) if self.gaussian else self.draws)

    def _unit_scale(self, epsilon: float, delta: float | None) -> float:
        if not self.gaussian:
            return 1 / epsilon
        delta = check_delta(delta, "Gaussian noise")
        return least_sigma(epsilon, allow_for_margin_in_delta(delta, self.draws))

    def summable(self, value: float) -> float:
        """The value without the last bits that a sum would round away.

        A sum of other floats can move by more than its sensitivity.
        """
        return summable(value, self._shift)

    def add(self, value: float, rng: np.random.Generator) -> float:
        """One number plus noise, rounded to the grid."""
        place = _one_number(value) * self._per_unit
        if not math.isfinite(place):
            raise ValueError("cannot privatise NaN or infinity; nothing was released")
        if self.gaussian:
            return self._add_normal(float(value), _draw_normal(rng))
        whole = _floor(place)
        cell = _draw_laplace_cell(place - whole + 0.5, self._cells, rng)
        return (whole + cell) * self._width if self.scale else float(value)

    def add_to_each(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A new flat array, in which each entry has noise of its own."""
        noisy = np.empty(len(values))
        self.add_into(values, rng, noisy)
        return noisy

    def add_into(self, values: np.ndarray, rng: np.random.Generator, out: np.ndarray) -> None:
        """Like `add_to_each`, but it fills `out`."""
        if self.gaussian and all_within(values, self._largest):
            draws = np.empty(len(values))  # apart from the draws, the rounding is done in vectors
            for i in range(len(values)):
                draws[i] = _draw_normal(rng)
            for i in range(len(values)):
                out[i] = self._add_normal(float(values[i]), draws[i])
        else:
            for i in range(len(values)):
                out[i] = self.add(values[i], rng)

    def _add_normal(self, value: float, draw: float) -> float:
        place = value * self._per_unit
        whole = _floor(place)
        cell = _floor(place - whole + (0.5 + self._cells * draw))
        return (whole + cell) * self._width if self.scale else value

    def __repr__(self) -> str:
        return f"GridNoise({'sigma' if self.gaussian else 'scale'}={self.scale!r})"


def shift_for(largest_sum: float) -> float:
    """The `shift` that makes sums of `summable` values exact up to ±`largest_sum`."""
    return 3 * 2.0 ** math.ceil(math.log2(largest_sum))


def summable(value: float, shift: float) -> float:
    """The nearest multiple of the last place of `shift`. The order of the sums matters."""
    return (float(value) + shift) - shift


def all_within(values: np.ndarray, limit: float) -> bool:
    """Whether no entry is NaN or beyond ±`limit`."""
    within = True
    for i in range(len(values)):
        within &= abs(_one_number(values[i])) <= limit
    return within


def draw_exponential(rng: np.random.Generator) -> float:
    """An exponential draw with no largest value.

    NumPy's stops at 44.4, so some releases would be possible for one input alone: at ε = 30, with
    probability 3e-7. Having no memory, the distribution can be started afresh at any point.
    """
    passed, draw = 0.0, rng.standard_exponential()
    while draw > 16.0:
        passed, draw = passed + 16.0, rng.standard_exponential()
    return passed + draw


def _draw_normal(rng: np.random.Generator) -> float:
    """A normal draw with no largest value. A far one is drawn afresh, by rejection."""
    draw = rng.standard_normal()
    if abs(draw) <= _FAR:
        return draw
    excess = draw_exponential(rng) / _FAR
    while excess * excess > 2 * draw_exponential(rng):
        excess = draw_exponential(rng) / _FAR
    return math.copysign(_FAR + excess, draw)


def _draw_laplace_cell(start: float, scale: float, rng: np.random.Generator) -> float:
    """⌊start + Laplace(scale)⌋, from the uniform draw that `rng.laplace` would use.

    That draw stands for an interval of real numbers. So the chance of noise that is further from 0
    lies between `tail` and `tail + _GAP`.
    """
    uniform = rng.random()
    upward = uniform >= 0.5
    tail = 2 * (1 - uniform) - _GAP if upward else 2 * uniform
    reach = -scale if upward else scale
    if tail == 0:
        return _floor(start + reach * (math.log(_GAP) - draw_exponential(rng)))
    point = start + reach * math.log(tail)
    if _floor(point) != _floor(point + reach * _GAP / tail):  # a cell's edge may lie in between
        point = start + reach * math.log(tail + _GAP * rng.random())
    return _floor(point)


@compiles_as(lambda value: float(value))
def _one_number(value: float) -> float:
    if not isinstance(value, float) and np.ndim(value):
        raise TypeError("GridNoise.add takes one number; give a flat array to add_to_each")
    return float(value)


@compiles_as(lambda value: np.floor(value))  # a compiled `math.floor` has only 64 bits
def _floor(value: float) -> float:
    return math.floor(value)
