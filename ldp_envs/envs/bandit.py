"""`PrivateBandit-v0`."""

from collections.abc import Sequence
from typing import Any

from ldp_envs._checks import check_choice
from ldp_envs.envs.base import PrivateEnv, with_private_rewards
from ldp_envs.envs.history import History
from ldp_envs.problems.arms import Arms


class PrivateBandit(PrivateEnv):
    """K arms with private rewards; the observation sums up the releases so far."""

    def __init__(
        self,
        *,
        means: Sequence[float] | None = None,
        n_arms: int | None = None,
        instance_seed: int | None = None,
        rewards: str = "bernoulli",
        trust: str = "local",
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Any = "rr",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        check_choice("trust", trust, ("local",))
        problem = Arms(means, n_arms, instance_seed, rewards, horizon)
        released = with_private_rewards(problem, mechanism, epsilon, delta)
        super().__init__(released, History(released), render_mode)
