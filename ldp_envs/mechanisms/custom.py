"""Lets a user's own object serve as a mechanism for numbers."""

import math
from typing import Any, Protocol

import numpy as np

from ldp_envs.checks import check_number
from ldp_envs.mechanisms.base import Mechanism, NumberMechanism


class CustomMechanism(Protocol):
    """All that a mechanism of your own needs. Its ε is taken on trust, so audit it.

    Optional attributes: `delta` (0), `low` (0), `high` (1), `release_range` (unbounded) and
    `noise_variance` (that of Laplace noise at the same ε), which agents use to adapt.
    """

    @property
    def epsilon(self) -> float: ...

    def privatize(self, value: float, rng: np.random.Generator) -> float:
        """An unbiased, private estimate of `value`, which arrives clipped to [low, high]."""


class _Adapter(NumberMechanism):
    def __init__(self, custom: CustomMechanism) -> None:
        delta = check_number("delta", getattr(custom, "delta", 0.0), 0, 1)
        super().__init__(
            custom.epsilon, getattr(custom, "low", 0), getattr(custom, "high", 1), delta
        )
        self.custom = custom
        laplace = 2 * ((self.high - self.low) / self.epsilon) ** 2
        variance = getattr(custom, "noise_variance", laplace)
        self.noise_variance = check_number("noise_variance", variance, 0)
        self.release_range = getattr(custom, "release_range", (-math.inf, math.inf))

    def release(self, value: float, rng: np.random.Generator) -> float:
        if math.isnan(value):
            raise ValueError("cannot privatise NaN; nothing was released")
        return float(self.custom.privatize(min(max(value, self.low), self.high), rng))

    def __repr__(self) -> str:
        return repr(self.custom)


def as_mechanism(candidate: Any) -> Mechanism:
    """One of our mechanisms as it is, or a user's behind the same interface."""
    if isinstance(candidate, Mechanism):
        return candidate
    if isinstance(candidate, type) or not all(
        hasattr(candidate, name) for name in ("epsilon", "privatize")
    ):
        raise TypeError(
            "mechanism must be an object with epsilon and privatize(value, rng), "
            f"such as Laplace(1.0), got {candidate!r}"
        )
    return _Adapter(candidate)
