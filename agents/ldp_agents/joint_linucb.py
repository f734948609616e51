"""LinUCB under joint differential privacy (after Shariff and Sheffet, NeurIPS 2018).

A curator sees each user's statistics (xxᵀ, yx) and releases their running sum through a tree
counter of m levels. With σ = √4.5·κ(ε, δ), where κ is the analytic Gaussian scale, each block gets
N(0, mσ²) an entry. From the released sums, with the ridge λ = 1 + 2σm√d, play the largest

    θ·x + α·√λ·√(xᵀV⁻¹x).

Privacy: a user enters m blocks, so all the blocks together are one Gaussian mechanism of
sensitivity √(4.5m) and deviation σ√m. Every other user's arm follows from those blocks and that
user's own context.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._device import CHANNEL, PrivateContextAgent, UserData
from ldp_agents._linear import MAX_ENTRIES
from ldp_agents._statistics import (
    SENSITIVITY,
    NoisyModel,
    needed_delta,
    optimistic_arm,
    statistics_size,
    write_statistics,
)
from ldp_envs.accounting import Release, gaussian_sigma
from ldp_envs.accounting.gaussian import gaussian_delta
from ldp_envs.checks import check_flag, check_number
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.tree import NoisyTree, tree_levels


@compilable
class JointLinUCB(PrivateContextAgent):
    """LinUCB whose curator releases only noisy regression statistics; needs `delta`.

    `alpha=0` is greedy. `published=True` takes the paper's noise, ridge and confidence width.
    """

    name = "joint-linucb"
    user: UserData
    statistics: np.ndarray
    tree: NoisyTree
    estimate: NoisyModel
    ridge: float
    width: float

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
        delta = needed_delta(self.epsilon, delta, "JointLinUCB")
        alpha = check_number("alpha", alpha, 0)
        self.user = UserData(self.n_arms, self.feedback)
        features, horizon = self.user.features, self.feedback.horizon or 0
        size, levels = statistics_size(features), tree_levels(horizon)
        if size * levels > MAX_ENTRIES:
            raise ValueError(
                f"a tree of {levels} levels of {size:,} statistics needs more than the limit of "
                f"{MAX_ENTRIES:,} entries; use fewer arms or features"
            )

        scale = _scale_for_reuse(self.epsilon, delta, self._uses)
        block_noise = SENSITIVITY * scale * math.sqrt(levels)
        self.ridge = 1 + 2 * block_noise * math.sqrt(levels * features.dim)
        width = math.sqrt(self.ridge)
        if check_flag("published", published) and scale:
            noise, self.ridge, width = _published(self.epsilon, delta, features.dim, horizon)
            block_noise = max(block_noise, noise)
        self.width = alpha * width

        self.statistics = np.zeros(size)
        self.tree = NoisyTree(size, horizon, block_noise, gaussian=True)
        self.estimate = NoisyModel(features.n_models, features.dim, self.width)
        mu = self._uses / scale if scale else math.inf
        cost = Release(CHANNEL, self._uses * self.epsilon, delta, noise="gaussian", parameter=mu)
        self.guarantee = self._state("joint", cost)

    def act(self, obs: np.ndarray) -> int:
        return optimistic_arm(self.user, obs, self.estimate, self.scores, self.rng)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        write_statistics(self.user, obs, action, reward, self.statistics)
        self.tree.extend_by(self.statistics, self.rng)
        self.estimate.refit(self.tree.total, self.ridge, self.width)


def _scale_for_reuse(epsilon: float, delta: float, uses: int) -> float:
    """The noise, per unit of sensitivity, at which a row used u times costs (u·ε, δ).

    Its uses can share a block and with it one draw of noise, so they do not compose as separate
    releases would: the sensitivity itself grows u-fold, and κ(ε, δ) is no longer enough.
    """
    if epsilon == math.inf:
        return 0.0
    scale = gaussian_sigma(epsilon, delta)
    while gaussian_delta(uses / scale, uses * epsilon) > delta:
        scale *= 1.01
    return scale


def _published(epsilon: float, delta: float, dim: int, horizon: int) -> tuple[float, float, float]:
    """The paper's block noise, ridge 2Υ and final width β. They could not be checked against it.

    Υ bounds the norm of the matrix noise, but for a probability of 1/T.
    """
    levels, log = math.ceil(math.log2(horizon)) + 1, math.log(2 * horizon**2)
    noise = 8 * math.sqrt(levels) * math.log(4 / delta) / epsilon
    bound = noise * math.sqrt(2 * levels) * (4 * math.sqrt(dim) + 2 * log)
    sampling = math.sqrt(2 * math.log(2 * horizon) + dim * math.log(3 + horizon / (dim * bound)))
    vector_noise = noise * math.sqrt(levels / bound) * (math.sqrt(dim) + math.sqrt(2 * log))
    return noise, 2 * bound, sampling + math.sqrt(3 * bound) + vector_noise
