"""`PrivateBandit-v0`."""

from collections.abc import Sequence

import numpy as np

from ldp_envs.checks import check_choice, check_flag, check_number
from ldp_envs.core.problem import Problem
from ldp_envs.problems.arms import Arms
from ldp_envs.problems.hard_arms import HardArms, ShuffledArms
from ldp_envs.problems.laws import ClippedGaussianArms, GaussianArms, ParetoArms, Sigma
from ldp_envs.problems.rivals import Rivals

_BOUNDED = "bernoulli", "beta"
_GAUSSIAN = {"gaussian": GaussianArms, "clipped-gaussian": ClippedGaussianArms}


def bandit(
    *,
    means: Sequence[float] | None = None,
    n_arms: int | None = None,
    instance_seed: int | None = None,
    rewards: str = "bernoulli",
    sigma: Sigma | None = None,
    tail_index: float | None = None,
    shuffle: bool = False,
    rival: float | None = None,
    gap: float | None = None,
    drift: float = 0.0,
    switch_every: int | None = None,
    horizon: int = 1000,
) -> Problem:
    """K arms with private rewards; the observation sums up the releases so far.

    Args:
        means: Each arm's true mean. By default they are drawn uniformly from [0, 1].
        n_arms: How many means to draw; 10 by default.
        instance_seed: Fixes the drawn means. With None, every reset draws new ones.
        rewards: Their distribution: "bernoulli", "beta", "gaussian", "clipped-gaussian", "pareto".
        sigma: The standard deviation of Gaussian rewards, 0.1 by default. With fixed `means`,
            each arm may have its own.
        tail_index: The exponent α of Pareto rewards, from 1.01; 1.95 by default.
        shuffle: Deal the means to the arms in a new order at every reset.
        rival: Make one arm trail the best by 1 to 4 times this, and the rest hopeless.
        gap: Give one random arm the mean ½ + gap/2, and the others ½ − gap/2.
        drift: The standard deviation of a random step that every mean takes after each pull.
        switch_every: Deal the means in a new order each time this many steps have passed.
        horizon: The steps in an episode.
    """
    check_choice("rewards", rewards, (*_BOUNDED, *_GAUSSIAN, "pareto"))
    coin = rewards if rewards in _BOUNDED else "bernoulli"  # other laws take only the means
    arms = means, n_arms, instance_seed, coin, horizon
    shuffle = check_flag("shuffle", shuffle)
    if np.iterable(sigma) and (means is None or shuffle or switch_every is not None):
        raise ValueError("a sigma for each arm needs means, without shuffle or switch_every")
    easy = gap is None and switch_every is None and check_number("drift", drift, 0, 1) == 0
    if rival is None and easy:
        dealer = ShuffledArms(*arms) if shuffle else Arms(*arms)
    elif rival is None:
        dealer = HardArms(*arms, gap, drift, switch_every, shuffle)
    elif easy and means is None and not shuffle:
        dealer = Rivals(n_arms, instance_seed, coin, horizon, rival)
    else:
        raise ValueError(
            "rival draws the means, so it takes no means, shuffle, gap, drift or switch_every"
        )

    if sigma is not None and rewards not in _GAUSSIAN:
        raise ValueError(f'sigma needs rewards="gaussian" or "clipped-gaussian", not {rewards!r}')
    if tail_index is not None and rewards != "pareto":
        raise ValueError(f'tail_index needs rewards="pareto", not {rewards!r}')
    if rewards in _GAUSSIAN:
        return _GAUSSIAN[rewards](dealer, 0.1 if sigma is None else sigma)
    if rewards == "pareto":
        return ParetoArms(dealer, 1.95 if tail_index is None else tail_index)
    return dealer
