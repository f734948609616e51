"""LinUCB: optimism for rewards that are linear in a context (Li, Chu, Langford and Schapire 2010).

Each arm keeps a ridge regression, A = λI + Σxxᵀ and θ = A⁻¹Σyx; when the environment shares one θ,
all arms keep one together. Play the arm with the largest

    θ·x + α·s·√(xᵀA⁻¹x),

where s bounds the deviation of a released reward: 1 without privacy, and more with it.
"""

import gymnasium as gym
import numpy as np

from ldp_agents._base import argmax
from ldp_agents._linear import RidgeAgent
from ldp_envs.checks import check_number
from ldp_envs.jit import compilable


@compilable
class LinUCB(RidgeAgent):
    """Plays the highest upper confidence bound of a linear model; `alpha=0` is greedy."""

    name = "linucb"
    alpha: float

    def __init__(
        self, env: gym.Env, *, seed: int | None = None, alpha: float = 1.0, ridge: float = 1.0
    ) -> None:
        super().__init__(env, seed=seed, ridge=ridge)
        self.alpha = check_number("alpha", alpha, 0)

    def act(self, obs: np.ndarray) -> int:
        self.predict(obs)
        for arm in range(self.n_arms):
            self.scores[arm] = self.means[arm] + self.alpha * self.deviation * self.spreads[arm]
        return argmax(self.scores, self.rng)
