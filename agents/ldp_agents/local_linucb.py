"""LinUCB under local differential privacy (after Zheng et al., NeurIPS 2020).

The device picks the arm from the server's public model. It then reports the statistics (xxᵀ, yx)
of every arm's model, zeros for those not chosen, with N(0, σ²) on each entry: σ = √4.5·κ(ε, δ),
where κ is the analytic Gaussian scale. The server sums the reports. After t of them, with the
ridge λ = 1 + 2σ√(td), devices play the largest

    θ·x + α·√λ·√(xᵀV⁻¹x).

Privacy: a report is one Gaussian mechanism of sensitivity √4.5 (see `_statistics`), and nothing
else leaves the device.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._device import CHANNEL, PrivateContextAgent, UserData
from ldp_agents._statistics import (
    SENSITIVITY,
    NoisyModel,
    needed_delta,
    optimistic_arm,
    statistics_size,
    write_statistics,
)
from ldp_envs.accounting import Release, gaussian_sigma
from ldp_envs.checks import check_flag, check_number
from ldp_envs.jit import compilable


@compilable
class StatisticsDevice:
    """The half that sees the context, the arm and the reward."""

    user: UserData
    sigma: float
    scores: np.ndarray
    rng: np.random.Generator

    def __init__(self, user: UserData, sigma: float, rng: np.random.Generator) -> None:
        self.user, self.sigma, self.rng = user, sigma, rng
        self.scores = np.zeros(user.n_arms)

    def pick_arm(self, model: NoisyModel, obs: np.ndarray) -> int:
        return optimistic_arm(self.user, obs, model, self.scores, self.rng)

    def write_report(
        self, model: NoisyModel, obs: np.ndarray, action: int, reward: float, out: np.ndarray
    ) -> None:
        write_statistics(self.user, obs, action, reward, out)
        for i in range(len(out)):
            out[i] += self.sigma * self.rng.standard_normal()


@compilable
class StatisticsServer:
    """The half that sees only reports, and publishes `estimate`."""

    estimate: NoisyModel
    sums: np.ndarray
    n_reports: np.ndarray
    growth: float  # the ridge is 1 + growth·√t
    alpha: float

    def __init__(self, n_models: int, dim: int, size: int, growth: float, alpha: float) -> None:
        self.estimate = NoisyModel(n_models, dim, alpha)
        self.sums, self.n_reports = np.zeros(size), np.zeros(1)
        self.growth, self.alpha = growth, alpha

    def take_report(self, report: np.ndarray) -> None:
        self.n_reports[0] += 1
        for i in range(len(self.sums)):
            self.sums[i] += report[i]
        ridge = 1 + self.growth * math.sqrt(self.n_reports[0])
        self.estimate.refit(self.sums, ridge, self.alpha * math.sqrt(ridge))


@compilable
class LocalLinUCB(PrivateContextAgent):
    """LinUCB whose devices send only noisy regression statistics; needs `delta`.

    `alpha=0` is greedy. `published=True` takes the paper's noise, ridge and confidence width.
    """

    name = "local-linucb"
    device: StatisticsDevice
    server: StatisticsServer
    report: np.ndarray

    def __init__(
        self,
        env: gym.Env,
        *,
        seed: int | None = None,
        epsilon: float = 1.0,
        delta: float | None = None,
        alpha: float = 1.0,
        published: bool = False,
    ) -> None:
        super().__init__(env, seed, epsilon)
        delta = needed_delta(self.epsilon, delta, "LocalLinUCB")
        alpha = check_number("alpha", alpha, 0)
        user = UserData(self.n_arms, self.feedback)
        n_models, dim = user.features.n_models, user.features.dim
        size = statistics_size(user.features)

        sigma = SENSITIVITY * gaussian_sigma(self.epsilon, delta) if delta else 0.0
        growth = 2 * sigma * math.sqrt(dim)
        if check_flag("published", published) and sigma:
            sigma = max(sigma, 6 * math.sqrt(2 * math.log(2.5 / delta)) / self.epsilon)
            growth, width = _published_bounds(sigma, dim, self.feedback.horizon or 0)
            alpha *= width

        self.device = StatisticsDevice(user, sigma, self.rng)
        self.server = StatisticsServer(n_models, dim, size, growth, alpha)
        self.report = np.zeros(size)
        mu = SENSITIVITY / sigma if sigma else math.inf
        cost = Release(CHANNEL, self.epsilon, delta, self._uses, "gaussian", mu)
        self.guarantee = self._state("local", cost)

    def act(self, obs: np.ndarray) -> int:
        return self.device.pick_arm(self.server.estimate, obs)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.device.write_report(self.server.estimate, obs, action, reward, self.report)
        self.server.take_report(self.report)


def _published_bounds(sigma: float, dim: int, horizon: int) -> tuple[float, float]:
    """The ridge 2Υ over √t, and the leading term of the width, √(3Υ)·d·ln T, over √(2Υ).

    Υ bounds the norm of the matrix noise, but for a probability of 1/T. These could not be
    checked against the paper.
    """
    bound = sigma * (4 * math.sqrt(dim) + 2 * math.log(2 * horizon**2))
    return 2 * bound, math.sqrt(1.5) * dim * math.log(horizon)
