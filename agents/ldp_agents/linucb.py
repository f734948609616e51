"""LinUCB: optimism for rewards that are linear in a context (Li, Chu, Langford and Schapire 2010).

Each arm keeps a ridge regression, A = λI + Σxxᵀ and θ = A⁻¹Σyx; when the environment shares one θ,
all arms keep one together. Play the arm with the largest

    θ·x + α·s·√(xᵀA⁻¹x),

where s bounds the deviation of a released reward: 1 without privacy, and more with it.
"""

import gymnasium as gym
import numpy as np

from ldp_agents.parts import RidgeAgent, argmax
from ldp_envs import compiled
from ldp_envs.checks import check_number


@compiled
class LinUCB(RidgeAgent):
    """Plays the highest upper confidence bound of a linear model.

    `alpha` scales the confidence bonus, and 0 is greedy. `ridge` is the regression's penalty.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateLinearBandit-v0", dim=2, epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, LinUCB, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 401
    38
    """

    name = "linucb"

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
