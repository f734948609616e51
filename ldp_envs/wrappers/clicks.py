"""Local privacy for each click on a slate of topics."""

from typing import Any

import numpy as np

from ldp_envs.jit import compilable
from ldp_envs.problems.base import box
from ldp_envs.problems.topics import Topics
from ldp_envs.wrappers.reward import PrivatizeReward


@compilable
class PrivatizeClicks(PrivatizeReward):
    """Releases each shown topic's click once. The observation lists them and the reward sums them.

    Privacy: a click enters one call of the mechanism and nothing else. The raw observation and
    the raw reward are dropped, and which topics are released depends on the action alone.
    """

    raw: np.ndarray
    least: float
    most: float

    def __init__(self, env: Topics, mechanism: Any) -> None:
        super().__init__(env, mechanism)
        self.raw = np.zeros(len(env.means), np.float32)
        self.least, self.most = self.mechanism.likely_range()
        self.observation_space = box(min(self.least, 0), max(self.most, 0), len(self.raw))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        clicks, _, terminated, truncated, _ = self.env.step(action)
        obs = np.zeros_like(clicks)
        return obs, self.release_clicks(clicks, obs), terminated, truncated, {}

    def advance(self, action: Any, obs: np.ndarray) -> float:
        self.env.advance(action, self.raw)
        return self.release_clicks(self.raw, obs)

    def release_clicks(self, clicks: np.ndarray, obs: np.ndarray) -> float:
        obs.fill(0.0)
        total = 0.0
        for topic in self.env.leaders:
            released = self.mechanism.release(float(clicks[topic]), self.rng)
            obs[topic] = min(max(released, self.least), self.most)
            total += float(obs[topic])
        return total
