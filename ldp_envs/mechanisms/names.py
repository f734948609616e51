"""The names by which environments and the command line know the mechanisms."""

import math
from collections.abc import Callable
from typing import Any

from ldp_envs._checks import check_choice, check_delta, check_epsilon
from ldp_envs.mechanisms.base import Mechanism, NumberMechanism
from ldp_envs.mechanisms.custom import as_mechanism
from ldp_envs.mechanisms.numbers import (
    DiscreteLaplace,
    Gaussian,
    Laplace,
    Piecewise,
    RandomizedResponse,
)

NUMBER_MECHANISMS: dict[str, Callable[..., NumberMechanism]] = {
    "rr": RandomizedResponse,
    "laplace": Laplace,
    "discrete-laplace": DiscreteLaplace,
    "piecewise": Piecewise,
    "gaussian": Gaussian,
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


def check_agrees(mechanism: Mechanism, epsilon: float | None, delta: float | None) -> Mechanism:
    """Refuse an ε or δ that was given beside a mechanism object and is not the object's."""
    for name, given in (("epsilon", epsilon), ("delta", delta)):
        if given is not None and given != getattr(mechanism, name):
            raise ValueError(f"{name}={given!r} contradicts mechanism={mechanism!r}; give only one")
    return mechanism
