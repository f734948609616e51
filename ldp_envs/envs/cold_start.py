"""`PrivateColdStart-v0`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ldp_envs.envs.base import PrivateEnv
from ldp_envs.envs.history import History
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.names import resolve_number_mechanism
from ldp_envs.problems.base import box
from ldp_envs.problems.topics import Topics
from ldp_envs.wrappers.clicks import PrivatizeClicks

_TOTAL = "Only the total limits what is learned of the user's tastes."


class PrivateColdStart(PrivateEnv):
    """A new user is shown several topics a step, and each click is private."""

    def __init__(
        self,
        *,
        n_topics: int | None = None,
        n_shown: int = 3,
        means: Sequence[float] | None = None,
        instance_seed: int | None = None,
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Any = "rr",
        horizon: int = 200,
        render_mode: str | None = None,
    ) -> None:
        problem = Topics(means, n_topics, n_shown, instance_seed, horizon)
        chosen = resolve_number_mechanism(mechanism, epsilon, delta)
        released = problem if chosen is None else PrivatizeClicks(problem, chosen)
        clicks = problem.feedback.n_shown * problem.horizon
        super().__init__(
            released,
            ClickHistory(released, problem.leaders),
            render_mode,
            unit="click",
            units_per_user=clicks,
            caveats=(_TOTAL,) if clicks > 1 else (),
        )


@compilable
class ClickHistory(History):
    """The history summary of each topic's released clicks, then the last step's, topic by topic.

    `slate` is the array in which the problem lists the topics that the action chose.
    """

    slate: np.ndarray

    def __init__(self, env: Any, slate: np.ndarray) -> None:
        super().__init__(env)
        self.slate = slate
        parts = self.observation_space, env.observation_space
        low, high = np.concatenate([p.low for p in parts]), np.concatenate([p.high for p in parts])
        self.observation_space = box(low, high, len(low))

    def advance(self, action: Any, obs: np.ndarray) -> float:
        n_topics = len(self.counts)
        clicks = obs[2 * n_topics + 1 :]
        reward: float = self.env.advance(action, clicks)
        for topic in self.slate:
            self.record(topic, 1.0, float(clicks[topic]), obs)
        self.steps[0] += 1
        obs[2 * n_topics] = self.steps[0] / self.length
        return reward
