"""`PrivateSurvey-v0`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ldp_envs.envs.base import PrivateEnv
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.categories import check_weights
from ldp_envs.mechanisms.names import resolve_category_mechanism
from ldp_envs.problems.survey import Survey
from ldp_envs.wrappers.report import PrivatizeReport

_ONE_REPORT = "Both come from one report of the user's category, which costs ε once."


class PrivateSurvey(PrivateEnv):
    """Users privately report a favourite category; pick the largest weight times share."""

    def __init__(
        self,
        *,
        weights: Sequence[float] = (4, 3, 2, 1),
        shares: Sequence[float] = (0.1, 0.25, 0.3, 0.35),
        epsilon: float | None = None,
        delta: float | None = None,
        mechanism: Any = "krr",
        horizon: int = 1000,
        render_mode: str | None = None,
    ) -> None:
        problem = Survey(check_weights(weights), shares, horizon)
        chosen = resolve_category_mechanism(mechanism, epsilon, delta, problem.weights)
        released = PrivatizeReport(problem, chosen)
        super().__init__(released, MeanReport(released), render_mode, caveats=(_ONE_REPORT,))


@compilable
class MeanReport:
    """Replaces the observation with its mean so far: each weight times the estimated share."""

    env: PrivatizeReport
    sums: np.ndarray
    steps: np.ndarray

    def __init__(self, env: PrivatizeReport) -> None:
        self.env, self.observation_space = env, env.observation_space
        self.sums, self.steps = np.zeros(len(env.weights)), np.zeros(1)

    def reseed(self, seed: int | None) -> None:
        self.env.reseed(seed)

    def start(self, obs: np.ndarray) -> None:
        self.env.start(obs)
        self.sums.fill(0.0)
        self.steps[0] = 0.0

    def advance(self, action: int, obs: np.ndarray) -> float:
        reward = self.env.advance(action, obs)
        self.steps[0] += 1
        for j in range(len(self.sums)):
            self.sums[j] += float(obs[j])
            obs[j] = self.sums[j] / self.steps[0]
        return reward
