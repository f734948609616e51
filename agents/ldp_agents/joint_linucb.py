"""LinUCB under joint differential privacy (after Shariff and Sheffet, NeurIPS 2018).

A curator sees each user's statistics (xxᵀ, yx) and releases their running sum through a tree
counter of m levels. With σ = √4.5·κ(ε, δ), where κ is the analytic Gaussian scale, each block gets
N(0, mσ²) an entry. From the released sums, with the ridge λ = 1 + 2σm√d, play the largest

    θ·x + α·√λ·√(xᵀV⁻¹x).

Privacy: a user enters m blocks, so all the blocks together are one Gaussian mechanism of
sensitivity √(4.5m) and deviation σ√m. Every other user's arm follows from those blocks and that
user's own context.
"""

import gymnasium as gym
import numpy as np

from ldp_agents.parts import NoisyModel, PrivateContextAgent, StatisticsDevice, joint_calibration
from ldp_envs import compiled
from ldp_envs.checks import check_number
from ldp_envs.mechanisms import NoisyTree


@compiled
class JointLinUCB(PrivateContextAgent):
    """LinUCB whose curator releases only noisy regression statistics; needs `delta`.

    `alpha` scales the confidence bonus, and 0 is greedy. `published=True` takes the paper's noise,
    ridge and confidence width.

    >>> import functools, gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateLinearBandit-v0", dim=2, epsilon=float("inf"))
    >>> agent = functools.partial(JointLinUCB, epsilon=10.0, delta=1e-5)
    >>> result = ldp_envs.evaluate(env, agent, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 401
    60
    """

    name = "joint-linucb"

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
        noise, self.ridge, width, cost = joint_calibration(self, delta, published)
        self.width = check_number("alpha", alpha, 0) * width
        self.device = StatisticsDevice(self, sigma=0.0)  # the curator adds the noise
        self.statistics = np.zeros(self.device.size)
        self.tree = NoisyTree(self.device.size, self.feedback.horizon or 0, noise, gaussian=True)
        self.estimate = NoisyModel(self.n_models, self.dim, self.width)
        self.guarantee = self.guarantee_of(cost, "joint")

    def act(self, obs: np.ndarray) -> int:
        return self.device.pick_arm(self.estimate, obs)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.device.write_exact(obs, action, reward, self.statistics)
        self.tree.extend_by(self.statistics, self.rng)
        self.estimate.refit(self.tree.total, self.ridge, self.width)
