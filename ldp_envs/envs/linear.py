"""`PrivateLinearBandit-v0`."""

import math

from ldp_envs.checks import check_number
from ldp_envs.envs.assembly import Noise, Privacy
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.problems.alike import AlikeUsers
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.linear import LinearArms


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
        mechanism: Noise = "rr",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        linear = n_arms, dim, features, shared, instance_seed, horizon
        diversity = check_number("diversity", diversity, 0, 1)
        problem = LinearArms(*linear) if diversity == 1 else AlikeUsers(*linear, diversity)
        privacy = Privacy(epsilon, delta, mechanism, context_epsilon=context_epsilon)
        super().__init__(ProblemEnv(problem), privacy, render_mode)
