"""Mechanisms by name. Each one enters a registry in its own file."""

from numpy.typing import ArrayLike

from ldp_envs.core.registry import build
from ldp_envs.mechanisms.base import NUMBER_MECHANISMS, NumberMechanism
from ldp_envs.mechanisms.categories import CATEGORY_MECHANISMS, CategoryMechanism, check_weights
from ldp_envs.mechanisms.weighted_optimal import MAX_OPTIMISED


def number_mechanism(
    name: str, epsilon: float, delta: float | None, low: float = 0, high: float = 1
) -> NumberMechanism:
    """The named mechanism for numbers in [low, high]. It gets `delta` only if it needs one."""
    given = {"epsilon": epsilon, "delta": delta, "low": low, "high": high}
    return build(NUMBER_MECHANISMS.find(name), given=given)


def category_mechanism(name: str, epsilon: float, weights: ArrayLike) -> CategoryMechanism:
    """The named mechanism for as many categories as there are weights."""
    kind, weights = CATEGORY_MECHANISMS.find(name), check_weights(weights)
    return build(kind, epsilon, given={"weights": weights, "n_categories": len(weights)})


def least_error_mechanism(epsilon: float, weights: ArrayLike) -> CategoryMechanism:
    """The mechanism of least expected error. It depends on no one's data, so it costs no privacy.

    >>> type(least_error_mechanism(1.0, [1] * 200)).__name__
    'SubsetSelection'
    """
    weights = check_weights(weights)
    names = list(CATEGORY_MECHANISMS)
    # With equal weights subset selection is optimal (Ye and Barg 2018), so the solver can rest.
    if len(weights) > MAX_OPTIMISED or weights.min() == weights.max():
        names.remove("weighted-optimal")
    candidates = [category_mechanism(name, epsilon, weights) for name in names]
    errors = [candidate.expected_error(weights / weights.max()) for candidate in candidates]
    least = min(errors) * (1 + 1e-9)  # a tie goes to the simpler mechanism
    return next(c for c, error in zip(candidates, errors, strict=True) if error <= least)
