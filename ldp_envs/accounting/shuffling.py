"""What shuffling adds to local privacy (Feldman, McMillan and Talwar, FOCS 2021).

Take n reports, each ε₀-private, in random order. Each of the other n − 1 is, with probability
e^−ε₀, a "clone": drawn as the target's would be under one of its two inputs, picked by a fair coin.
So the shuffled reports tell no more than this pair of distributions does:

    C ~ Bin(n − 1, e^−ε₀),   X ~ Bin(C, ½),   q = e^ε₀/(1 + e^ε₀)
    P shows (C, X) with probability q, else (C, X + 1); Q swaps the two.

They are (ε, δ)-private for δ = Σ max(0, P − e^ε·Q).
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from ldp_envs.checks import MAX_EPSILON

_GROUPS = 2048  # values of C that are summed one by one; a wider range is summed in groups


def _is_private(n: int, local_epsilon: float, epsilon: float, delta: float) -> bool:
    """Whether n shuffled reports, each private with `local_epsilon`, are (ε, δ)-private.

    A few wide groups mostly settle that, 100 times sooner than the full sum.
    """
    for stride in (128, 16, 1):
        least, most = _delta_between(n, local_epsilon, epsilon, stride)
        if not least <= delta < most:
            break
    return most <= delta


def _delta_between(
    n: int, local_epsilon: float, epsilon: float, stride: int
) -> tuple[float, float]:
    """Bounds on δ from below and above, with every `stride` groups joined into one."""
    if epsilon >= local_epsilon:
        return 0.0, 0.0
    clone = math.exp(-local_epsilon)
    mean = (n - 1) * clone
    reach = 12 * math.sqrt(mean * (1 - clone)) + 30
    likely = np.linspace(max(mean - reach, 0), min(mean + reach, n - 1), _GROUPS)
    # More clones hide better. So each group of values of C, the two tails included, is charged
    # the δ of its smallest member, and the sum errs on the safe side.
    clones = np.unique(np.r_[0, likely[::stride], likely[-1]].round())
    chances = np.diff(_binomial_cdf(np.append(clones, n) - 1, n - 1, clone))
    # Given C, P(x) − e^ε·Q(x) = a·B(x) − b·B(x − 1) for the pmf B of X: positive up to `last`.
    a = -math.expm1(epsilon - local_epsilon) / (1 + clone)
    b = a + math.expm1(epsilon)
    last = np.floor((clones + 1) * a / (a + b))
    excess = a * _binomial_cdf(last, clones, 0.5) - b * _binomial_cdf(last - 1, clones, 0.5)
    deltas = np.maximum(excess, 0)
    return float(chances[:-1] @ deltas[1:]), float(chances @ deltas)


@functools.lru_cache(maxsize=4096)
def largest_local_epsilon(n: int, epsilon: float, delta: float) -> float:
    """The largest ε₀ at which n shuffled reports are still (ε, δ)-private.

    >>> round(largest_local_epsilon(256, 1.0, 1e-6), 3)
    1.782
    """
    return _bisect(lambda local: _is_private(n, local, epsilon, delta), epsilon, MAX_EPSILON)


def _bisect(private: Callable[[float], bool], safe: float, unsafe: float) -> float:
    """Bisection, because it can return the end that is known to be private."""
    for _ in range(28):
        middle = (safe + unsafe) / 2
        safe, unsafe = (middle, unsafe) if private(middle) else (safe, middle)
    return safe


def _binomial_cdf(k: np.ndarray, n: np.ndarray | int, p: float) -> np.ndarray:
    """P(Bin(n, p) ≤ k). `scipy.stats` has it too, but takes a second to import."""
    from scipy.special import betaincc

    inside = betaincc(np.maximum(k + 1, 1), np.maximum(n - k, 1), p)
    return np.where(k < 0, 0.0, np.where(k >= n, 1.0, inside))
