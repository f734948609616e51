"""Top-N uniform play. `Uniform(env)` builds this agent when the environment shows slates."""

from typing import Any

import numpy as np

from ldp_agents._slates import TopNAgent, top_n
from ldp_agents.uniform import Uniform
from ldp_envs.jit import compilable


@compilable
class TopNUniform(TopNAgent, Uniform):
    """Shows random topics."""

    plays = ("slate",)  # type: ignore[assignment]
    stands_in_for = Uniform

    def act(self, obs: np.ndarray) -> Any:
        self.scores.fill(0.0)  # all tie, and ties are broken at random
        return top_n(self.scores, self.n_shown, self.rng)
