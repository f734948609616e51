"""`PrivateLinearBandit-v0`."""

import numpy as np
from numpy.typing import ArrayLike

from ldp_envs.checks import MAX_MAGNITUDE, check_choice, check_number
from ldp_envs.problems.alike import AlikeUsers
from ldp_envs.problems.linear import LinearArms
from ldp_envs.problems.logistic import LogisticArms

_USUAL_SIZE = 5  # of n_arms and dim


def linear_bandit(
    *,
    n_arms: int = _USUAL_SIZE,
    dim: int = _USUAL_SIZE,
    features: str = "user",
    shared: bool = False,
    instance_seed: int | None = 0,
    theta: ArrayLike | None = None,
    link: str = "linear",
    diversity: float = 1.0,
    horizon: int = 1000,
) -> LinearArms:
    """Click chances linear in a context, with private rewards and optionally private contexts.

    Args:
        n_arms: The number of arms.
        dim: The number of features in a context x.
        features: "user" for one x a step, or "arm" for one for each arm.
        shared: Whether all arms have the same parameters θ. It needs `features="arm"`.
        instance_seed: Fixes θ. With None, every reset draws a new one.
        theta: Your own θ: a row for each arm, or with `features="arm"` one vector for all. It
            sets the sizes, and may be at most 1 long, or 100 with the logistic link.
        link: Whether the click chance is "linear" in θ·x, or its "logistic" function.
        diversity: From 0, where users are all alike, to 1, where contexts point everywhere. With
            `features="arm"`, arm a's cluster around axis a mod `dim`.
    """
    thetas = None if theta is None else _read_theta(theta, features, shared, instance_seed)
    if thetas is not None:
        dim, shared = _size("dim", dim, thetas.shape[-1]), thetas.ndim == 1
        n_arms = n_arms if shared else _size("n_arms", n_arms, len(thetas))
    diversity = check_number("diversity", diversity, 0, 1)
    kind = LinearArms if diversity == 1 else AlikeUsers
    if check_choice("link", link, ("linear", "logistic")) == "logistic":
        kind = LogisticArms
    problem = kind(n_arms, dim, features, shared, instance_seed, horizon, diversity)
    if thetas is not None:
        problem.set_thetas(np.atleast_2d(thetas))
    return problem


def _read_theta(
    theta: ArrayLike, features: str, shared: bool, instance_seed: int | None
) -> np.ndarray:
    """One vector that all arms share, or a row for each arm."""
    entries = np.array(theta, object)
    if entries.ndim not in (1, 2) or entries.size == 0 or any(map(np.iterable, entries.flat)):
        raise ValueError(f"theta must be a vector, or one of equal length an arm, got {theta!r}")
    if instance_seed != 0:
        raise ValueError("give theta or instance_seed, not both")
    if entries.ndim == 1 and features == "user":
        raise ValueError('one theta for all arms needs features="arm"; or give one for each arm')
    if entries.ndim == 2 and shared:
        raise ValueError("shared=True needs theta to be one vector, not one for each arm")
    most = MAX_MAGNITUDE
    numbers = [check_number("each entry of theta", entry, -most, most) for entry in entries.flat]
    return np.reshape(numbers, entries.shape)


def _size(name: str, given: int, of_theta: int) -> int:
    if given not in (_USUAL_SIZE, of_theta):
        raise ValueError(f"{name}={given!r} contradicts theta, which makes it {of_theta}")
    return of_theta
