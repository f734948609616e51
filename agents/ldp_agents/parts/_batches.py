"""What the agents for batched releases share."""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts._agent import Agent
from ldp_envs.wrappers import Schedule


class BatchAgent(Agent):
    """Follows the public schedule, and reads each release on a scale where means lie in [0, 1].

    It sees released sums only, so it is private whatever it does with them. The papers assume
    Laplace noise of scale 1/ε, whose deviation is √2/ε. So `laplace_epsilon` is √2 over the largest
    deviation of any batch: ε itself under central trust, and several times less under shuffling,
    where an agent that took ε at its word would sometimes lock on to a bad arm.

    For each arm, `released` counts the pulls in released batches and `means` is their noisy mean,
    clipped to [0, 1]. `last_size` and `last_mean`, not clipped, are of the last batch alone.
    `t` is the coming step, and `unfinished` the arm whose batch is open, or −1.
    """

    plays = ("batch",)
    reads_batches = True

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        super().__init__(env, seed=seed)
        assert self.feedback.batches is not None
        self.low, self.span, _ = self.feedback.unit_scale()
        deviation = max(self.feedback.batches.deviations) / self.span
        self.laplace_epsilon = math.sqrt(2) / deviation if deviation else math.inf
        self.schedule = Schedule(self.n_arms)
        self.t = 1  # the number of the coming step
        self.unfinished = -1  # the arm just played if its batch is still open, else −1
        self.released, self.sums, self.means = np.zeros((3, self.n_arms))
        self.last_size, self.last_mean = np.zeros((2, self.n_arms))

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.check_step(action, reward)
        self.t += 1
        size = self.schedule.count_pull(action)
        self.unfinished = -1 if size else int(action)
        if size:
            total = (reward - size * self.low) / self.span
            self.released[action] += size
            self.sums[action] += total
            self.means[action] = min(max(self.sums[action] / self.released[action], 0.0), 1.0)
            self.last_size[action], self.last_mean[action] = size, total / size

    def columns(self) -> dict[str, np.ndarray]:
        means = np.where(self.released > 0, self.low + self.span * self.means, math.nan)
        return {"released": self.released, "waiting": self.schedule.waiting, "mean": means}
