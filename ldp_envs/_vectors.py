"""Small vector operations as plain loops, which round the same way at both speeds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ldp_envs.jit import compiles_as

Numbers = Sequence[float] | np.ndarray


@compiles_as(lambda array: array)
def plain(array: np.ndarray) -> Any:
    """The array for reading in a loop: lists when interpreted, which index several times faster."""
    return array.tolist()


def dot(left: Numbers, right: Numbers) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


def copy_into(out: np.ndarray, values: Numbers) -> None:
    for i in range(len(values)):
        out[i] = values[i]


def draw_direction(out: np.ndarray, rng: np.random.Generator) -> None:
    """Fill `out` with a uniform point on the unit sphere."""
    squares = 0.0
    for i in range(len(out)):
        value = rng.standard_normal()
        out[i] = value
        squares += value * value
    scale = 1 / math.sqrt(squares)
    for i in range(len(out)):
        out[i] = float(out[i]) * scale  # NumPy alone would round `scale` to a float32


def draw_index(count: int, rng: np.random.Generator) -> int:
    """A uniform integer below `count`. Several times faster than `rng.integers`."""
    return int(rng.random() * count)
