"""`PrivateColdStart-v0`."""

from collections.abc import Sequence

from ldp_envs.envs.assembly import Noise, Privacy
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.topics import Topics


class PrivateColdStart(PrivateEnv):
    """A new user is shown several topics a step, and each click is private.

    An action is a score for each topic, and the best are shown. `epsilon`, `delta` and `mechanism`
    protect one click. They, `horizon` and `render_mode` are as in `PrivateBandit-v0`.

    Args:
        n_topics: How many topics there are; 20 by default.
        n_shown: How many are shown at each step.
        means: The user's chance of clicking on each topic. By default they are drawn.
        instance_seed: Fixes the drawn chances. With None, every reset brings a new user.
    """

    def __init__(
        self,
        *,
        n_topics: int | None = None,
        n_shown: int = 3,
        means: Sequence[float] | None = None,
        instance_seed: int | None = None,
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Noise = "rr",
        horizon: int = 200,
        render_mode: str | None = None,
    ) -> None:
        problem = Topics(means, n_topics, n_shown, instance_seed, horizon)
        super().__init__(ProblemEnv(problem), Privacy(epsilon, delta, mechanism), render_mode)
