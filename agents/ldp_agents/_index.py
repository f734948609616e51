"""Playing the arm with the highest index."""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._arms import AveragingAgent
from ldp_agents._base import argmax

_LOOKAHEAD = 32


class IndexAgent(AveragingAgent):
    """Plays the arm with the highest `index`, which must not fall as time passes.

    One shortcut, which never changes the choice: while one arm leads, the others learn nothing, so
    their indices a few steps from now bound their indices until then. A leader above that bound
    needs no comparison with each.
    """

    leader: np.ndarray
    since: np.ndarray  # ln t when all arms were last compared
    rival: np.ndarray  # no other arm's index passes this ...
    until: np.ndarray  # ... up to this step

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        super().__init__(env, seed=seed)
        self.leader, self.since = np.zeros(1, np.int64), np.zeros(1)
        self.rival, self.until = np.zeros(1), np.zeros(1)

    def index(self, arm: int, log_t: float) -> float:
        """How good the arm could plausibly be at step t, given ln t."""
        raise NotImplementedError

    def act(self, obs: np.ndarray) -> int:
        t, leader = self.arms.time(), int(self.leader[0])
        if t <= self.until[0] and self.index(leader, self.since[0]) > self.rival[0]:
            return leader

        log_t = math.log(t)
        for arm in range(self.n_arms):
            self.scores[arm] = self.index(arm, log_t)
        leader = argmax(self.scores, self.rng)

        log_until, rival = log_t + _LOOKAHEAD / t, -math.inf  # at least ln(t + lookahead)
        for arm in range(self.n_arms):
            if arm != leader:
                rival = max(rival, self.index(arm, log_until))
        self.leader[0], self.since[0] = leader, log_t
        self.rival[0], self.until[0] = rival, t + _LOOKAHEAD
        return leader

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.arms.observe(action, reward)
        if action != self.leader[0]:
            self.until[0] = 0

    def _columns(self) -> dict[str, np.ndarray]:
        log_t = math.log(self.arms.time())
        indices = np.array([self.index(arm, log_t) for arm in range(self.n_arms)])
        return super()._columns() | {"index": self.arms.low + self.arms.span * indices}
