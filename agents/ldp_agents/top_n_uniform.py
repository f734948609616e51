"""Top-N uniform play. `Uniform(env)` builds this agent when the environment shows slates."""

import numpy as np

from ldp_agents import Uniform
from ldp_agents.parts import TopNAgent, top_n
from ldp_envs import compiled


@compiled
class TopNUniform(TopNAgent, Uniform):  # type: ignore[misc]
    """Shows random topics.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateColdStart-v0", n_topics=6, n_shown=2, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, TopNUniform, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret
    119
    """

    plays = ("slate",)  # type: ignore[assignment]

    def act(self, obs: np.ndarray) -> np.ndarray:  # type: ignore[override]
        self.scores.fill(0.0)  # all tie, and ties are broken at random
        return top_n(self.scores, self.n_shown, self.rng)
