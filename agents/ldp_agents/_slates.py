"""What the top-N agents share: showing several topics a step, and counting the clicks on each."""

import math
from typing import Any, ClassVar

import numpy as np

from ldp_agents._arms import AveragingAgent
from ldp_agents._base import argmax
from ldp_envs.jit import helper


class TopNAgent(AveragingAgent):
    """Treats each topic as an arm, and each topic shown as one pull.

    An action is 1 for the topics to show and 0 for the rest, so `update` can read it back.
    """

    plays: ClassVar[tuple[str, ...]] = ("slate",)
    reads_observation = True
    allocates = True
    n_shown: int

    def __init__(self, env: Any, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.n_shown = self.feedback.n_shown

    def update(self, obs: np.ndarray, action: Any, reward: float, next_obs: np.ndarray) -> None:
        clicks = next_obs[len(next_obs) - self.n_arms :]
        for topic in range(self.n_arms):
            if action[topic] > 0:
                self.arms.observe(topic, float(clicks[topic]))


@helper
def top_n(scores: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """The action that shows the n best scores. It breaks ties at random, and spoils `scores`."""
    action = np.zeros(len(scores), np.float32)
    for _ in range(n):
        topic = argmax(scores, rng)
        action[topic], scores[topic] = 1.0, -math.inf
    return action
