"""`PrivateLinearBandit-v0`."""

import math
from typing import Any

from ldp_envs.envs.base import PrivateEnv, with_private_contexts, with_private_rewards
from ldp_envs.problems.alike import make_linear


class PrivateLinearBandit(PrivateEnv):
    """Click chances linear in a context, with private rewards and optionally private contexts."""

    def __init__(
        self,
        *,
        n_arms: int = 5,
        dim: int = 5,
        features: str = "user",
        shared: bool = False,
        instance_seed: int | None = 0,
        diversity: float = 1.0,
        context_epsilon: float = math.inf,
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Any = "rr",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        linear = n_arms, dim, features, shared, instance_seed, horizon
        problem = make_linear(*linear, diversity=diversity)
        released = with_private_rewards(problem, mechanism, epsilon, delta)
        super().__init__(with_private_contexts(released, context_epsilon), None, render_mode)
