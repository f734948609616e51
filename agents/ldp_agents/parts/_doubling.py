"""Doubling and forgetting, which the AdaP and AdaC agents share (Azize and Basu 2022)."""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts._curator import CuratorAgent
from ldp_agents.parts._vectors import argmax


class DoublingAgent(CuratorAgent):
    """Releases an arm's batch each time that its pulls double, so batches hold 1, 1, 2, 4, ...

    `means` and `sizes` are of each arm's last released batch alone; a size of 0 says that there is
    none yet. A reward joins one batch, which is released once, and only when it is full. Which
    steps form a batch depends on the actions alone. So the episode is as private as one sum.

    `t` is the coming step, and `unfinished` the arm whose batch is open, or −1.
    """

    beta = 1.0

    def __init__(self, env: gym.Env, *, seed: int | None = None, epsilon: float = 1.0) -> None:
        super().__init__(env, seed=seed, epsilon=epsilon)
        self.t = 1  # the number of the coming step
        self.unfinished = -1  # the arm just played if its batch is still open, else −1
        self.sizes, self.released = np.zeros((2, self.n_arms))  # released: the pulls in all batches
        self._sums = np.zeros(self.n_arms)  # of the open batches, and not private

    def act(self, obs: np.ndarray) -> int:
        """Finish the open batch, or begin one on the arm with the highest `index`."""
        if self.unfinished >= 0:
            return self.unfinished
        level = self.beta * math.log(self.t)
        for arm in range(self.n_arms):
            size = self.sizes[arm]
            self.scores[arm] = self.index(self.means[arm], size, level) if size else math.inf
        return argmax(self.scores, self.rng)

    def index(self, mean: float, size: float, level: float) -> float:
        """How good an arm could be, from its last batch. The level is `beta`·ln t."""
        raise NotImplementedError

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.check_arm(action)
        self._sums[action] += self.clipped(reward)
        self.pulls[action] += 1
        self.t += 1
        self.unfinished = int(action)
        if self.pulls[action] >= 2 * self.released[action]:
            self.sizes[action] = self.pulls[action] - self.released[action]
            self.means[action] = self.release(self._sums[action]) / self.sizes[action]
            self.released[action], self._sums[action] = self.pulls[action], 0.0
            self.unfinished = -1
