"""LinTS: Thompson sampling for rewards that are linear in a context (Agrawal and Goyal 2013).

With the ridge regression of LinUCB, draw θ̃ from N(θ, (α·s)²·A⁻¹) and play the largest θ̃·x.
Arms that share one θ share one draw. An arm with a θ of its own needs only θ̃·x, which is
N(θ·x, (α·s)²·xᵀA⁻¹x).
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._base import argmax
from ldp_agents._linear import RidgeAgent
from ldp_envs._vectors import dot
from ldp_envs.checks import check_number
from ldp_envs.jit import compilable, kernel


@compilable
class LinTS(RidgeAgent):
    """Plays the best arm under a linear model drawn from the posterior."""

    name = "lints"
    alpha: float
    normals: np.ndarray
    root: np.ndarray
    shift: np.ndarray

    def __init__(
        self, env: gym.Env, *, seed: int | None = None, alpha: float = 1.0, ridge: float = 1.0
    ) -> None:
        super().__init__(env, seed=seed, ridge=ridge)
        self.alpha = check_number("alpha", alpha, 0)
        dim = self.features.dim
        self.normals, self.root, self.shift = np.zeros(dim), np.zeros((dim, dim)), np.zeros(dim)

    def act(self, obs: np.ndarray) -> int:
        self.predict(obs)
        if self.features.shared:
            for i in range(len(self.normals)):
                self.normals[i] = self.rng.standard_normal()
            _correlate(self.ridge.inverses[0], self.normals, self.root, self.shift)
        for arm in range(self.n_arms):
            if self.features.shared:
                noise = dot(self.shift, self.features.rows[arm])
            else:
                noise = self.spreads[arm] * self.rng.standard_normal()
            self.scores[arm] = self.means[arm] + self.alpha * self.deviation * noise
        return argmax(self.scores, self.rng)


@kernel
def _correlate(lower: np.ndarray, normals: np.ndarray, root: np.ndarray, out: np.ndarray) -> None:
    """out = L·normals, where LLᵀ = A⁻¹ (Cholesky). A direction lost to rounding counts as 0."""
    for i in range(len(normals)):
        out[i] = 0.0
        for j in range(i + 1):
            rest = lower[i * (i + 1) // 2 + j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            if i == j:
                root[i, j] = math.sqrt(max(rest, 0.0))
            else:
                root[i, j] = rest / root[j, j] if root[j, j] > 0 else 0.0
            out[i] += root[i, j] * normals[j]
