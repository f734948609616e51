"""Summaries of past releases, so that a policy without memory can learn to explore."""

import math

import gymnasium as gym
import numpy as np

from ldp_envs.core.feedback import Batches
from ldp_envs.jit import compiled
from ldp_envs.problems.base import box
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.wrappers.base import PrivacyWrapper
from ldp_envs.wrappers.report import PrivatizeReport
from ldp_envs.wrappers.schedule import Schedule

Released = ProblemEnv | PrivacyWrapper  # a problem inside its privacy wrappers, if it has any

_PRIOR_PULLS = 8.0  # how far a mean of few bits is shrunk towards the middle


@compiled
class History:
    """Replaces the observation with 2K + 1 numbers, computed from released rewards alone.

    For an arm with n released rewards that sum to S once scaled to [0, 1]: first each arm's
    1/√(n + 1), then each arm's clip(2(2S − n)/(n + 8), −1, 1), and last the share of the horizon
    that has passed. Two-valued releases count as bits. For other noise the 8 grows with the
    variance.
    """

    def __init__(self, env: Released) -> None:
        facts = env.feedback
        n_arms = gym.spaces.flatdim(env.action_space)
        self.env = env
        self.blank = np.zeros(gym.spaces.flatdim(env.observation_space), np.float32)
        self.counts, self.sums, self.steps = np.zeros(n_arms), np.zeros(n_arms), 0
        self.low, self.span, noise = facts.unit_scale()
        self.prior = _PRIOR_PULLS * (1 + 4 * noise)
        self.length = facts.horizon or 1
        self.observation_space: gym.Space = box(-1, 1, 2 * n_arms + 1)

    def reseed(self, seed: int | None) -> None:
        self.env.reseed(seed)

    def start(self, obs: np.ndarray) -> None:
        self.env.start(self.blank)
        self.clear_summary(obs)

    def clear_summary(self, obs: np.ndarray) -> None:
        self.counts.fill(0.0)
        self.sums.fill(0.0)
        self.steps = 0
        obs.fill(0.0)
        obs[: len(self.counts)].fill(1.0)

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.env.advance(action, self.blank)
        self.record(action, 1.0, reward, obs)
        self.steps += 1
        obs[2 * len(self.counts)] = self.steps / self.length
        return reward

    def record(self, arm: int, count: float, total: float, obs: np.ndarray) -> None:
        """Take in `count` released rewards of one arm, which sum to `total`."""
        self.counts[arm] += count
        self.sums[arm] += (total - count * self.low) / self.span
        self.show_arm(arm, self.prior, obs)

    def show_arm(self, arm: int, prior: float, obs: np.ndarray) -> None:
        n = self.counts[arm]
        centred = 2 * (2 * self.sums[arm] - n) / (n + prior)
        obs[arm] = 1 / math.sqrt(n + 1)
        obs[len(self.counts) + arm] = min(max(centred, -1.0), 1.0)


@compiled
class BatchHistory(History):
    """The same summary of batched releases, in which a step's 0 is no reward at all.

    An arm's entries change only when one of its batches fills, and n counts the pulls in its
    released batches. The noise in those batches is spread over all n, so it fades as they grow.
    """

    def __init__(self, env: Released, batches: Batches) -> None:
        super().__init__(env)
        self.schedule = Schedule(len(self.counts))
        # Entry b is the variance of the noise in the total of batches 0 to b.
        self.variances = np.cumsum(np.square(batches.deviations)) / self.span**2

    def start(self, obs: np.ndarray) -> None:
        self.env.start(self.blank)
        self.schedule.rewind_batches()
        self.clear_summary(obs)

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.env.advance(action, self.blank)
        batch = self.schedule.batch[action]
        size = self.schedule.count_pull(action)
        if size:
            self.record(action, float(size), reward, obs)
            noise = self.variances[batch] / self.counts[action]
            self.show_arm(action, _PRIOR_PULLS * (1 + 4 * noise), obs)
        self.steps += 1
        obs[2 * len(self.counts)] = self.steps / self.length
        return reward


@compiled
class ClickHistory(History):
    """The history summary of each topic's released clicks, then the last step's, topic by topic.

    `slate` is the array in which the problem lists the topics that the action chose.
    """

    def __init__(self, env: Released, slate: np.ndarray) -> None:
        super().__init__(env)
        self.slate = slate
        both = gym.spaces.Tuple([self.observation_space, env.observation_space])
        self.observation_space = gym.spaces.flatten_space(both)

    def advance(self, action: int | np.ndarray, obs: np.ndarray) -> float:
        n_topics = len(self.counts)
        clicks = obs[2 * n_topics + 1 :]
        reward = self.env.advance(action, clicks)
        for topic in self.slate:
            self.record(topic, 1.0, float(clicks[topic]), obs)
        self.steps += 1
        obs[2 * n_topics] = self.steps / self.length
        return reward


@compiled
class MeanReport:
    """Replaces the observation with its mean so far: each weight times the estimated share."""

    def __init__(self, env: PrivatizeReport) -> None:
        self.env, self.observation_space = env, env.observation_space
        self.sums, self.steps = np.zeros(len(env.weights)), 0

    def reseed(self, seed: int | None) -> None:
        self.env.reseed(seed)

    def start(self, obs: np.ndarray) -> None:
        self.env.start(obs)
        self.sums.fill(0.0)
        self.steps = 0

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.env.advance(action, obs)
        self.steps += 1
        for j in range(len(self.sums)):
            self.sums[j] += float(obs[j])
            obs[j] = self.sums[j] / self.steps
        return reward
