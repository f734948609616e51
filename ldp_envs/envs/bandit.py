"""`PrivateBandit-v0`."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym

from ldp_envs.checks import check_choice, check_delta
from ldp_envs.envs.base import PrivateEnv, with_private_rewards
from ldp_envs.envs.history import BatchHistory, History
from ldp_envs.problems.arms import Arms
from ldp_envs.problems.hard_arms import make_arms
from ldp_envs.wrappers import CentralRelease, SecureRelease, ShuffleRelease

# Each trust model with its mechanism. Only local trust offers a choice of others.
TRUST_MODELS = {"local": "rr", "central": "laplace", "shuffle": "rr", "secure": "discrete-laplace"}


class PrivateBandit(PrivateEnv):
    """K arms with private rewards; the observation sums up the releases so far.

    Under `trust="local"` each step releases one noisy reward. "central", "shuffle" and "secure"
    release sums of batches (`ldp_envs.wrappers`); `carrier` and `servers` are for "secure".
    """

    def __init__(
        self,
        *,
        means: Sequence[float] | None = None,
        n_arms: int | None = None,
        instance_seed: int | None = None,
        rewards: str = "bernoulli",
        gap: float | None = None,
        drift: float = 0.0,
        switch_every: int | None = None,
        trust: str = "local",
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Any = None,
        carrier: str | None = None,
        servers: int | None = None,
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        usual = TRUST_MODELS[check_choice("trust", trust, TRUST_MODELS)]
        mechanism = usual if mechanism is None else mechanism
        given = {"carrier": carrier, "servers": servers}
        secure = {name: value for name, value in given.items() if value is not None}
        if secure and trust != "secure":
            raise ValueError(f'only trust="secure" takes {" and ".join(secure)}, not {trust!r}')
        arms = means, n_arms, instance_seed, rewards, horizon
        problem = make_arms(*arms, gap=gap, drift=drift, switch_every=switch_every)
        if trust == "local":
            released = with_private_rewards(problem, mechanism, epsilon, delta)
            super().__init__(released, History(released), render_mode)
            return
        if not isinstance(mechanism, str) or mechanism.lower().replace("_", "-") != usual:
            raise ValueError(
                f"mechanism={mechanism!r} contradicts trust={trust!r}, which calibrates its own "
                f'{usual!r} noise; leave mechanism out, or use trust="local"'
            )
        released = _in_batches(problem, trust, 1.0 if epsilon is None else epsilon, delta, secure)
        super().__init__(released, BatchHistory(released), render_mode)


def _in_batches(
    problem: Arms, trust: str, epsilon: float, delta: float | None, secure: dict[str, Any]
) -> gym.Env:
    if trust == "shuffle":
        return ShuffleRelease(problem, epsilon, delta)
    if delta:  # not needed, but allowed, so that one δ serves a sweep over trust models
        check_delta(delta, trust)
    if trust == "central":
        return CentralRelease(problem, epsilon)
    return SecureRelease(problem, epsilon, **secure)
