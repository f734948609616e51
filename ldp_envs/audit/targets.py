"""Audits by name, and of whatever a user's "module:name" turns out to be."""

import functools
from collections.abc import Callable
from typing import Any

from ldp_envs.audit.mechanisms import audit_mechanism
from ldp_envs.audit.verdict import Audit
from ldp_envs.audit.wrappers import audit_wrapper
from ldp_envs.checks import check_epsilon
from ldp_envs.core.registry import Registry, build
from ldp_envs.mechanisms.base import NUMBER_MECHANISMS, OTHER_MECHANISMS
from ldp_envs.mechanisms.categories import CATEGORY_MECHANISMS
from ldp_envs.mechanisms.names import number_mechanism
from ldp_envs.wrappers import PrivatizeReward
from ldp_envs.wrappers.trust import TRUST_MODELS

_TARGETS: Registry[Callable[..., object]] = Registry("mechanism")
for _name, _part in {
    **NUMBER_MECHANISMS,
    **CATEGORY_MECHANISMS,
    **OTHER_MECHANISMS,
    **TRUST_MODELS,
}.items():
    if _part is not PrivatizeReward:  # it is audited with each mechanism for numbers
        _TARGETS.add(_name, _part)

NAMES = tuple(_TARGETS)

# For a class that cannot be built without them.
_SIZES = {"dim": 3, "horizon": 4, "n_categories": 4, "weights": (4, 3, 2, 1), "low": 0, "high": 1}
_SECOND_BATCH = (0, None, 0)  # the secret shares a batch with another reward


def audit_named(name: str, epsilon: float, delta: float | None = None, **options: Any) -> Audit:
    """Build one of our mechanisms or trust models at this level, and audit it."""
    name, epsilon = _TARGETS.spelling(name), check_epsilon(epsilon)
    claimed = {"epsilon": epsilon, "delta": delta}
    if name in NUMBER_MECHANISMS:
        mechanism = number_mechanism(name, epsilon, delta)
        return audit_wrapper(lambda env: PrivatizeReward(env, mechanism), epsilon, **options)
    if name in TRUST_MODELS:
        wrap = functools.partial(build, TRUST_MODELS[name], given=claimed)
        return audit_wrapper(wrap, epsilon, stream=_SECOND_BATCH, **options)
    return audit_mechanism(build(_TARGETS[name], given=claimed, fallback=_SIZES), **options)


def audit_object(target: Any, epsilon: float, delta: float | None = None, **options: Any) -> Audit:
    """Audit a mechanism, a mechanism's class, a trust model or a `wrap(env)`.

    A class or function is given the claimed `epsilon` and `delta` if it has such parameters.
    """
    is_mechanism = hasattr(target, "privatize")
    if is_mechanism and not isinstance(target, type):
        return audit_mechanism(target, epsilon, delta=delta, **options)
    if not callable(target):
        raise TypeError(f"expected a mechanism or a function that wraps an env, got {target!r}")
    claimed = {"epsilon": epsilon, "delta": delta}
    built = functools.partial(build, target, given=claimed, fallback=_SIZES)
    if is_mechanism:
        return audit_mechanism(built(), epsilon, delta=delta, **options)
    return audit_wrapper(built, epsilon, delta=delta, **options)
