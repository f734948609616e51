"""Checks on the whole numbers that cryptography carries. No error quotes one: it is the secret."""

import numbers
from typing import Any


def as_integer(value: Any) -> int:
    """A Python int. Floats are refused: a carrier would drop their fractions without a word."""
    if not isinstance(value, numbers.Integral):
        raise ValueError(
            f"can only carry whole numbers, got a {type(value).__name__}; "
            "use fixed point, such as round(value * 2**16)"
        )
    return int(value)


def check_fits(what: str, value: float, capacity: int) -> None:
    """Arithmetic past the modulus wraps round in silence, so it must be ruled out beforehand."""
    if abs(value) > capacity:
        raise ValueError(f"{what} would overflow: the modulus holds at most ±{capacity:.3g}")
