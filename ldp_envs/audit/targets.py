"""Audits by name, and of whatever a user's "module:name" turns out to be."""

import functools
import inspect
from typing import Any

from ldp_envs import wrappers
from ldp_envs.audit.mechanisms import audit_mechanism
from ldp_envs.audit.verdict import Audit
from ldp_envs.audit.wrappers import audit_wrapper
from ldp_envs.checks import check_choice, check_epsilon
from ldp_envs.mechanisms import Hemisphere, TreeCounter
from ldp_envs.mechanisms.names import (
    CATEGORY_MECHANISMS,
    NUMBER_MECHANISMS,
    category_mechanism,
    resolve_number_mechanism,
)

NAMES: tuple[str, ...] = (*NUMBER_MECHANISMS, "hemisphere", *CATEGORY_MECHANISMS, "tree-counter")
NAMES += ("central", "shuffle", "secure")

_WEIGHTS = (4, 3, 2, 1)
_SECOND_BATCH = (0, None, 0)  # the secret shares a batch with another reward


def audit_named(name: str, epsilon: float, delta: float | None = None, **options: Any) -> Audit:
    """Build one of our mechanisms or batched wrappers at this level, and audit it."""
    name = check_choice("mechanism", name.lower().replace("_", "-"), NAMES)
    epsilon = check_epsilon(epsilon)
    if name == "hemisphere":
        return audit_mechanism(Hemisphere(epsilon, dim=3), **options)
    if name == "tree-counter":
        return audit_mechanism(TreeCounter(epsilon, horizon=4), **options)
    if name in CATEGORY_MECHANISMS:
        return audit_mechanism(category_mechanism(name, epsilon, _WEIGHTS), **options)
    if name in NUMBER_MECHANISMS:
        mechanism = resolve_number_mechanism(name, epsilon, delta)
        return audit_wrapper(lambda e: wrappers.PrivatizeReward(e, mechanism), epsilon, **options)
    wrap: Any = {
        "central": lambda env: wrappers.CentralRelease(env, epsilon),
        "shuffle": lambda env: wrappers.ShuffleRelease(env, epsilon, delta),
        "secure": lambda env: wrappers.SecureRelease(env, epsilon),
    }[name]
    return audit_wrapper(wrap, epsilon, stream=_SECOND_BATCH, **options)


def audit_object(target: Any, epsilon: float, delta: float | None = None, **options: Any) -> Audit:
    """Audit a mechanism, a mechanism's class or a `wrap(env)`.

    A class or function is given the claimed `epsilon` and `delta` if it has such parameters.
    """
    is_mechanism = hasattr(target, "privatize")
    if is_mechanism and not isinstance(target, type):
        return audit_mechanism(target, epsilon, delta=delta, **options)
    if not callable(target):
        raise TypeError(f"expected a mechanism or a function that wraps an env, got {target!r}")
    taken = inspect.signature(target).parameters
    claim = {"epsilon": epsilon, "delta": delta}
    build = functools.partial(
        target, **{key: value for key, value in claim.items() if key in taken and value is not None}
    )
    if is_mechanism:
        return audit_mechanism(build(), epsilon, delta=delta, **options)
    return audit_wrapper(build, epsilon, delta=delta, **options)
