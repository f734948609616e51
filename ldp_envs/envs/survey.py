"""`PrivateSurvey-v0`."""

from collections.abc import Sequence

from ldp_envs.envs.assembly import Noise, Privacy
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.mechanisms.categories import check_weights
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.survey import Survey


class PrivateSurvey(PrivateEnv):
    """Users privately report a favourite category; pick the largest weight times share.

    `epsilon`, `horizon` and `render_mode` are as in `PrivateBandit-v0`.

    Args:
        weights: What each category is worth. They are positive and public.
        shares: The true share of users who favour each category.
        delta: Unused, since the mechanisms for categories have δ = 0.
        mechanism: A mechanism for categories, as a name or an object.
    """

    def __init__(
        self,
        *,
        weights: Sequence[float] = (4, 3, 2, 1),
        shares: Sequence[float] = (0.1, 0.25, 0.3, 0.35),
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = "krr",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        problem = Survey(check_weights(weights), shares, horizon)
        super().__init__(ProblemEnv(problem), Privacy(epsilon, delta, mechanism), render_mode)
