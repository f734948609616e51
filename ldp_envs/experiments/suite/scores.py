"""The score of each version, from each seed's final regret and uniform play's on its instance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ldp_envs.play import confidence_margin

_LOGARITHM = "log₂(uniform regret/regret)"
_HALVING = "0 is no better than chance, and each point more halves the regret"
FORMULAS = {1: "1 − regret/uniform regret", 2: _LOGARITHM, 3: _LOGARITHM}
MEANINGS = {1: "1 is perfect play and 0 is no better than chance", 2: _HALVING, 3: _HALVING}

Regrets = Sequence[float] | np.ndarray


@dataclass(frozen=True)
class Score:
    """A score, and half the width of its 95% confidence interval, which is NaN with one seed."""

    value: float
    margin: float

    def __str__(self) -> str:
        return f"{self.value:z.2f}" + ("" if math.isnan(self.margin) else f" ± {self.margin:.2f}")


def score(regret: Regrets, uniform: Regrets, version: int = 1) -> Score:
    """Both scores are functions of a ratio of means, ρ: 1 − ρ and −log₂ ρ.

    By the delta method ρ's error is that of the mean of (regret − ρ·uniform)/mean(uniform). A mean
    of each seed's logarithm would forgive the rare seed on which an agent locks on to a bad arm.

    >>> print(score([1, 3], [4, 12]), "and", score([1, 3], [4, 12], version=2))
    0.75 ± 0.00 and 2.00 ± 0.00
    >>> print(score([-1, -3], [4, 12], version=2))
    inf
    """
    regret, uniform = np.asarray(regret), np.asarray(uniform)
    if uniform.mean() <= 0:
        raise ValueError("uniform play has no regret on this task, so there is nothing to score")
    ratio = float(regret.mean() / uniform.mean())
    margin = float(confidence_margin((regret - ratio * uniform) / uniform.mean()))
    if version == 1:
        return Score(1 - ratio, margin)
    if ratio <= 0:  # regret against the best fixed arm may be negative
        return Score(math.inf, math.nan)
    return Score(-math.log2(ratio), margin / (ratio * math.log(2)))
