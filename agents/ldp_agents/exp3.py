"""Exp3: exponential weights on estimated losses (Lattimore and Szepesvári 2020, Theorem 11.2).

With K arms, a horizon T and L an arm's estimated total loss, its chance p is in proportion to

    exp(−ηL),    η = √(2 ln K/(KT(1 + v))).

v is the variance that privacy adds to a loss, and is 0 for the bits of randomised response. If
v > 0, a loss beyond ±p/η counts as 0. The factor 1 + v and that limit have no theorem.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import LossAgent
from ldp_envs import compiled


@compiled
class Exp3(LossAgent):
    """Draws an arm by exponential weights, which needs no law behind the rewards.

    `scale` multiplies the learning rate η.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], epsilon=2.0)
    >>> result = ldp_envs.evaluate(env, Exp3, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    38
    """

    name = "exp3"

    def __init__(self, env: gym.Env, *, seed: int | None = None, scale: float = 1.0) -> None:
        super().__init__(env, seed=seed, scale=scale)
        rounds = self.n_arms * self.known_horizon() * (1 + self.losses.noise)
        self.rate = self.scale * math.sqrt(2 * math.log(max(self.n_arms, 2)) / rounds)

    def act(self, obs: np.ndarray) -> int:
        totals, chances, whole = self.losses.totals, self.losses.chances, 0.0
        least = totals.min()
        for arm in range(self.n_arms):
            chances[arm] = math.exp(-self.rate * (totals[arm] - least))
            whole += chances[arm]
        for arm in range(self.n_arms):
            chances[arm] /= whole
        return self.losses.draw(self.rng)

    def limit(self, arm: int) -> float:
        return self.losses.chances[arm] / self.rate
