"""The running statistics of each arm."""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts._agent import Agent
from ldp_agents.parts._vectors import check_finite
from ldp_envs import Feedback, compiled


@compiled
class ArmStatistics:
    """Pulls and mean reward of each arm, on a scale where true means lie in [0, 1].

    A two-valued release, as from randomised response, is read as the bit that it stands for.
    Bits rank the arms as the true rewards do, so they need no further care. Any other noise adds
    `noise` to a reward's variance. Means are never clipped, since that would make ties.
    """

    def __init__(self, n_arms: int, feedback: Feedback) -> None:
        self.pulls, self.sums = np.zeros(n_arms), np.zeros(n_arms)
        self.means, self.errors = np.zeros(n_arms), np.zeros(n_arms)  # an error is 1/√pulls
        self.t = 1  # the number of the coming step
        self.low, self.span, self.noise = feedback.unit_scale()

    def rescale(self, reward: float) -> float:
        return (reward - self.low) / self.span

    def observe(self, arm: int, reward: float) -> None:
        self.t += 1
        self.pulls[arm] += 1
        self.sums[arm] += self.rescale(reward)
        self.means[arm] = self.sums[arm] / self.pulls[arm]
        self.errors[arm] = 1 / math.sqrt(self.pulls[arm])

    def observe_slate(self, shown: np.ndarray, next_obs: np.ndarray) -> None:
        """Each topic shown is one pull. The observation ends with the clicks."""
        clicks = next_obs[len(next_obs) - len(self.pulls) :]
        check_finite(clicks)
        for topic in range(len(self.pulls)):
            if shown[topic] > 0:
                self.observe(topic, float(clicks[topic]))


class AveragingAgent(Agent):
    """An agent that learns by averaging each arm's rewards, and differs only in how it acts.

    `arms` holds the coming step `t`, each arm's `pulls`, `sums`, `means` and `errors` (1/√pulls),
    and the variance `noise`. They are on the scale of `arms.rescale(reward)`, from 0 to 1.
    """

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        super().__init__(env, seed=seed)
        self.arms = ArmStatistics(self.n_arms, self.feedback)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.check_step(action, reward)
        self.arms.observe(action, reward)

    def beliefs(self, obs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        errors = self.arms.span * math.sqrt(0.25 + self.arms.noise) * self.arms.errors
        return self.columns()["mean"], np.where(self.arms.pulls > 0, errors, math.nan)

    def columns(self) -> dict[str, np.ndarray]:
        means = self.arms.low + self.arms.span * self.arms.means
        return {"pulls": self.arms.pulls, "mean": np.where(self.arms.pulls > 0, means, math.nan)}


class IndexAgent(AveragingAgent):
    """An agent that gives each arm an `index`, which `print(agent)` shows."""

    def index(self, arm: int, log_t: float) -> float:
        """How good the arm could plausibly be at step t, given ln t."""
        raise NotImplementedError

    def last_scores(self) -> np.ndarray:
        return np.array([self.index(arm, math.log(self.arms.t)) for arm in range(self.n_arms)])

    def columns(self) -> dict[str, np.ndarray]:
        return super().columns() | {"index": self.arms.low + self.arms.span * self.last_scores()}
