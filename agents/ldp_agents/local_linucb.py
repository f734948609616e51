"""LinUCB under local differential privacy (after Zheng et al., NeurIPS 2020).

The device picks the arm from the server's public model. It then reports the statistics (xxᵀ, yx)
of every arm's model, zeros for those not chosen, with N(0, σ²) on each entry: σ = √4.5·κ(ε, δ),
where κ is the analytic Gaussian scale. The server sums the reports. After t of them, with the
ridge λ = 1 + 2σ√(td), devices play the largest

    θ·x + α·√λ·√(xᵀV⁻¹x).

Privacy: a report is one Gaussian mechanism of sensitivity √4.5, and nothing else leaves the device.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import NoisyModel, PrivateContextAgent, StatisticsDevice, local_calibration
from ldp_envs import compiled
from ldp_envs.checks import check_number


@compiled
class LocalLinUCB(PrivateContextAgent):
    """LinUCB whose devices send only noisy regression statistics; needs `delta`.

    `alpha` scales the confidence bonus, and 0 is greedy. `published=True` takes the paper's noise,
    ridge and confidence width.

    >>> import functools, gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateLinearBandit-v0", dim=2, epsilon=float("inf"))
    >>> agent = functools.partial(LocalLinUCB, epsilon=10.0, delta=1e-5)
    >>> result = ldp_envs.evaluate(env, agent, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 401
    131
    """

    name = "local-linucb"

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
        super().__init__(env, seed=seed, epsilon=epsilon)
        sigma, growth, width, cost = local_calibration(self, delta, published)
        alpha = check_number("alpha", alpha, 0) * width
        self.device = StatisticsDevice(self, sigma)
        self.server = StatisticsServer(self.n_models, self.dim, self.device.size, growth, alpha)
        self.report = np.zeros(self.device.size)
        self.guarantee = self.guarantee_of(cost, "local")

    def act(self, obs: np.ndarray) -> int:
        return self.device.pick_arm(self.server.estimate, obs)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.device.write_report(self.server.estimate, obs, action, reward, self.report)
        self.server.take_report(self.report)


@compiled
class StatisticsServer:
    """The half that sees only reports, and publishes `estimate`."""

    def __init__(self, n_models: int, dim: int, size: int, growth: float, alpha: float) -> None:
        self.estimate, self.sums = NoisyModel(n_models, dim, alpha), np.zeros(size)
        self.t, self.growth, self.alpha = 0, growth, alpha

    def take_report(self, report: np.ndarray) -> None:
        self.t += 1
        for i in range(len(self.sums)):
            self.sums[i] += report[i]
        ridge = 1 + self.growth * math.sqrt(self.t)
        self.estimate.refit(self.sums, ridge, self.alpha * math.sqrt(ridge))
