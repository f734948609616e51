"""LinUCB from noisy regression statistics: what its joint and local forms share.

One user's statistics are (xxᵀ, yx) for the chosen arm's model and zeros for every other model.
They travel as one flat vector: for each model, the lower triangle of xxᵀ with the entries off the
diagonal times √2, and then yx. That keeps the Frobenius norm, so N(0, σ²) on each entry is the
symmetric noise (G + Gᵀ)/2 on the matrix.

Sensitivity: replace (x, y) by (x′, y′), with c = x·x′. Within one model the squared distance is
largest for unit vectors, at (2 − 2c²) + (2 + 2|c|) ≤ 4.5. Across two models it is at most 2 + 2.
So one noise level covers all the arms, and ε is not split among them.
"""

import math

import numpy as np

from ldp_agents._base import argmax
from ldp_agents._device import UserData
from ldp_agents._linear import Features
from ldp_envs._vectors import dot
from ldp_envs.checks import check_delta
from ldp_envs.jit import compilable, helper, kernel

SENSITIVITY = math.sqrt(4.5)
_ROOT_TWO = math.sqrt(2)


def statistics_size(features: Features) -> int:
    return features.n_models * features.dim * (features.dim + 3) // 2


def needed_delta(epsilon: float, delta: float | None, user: str) -> float:
    """The checked δ. Without privacy none is needed."""
    return 0.0 if epsilon == math.inf and not delta else check_delta(delta, user)


@helper
def write_statistics(
    user: UserData, obs: np.ndarray, action: int, reward: float, out: np.ndarray
) -> None:
    y, x = user.load_example(obs, action, reward), user.x
    out.fill(0.0)
    at = user.features.model(action) * len(x) * (len(x) + 3) // 2
    for i in range(len(x)):
        for j in range(i + 1):
            out[at] = x[i] * x[j] * (1.0 if i == j else _ROOT_TWO)
            at += 1
    for i in range(len(x)):
        out[at + i] = y * x[i]


@compilable
class NoisyModel:
    """What the server publishes: each model's θ = V⁻¹b, and how far to trust it.

    V is the noisy Σxxᵀ plus a ridge λ that outweighs the noise. Arms score θ·x + β·√(xᵀV⁻¹x).
    All of this is computed from noisy sums, so λ and β affect regret and never privacy.
    """

    thetas: np.ndarray
    roots: np.ndarray  # lower triangular, with root·rootᵀ = V
    width: np.ndarray  # β
    trial: np.ndarray

    def __init__(self, n_models: int, dim: int, width: float) -> None:
        self.thetas = np.zeros((n_models, dim))
        self.roots = np.tile(np.eye(dim), (n_models, 1, 1))
        self.width, self.trial = np.full(1, width), np.zeros((dim, dim))

    def refit(self, sums: np.ndarray, ridge: float, width: float) -> None:
        """A model whose V is not positive definite stays as it was."""
        self.width[0] = width
        size = len(sums) // len(self.thetas)
        for model in range(len(self.thetas)):
            own = sums[model * size : (model + 1) * size]
            _solve(own, ridge, self.trial, self.roots[model], self.thetas[model])


@helper
def optimistic_arm(
    user: UserData, obs: np.ndarray, model: NoisyModel, scores: np.ndarray, rng: np.random.Generator
) -> int:
    user.features.read(obs)
    for arm in range(len(scores)):
        which, x = user.features.model(arm), user.features.rows[user.features.of(arm)]
        scores[arm] = dot(model.thetas[which], x)
        if model.width[0] > 0:
            scores[arm] += model.width[0] * _inverse_norm(model.roots[which], x, user.x)
    return argmax(scores, rng)


@kernel
def _inverse_norm(root: np.ndarray, x: np.ndarray, solved: np.ndarray) -> float:
    """√(xᵀV⁻¹x), which is the length of root⁻¹x."""
    squares = 0.0
    for i in range(len(x)):
        rest = x[i]
        for j in range(i):
            rest -= root[i, j] * solved[j]
        solved[i] = rest / root[i, i]
        squares += solved[i] * solved[i]
    return math.sqrt(squares)


@kernel
def _solve(
    sums: np.ndarray, ridge: float, trial: np.ndarray, root: np.ndarray, theta: np.ndarray
) -> None:
    """Cholesky's method for Vθ = b. It writes `root` and `theta` only if it succeeds."""
    dim, at = len(theta), 0
    for i in range(dim):
        for j in range(i + 1):
            rest = sums[at] + ridge if i == j else sums[at] / _ROOT_TWO
            at += 1
            for k in range(j):
                rest -= trial[i, k] * trial[j, k]
            if i == j and rest <= 0:
                return
            trial[i, j] = math.sqrt(rest) if i == j else rest / trial[j, j]
    for i in range(dim):
        rest = sums[at + i]
        for j in range(i):
            root[i, j] = trial[i, j]
            rest -= root[i, j] * theta[j]
        root[i, i] = trial[i, i]
        theta[i] = rest / root[i, i]
    for i in range(dim - 1, -1, -1):
        for j in range(i + 1, dim):
            theta[i] -= root[j, i] * theta[j]
        theta[i] /= root[i, i]
