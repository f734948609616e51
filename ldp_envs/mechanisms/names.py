"""The names by which environments and the command line know the mechanisms."""

import math
from collections.abc import Callable
from typing import Any

from ldp_envs.checks import check_choice, check_delta, check_epsilon
from ldp_envs.mechanisms.base import Mechanism, NumberMechanism
from ldp_envs.mechanisms.biparties import BiParties
from ldp_envs.mechanisms.categories import CategoryMechanism, check_weights
from ldp_envs.mechanisms.counting import KRR, OUE, SubsetSelection, UnaryRR
from ldp_envs.mechanisms.custom import as_mechanism
from ldp_envs.mechanisms.numbers import (
    DiscreteLaplace,
    Gaussian,
    Laplace,
    Piecewise,
    RandomizedResponse,
)
from ldp_envs.mechanisms.weighted_optimal import MAX_OPTIMISED, WeightedOptimal

NUMBER_MECHANISMS: dict[str, Callable[..., NumberMechanism]] = {
    "rr": RandomizedResponse,
    "laplace": Laplace,
    "discrete-laplace": DiscreteLaplace,
    "piecewise": Piecewise,
    "gaussian": Gaussian,
}

# From simple to elaborate. The last two take weights, and the others a number of categories.
CATEGORY_MECHANISMS: dict[str, Callable[..., CategoryMechanism]] = {
    "krr": KRR,
    "unary-rr": UnaryRR,
    "oue": OUE,
    "subset-selection": SubsetSelection,
    "bi-parties": BiParties,
    "weighted-optimal": WeightedOptimal,
}


def resolve_number_mechanism(
    mechanism: Any, epsilon: float | None, delta: float | None
) -> Mechanism | None:
    """The mechanism that an env's three arguments ask for, or None if privacy is off."""
    if not isinstance(mechanism, str):
        return check_agrees(as_mechanism(mechanism), epsilon, delta)
    name = check_choice("mechanism", mechanism.lower().replace("_", "-"), NUMBER_MECHANISMS)
    epsilon = check_epsilon(1.0 if epsilon is None else epsilon, allow_inf=True)
    if delta:
        check_delta(delta, name)
    if epsilon == math.inf:
        return None
    build = NUMBER_MECHANISMS[name]
    return build(epsilon, delta) if name == "gaussian" else build(epsilon)


def category_mechanism(name: str, epsilon: float, weights: Any) -> CategoryMechanism:
    """The named mechanism for as many categories as there are weights."""
    spellings = {known.replace("-", ""): known for known in CATEGORY_MECHANISMS}
    name = spellings.get(name.lower().replace("_", "").replace("-", ""), name)
    build = CATEGORY_MECHANISMS[check_choice("mechanism", name, CATEGORY_MECHANISMS)]
    weighted = build in (BiParties, WeightedOptimal)
    return build(epsilon, weights if weighted else len(check_weights(weights)))


def least_error_mechanism(epsilon: float, weights: Any) -> CategoryMechanism:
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


def resolve_category_mechanism(
    mechanism: Any, epsilon: float | None, delta: float | None, weights: Any
) -> CategoryMechanism:
    """The mechanism that a survey's arguments ask for. With privacy off it reports the truth."""
    if isinstance(mechanism, str):
        if delta:
            check_delta(delta, mechanism)
        chosen = category_mechanism(mechanism, 1.0 if epsilon is None else epsilon, weights)
    elif isinstance(mechanism, CategoryMechanism):
        check_agrees(mechanism, epsilon, delta)
        check_weights(weights, mechanism.n_categories)
        chosen = mechanism
    else:
        raise TypeError(f"a survey needs a mechanism for categories, got {mechanism!r}")
    return KRR(math.inf, chosen.n_categories) if chosen.epsilon == math.inf else chosen


def check_agrees(mechanism: Mechanism, epsilon: float | None, delta: float | None) -> Mechanism:
    """Refuse an ε or δ that was given beside a mechanism object and is not the object's."""
    for name, given in (("epsilon", epsilon), ("delta", delta)):
        if given is not None and given != getattr(mechanism, name):
            raise ValueError(f"{name}={given!r} contradicts mechanism={mechanism!r}; give only one")
    return mechanism
