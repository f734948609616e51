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

from ldp_agents.parts._private import PrivateContextAgent, UserData
from ldp_agents.parts._vectors import argmax, copy_into, dot
from ldp_envs import compiled
from ldp_envs.linear import factorise, inverse_norm, solve
from ldp_envs.mechanisms import GridNoise

SENSITIVITY = math.sqrt(4.5)
_ROOT_TWO = math.sqrt(2)


def statistics_size(agent: PrivateContextAgent) -> int:
    return agent.n_models * agent.dim * (agent.dim + 3) // 2


def entries_reached(agent: PrivateContextAgent) -> int:
    """How many entries can differ between two users' statistics: those of one model for each."""
    return min(agent.n_models, 2) * statistics_size(agent) // agent.n_models


@compiled
class NoisyModel:
    """What the server publishes: each model's θ = V⁻¹b, and how far to trust it.

    V is the noisy Σxxᵀ plus a ridge λ that outweighs the noise. Arms score θ·x + β·√(xᵀV⁻¹x),
    where β is `width`. All of this is computed from noisy sums, so λ and β affect regret and never
    privacy.
    """

    def __init__(self, n_models: int, dim: int, width: float) -> None:
        self.thetas, self.width = np.zeros((n_models, dim)), float(width)
        self.factors = np.zeros((n_models, dim, dim))  # each V, as `factorise` writes it
        self.factors[:, 0] = 1.0  # V = I
        self.trial = np.zeros((dim, dim))

    def refit(self, sums: np.ndarray, ridge: float, width: float) -> None:
        """A model whose V is not positive definite stays as it was."""
        self.width = width
        size = len(sums) // len(self.thetas)
        for model in range(len(self.thetas)):
            own = sums[model * size : (model + 1) * size]
            if factorise(own, ridge, 1 / _ROOT_TWO, self.trial):
                factors, theta = self.factors[model], self.thetas[model]
                copy_into(factors.ravel(), self.trial.ravel())
                copy_into(theta, own[size - len(theta) :])
                solve(factors, theta)


@compiled
class StatisticsDevice:
    """The half of an agent that sees the context, the arm and the reward.

    A report has `size` entries, each with Gaussian noise of deviation `sigma`.
    """

    def __init__(self, agent: PrivateContextAgent, sigma: float) -> None:
        self.user, self.rng = UserData(agent.n_arms, agent.feedback), agent.rng
        self.size, self.sigma = statistics_size(agent), sigma
        self._noise, self.scores = GridNoise(sigma=sigma), np.zeros(agent.n_arms)
        self._exact = np.zeros(self.size)

    def pick_arm(self, model: NoisyModel, obs: np.ndarray) -> int:
        """The arm with the largest θ·x + β·√(xᵀV⁻¹x)."""
        features, spare = self.user.features, self.user.x
        features.read(obs)
        with np.errstate(all="ignore"):  # a server's model must not make some users' devices fail
            for arm in range(len(self.scores)):
                which, x = features.model(arm), features.rows[features.of(arm)]
                self.scores[arm] = dot(model.thetas[which], x)
                if model.width > 0:
                    copy_into(spare, x)
                    self.scores[arm] += model.width * inverse_norm(model.factors[which], spare)
        return argmax(self.scores, self.rng)

    def write_exact(self, obs: np.ndarray, action: int, reward: float, out: np.ndarray) -> None:
        """The statistics with no noise, which only a trusted curator may see."""
        y, x = self.user.load_example(obs, action, reward), self.user.x
        out.fill(0.0)
        at = self.user.features.model(action) * len(x) * (len(x) + 3) // 2
        for i in range(len(x)):
            for j in range(i + 1):
                out[at] = x[i] * x[j] * (1.0 if i == j else _ROOT_TWO)
                at += 1
        for i in range(len(x)):
            out[at + i] = y * x[i]

    def write_report(
        self, model: NoisyModel, obs: np.ndarray, action: int, reward: float, out: np.ndarray
    ) -> None:
        """Write one user's noisy statistics into `out`, which is all that leaves the device."""
        self.write_exact(obs, action, reward, self._exact)
        self._noise.add_into(self._exact, self.rng, out)
