"""What the top-N agents share: showing several topics a step, and counting the clicks on each."""

import math
from typing import ClassVar

import numpy as np

from ldp_agents.parts._arms import AveragingAgent
from ldp_agents.parts._vectors import argmax, check_finite


class TopNAgent(AveragingAgent):
    """Treats each topic as an arm, and each topic shown as one pull.

    An action is 1 for the topics to show and 0 for the rest, so `update` can read it back.
    """

    plays: ClassVar[tuple[str, ...]] = ("slate",)

    def update(  # type: ignore[override]
        self, obs: np.ndarray, action: np.ndarray, reward: float, next_obs: np.ndarray
    ) -> None:
        clicks = next_obs[len(next_obs) - self.n_arms :]
        check_finite(clicks)
        for topic in range(self.n_arms):
            if action[topic] > 0:
                self.arms.observe(topic, float(clicks[topic]))


def top_n(scores: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """The action that shows the n best scores. It breaks ties at random, and spoils `scores`."""
    action = np.zeros(len(scores), np.float32)
    for _ in range(n):
        topic = argmax(scores, rng)
        action[topic], scores[topic] = 1.0, -math.inf
    return action
