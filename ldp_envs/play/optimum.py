"""The best possible play of two Bernoulli arms with uniform means, by backward induction.

A state is both arms' pulls and released ones, and there are about T⁴/24 of them. A pull pays the
arm's posterior mean. The better arm's mean is ⅔ on average, so the least regret is ⅔T less the
value of the first state.
"""

import functools
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from ldp_envs.core.errors import CannotPlayError
from ldp_envs.envs.bit_arms import true_gain
from ldp_envs.layers.queries import feedback, problem_of
from ldp_envs.problems.arms import Arms
from ldp_envs.problems.hard_arms import ShuffledArms

LONGEST_HORIZON = 300
_WHO = "the exact optimum"


@dataclass(frozen=True)
class Optimum:
    regret: float
    thresholds: np.ndarray


def optimal_regret(env: gym.Env) -> float:
    """The least mean regret that any agent can have on two arms. `"bayes-optimal"` attains it.

    The arms must be Bernoulli, with uniform means that each reset draws anew, and the horizon at
    most 300. Privacy must be randomised response, or off. Any other env raises a `ValueError`.

    >>> env = gym.make("PrivateBandit-v0", n_arms=2, horizon=20, epsilon=1.0)
    >>> round(optimal_regret(env), 4)
    1.8012
    """
    return _optimum(env).regret


def optimal_thresholds(env: gym.Env) -> np.ndarray:
    """The policy behind `optimal_regret`, as a table that cannot be changed.

    Say that one arm has released s ones in n pulls, and the other has had m pulls. It is best to
    pull the other if that has released at least `table[n, m, s]` ones, and otherwise the first.
    """
    return _optimum(env).thresholds


def _optimum(env: gym.Env) -> Optimum:
    if (space := env.action_space) != gym.spaces.Discrete(2):
        raise CannotPlayError(f"{_WHO} is known for two arms, as with n_arms=2, and not {space}")
    gain, arms, horizon = true_gain(env, _WHO), problem_of(env), feedback(env).horizon or 0
    uniform = Arms, ShuffledArms  # shuffling leaves uniform means uniform
    if not (isinstance(arms, Arms) and type(arms) in uniform and arms.fresh):
        raise CannotPlayError(
            f"{_WHO} needs Bernoulli arms whose means each reset draws uniformly: "
            "PrivateBandit-v0 without means, instance_seed, rival, gap or rewards"
        )
    if arms.continuous:
        raise CannotPlayError(f'{_WHO} needs rewards="bernoulli"')
    if horizon > LONGEST_HORIZON:
        raise CannotPlayError(
            f"{_WHO} needs a horizon of at most {LONGEST_HORIZON}, since its time grows with the "
            f"fourth power; got {horizon:,}"
        )
    return _solve(horizon, gain)


@functools.lru_cache(maxsize=16)  # every seed's agent asks
def _solve(horizon: int, gain: float) -> Optimum:
    """Go back from the last step. `values[n][s, r]` is what the remaining steps are worth.

    There the first arm has s ones in n pulls, and the second r ones in all the other pulls.
    """
    means = _posterior_means(horizon, gain)
    values = [np.zeros((n + 1, horizon - n + 1)) for n in range(horizon + 1)]
    thresholds = np.zeros((horizon, horizon, horizon), np.int16)

    def pull(mean: np.ndarray, after_zero: np.ndarray, after_one: np.ndarray) -> np.ndarray:
        return mean + after_zero + (0.5 + gain * (mean - 0.5)) * (after_one - after_zero)

    for pulls in reversed(range(horizon)):
        later, values = values, []
        for n in range(pulls + 1):
            first = pull(means[n][:, None], later[n + 1][:-1], later[n + 1][1:])
            second = pull(means[pulls - n], later[n][:, :-1], later[n][:, 1:])
            values.append(np.maximum(first, second))
            # More ones never count against an arm, so the first is better for the lowest r.
            thresholds[n, pulls - n, : n + 1] = (first >= second).sum(axis=1)
    thresholds.flags.writeable = False
    return Optimum(2 / 3 * horizon - values[0].item(), thresholds)


def _posterior_means(horizon: int, gain: float) -> list[np.ndarray]:
    """Entry [n][s] is an arm's expected mean after s ones in n released bits.

    The posterior is no Beta, but it is a polynomial, which Gauss–Legendre nodes integrate exactly.
    """
    nodes, weights = np.polynomial.legendre.leggauss(horizon // 2 + 1)  # on [−1, 1], for 2μ − 1
    one, means = (1 + gain * nodes) / 2, []
    for pulls in range(horizon):
        ones = np.arange(pulls + 1)[:, None]
        posterior = weights * one**ones * (1 - one) ** (pulls - ones)
        means.append((1 + posterior @ nodes / posterior.sum(axis=1)) / 2)
    return means
