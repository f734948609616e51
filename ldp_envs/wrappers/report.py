"""Local privacy for a survey, where one report gives both the reward and the observation."""

import math
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs._vectors import copy_into
from ldp_envs.accounting import Release
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.categories import CategoryMechanism
from ldp_envs.problems.base import box
from ldp_envs.problems.survey import Survey
from ldp_envs.wrappers.base import PrivacyWrapper


@compilable
class PrivatizeReport(PrivacyWrapper):
    """Observes the weights times one report's estimate of the user's one-hot vector.

    The reward is that observation's entry for the chosen category. Privacy: the raw reward is
    dropped, so all that leaves is a function of one report, and costs its ε once.
    """

    protects = "reward and observation"
    mechanism: CategoryMechanism
    weights: np.ndarray
    favourite: np.ndarray
    estimate: np.ndarray

    def __init__(self, env: Survey, mechanism: CategoryMechanism) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, mechanism=mechanism)
        super().__init__(env)
        self.mechanism, self.weights = mechanism, env.weights
        self.favourite, self.estimate = np.zeros(1, np.float32), np.zeros(len(self.weights))
        low = float((self.weights * mechanism.lowest).min())
        high = float((self.weights * mechanism.highest).max())
        self.observation_space = box(min(low, 0.0), high, len(self.weights))
        self.feedback = replace(
            self.feedback,
            release_range=(low, high),
            noise_variance=float((self.weights**2 * mechanism.noise_variances()).max()),
            epsilon=mechanism.epsilon,
            trust="local" if mechanism.epsilon < math.inf else "none",
        )

    def _costs(self) -> tuple[Release, ...]:
        return (self.mechanism.cost(self.protects),)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        favourite, _, terminated, truncated, _ = self.env.step(action)
        obs = np.zeros(len(self.weights), np.float32)
        self.report_on(int(favourite[0]), obs)
        return obs, float(self.estimate[action]), terminated, truncated, {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed, options=options)
        return np.zeros(len(self.weights), np.float32), {}

    def start(self, obs: np.ndarray) -> None:
        self.env.start(self.favourite)
        obs.fill(0.0)

    def advance(self, action: int, obs: np.ndarray) -> float:
        self.env.advance(action, self.favourite)
        self.report_on(int(self.favourite[0]), obs)
        return self.estimate[action]

    def report_on(self, category: int, obs: np.ndarray) -> None:
        self.mechanism.release_indicator(category, self.estimate, self.rng)
        for j in range(len(self.weights)):
            self.estimate[j] *= self.weights[j]
        copy_into(obs, self.estimate)
