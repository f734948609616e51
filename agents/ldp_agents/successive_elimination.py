"""Successive elimination on doubling batches (Chowdhury and Zhou 2023). It is not DP-SE.

Phase b = 1, 2, ... plays one batch of n = 2^(b − 1) pulls of each of the S arms still active. Each
mean, from that batch alone, is then within

    √(ln(4Sb²/p)/(2n)) + (√(2ℓ) + ℓ)/(εn),    ℓ = ln(2Sb²/p),

of the truth: the first term covers chance and the second the noise. An arm whose upper bound is
below the best lower bound is dropped for good. p is `failure_probability`.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents.parts import BatchAgent, argmax
from ldp_envs import compiled
from ldp_envs.checks import check_number


@compiled
class SuccessiveElimination(BatchAgent):
    """Plays a batch of each arm in turn, and drops those that are clearly worse.

    >>> import gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateBandit-v0", means=[0.8, 0.2], trust="central")
    >>> result = ldp_envs.evaluate(env, SuccessiveElimination, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 306
    230
    """

    name = "successive-elimination"

    def __init__(
        self, env: gym.Env, *, seed: int | None = None, failure_probability: float = 0.1
    ) -> None:
        super().__init__(env, seed=seed)
        p = check_number("failure_probability", failure_probability, 1e-30, 1)
        self.failure_probability, self.active, self.phase = p, np.ones(self.n_arms, np.bool_), 1

    def act(self, obs: np.ndarray) -> int:
        if self.unfinished >= 0:
            return self.unfinished
        arm = self.furthest_behind()
        if self.schedule.batch[arm] >= self.phase:  # every active arm has had its turn
            self.end_phase()
            arm = self.furthest_behind()
        return arm

    def furthest_behind(self) -> int:
        for arm in range(self.n_arms):
            self.scores[arm] = -self.schedule.batch[arm] if self.active[arm] else -math.inf
        return argmax(self.scores, self.rng)

    def end_phase(self) -> None:
        count, best = 0, -math.inf
        for arm in range(self.n_arms):
            if self.active[arm]:
                count, best = count + 1, max(best, self.last_mean[arm])
        n = 2.0 ** (self.phase - 1)
        level = math.log(2 * count * self.phase**2 / self.failure_probability)
        chance = math.sqrt((level + math.log(2)) / (2 * n))
        radius = chance + (math.sqrt(2 * level) + level) / (self.laplace_epsilon * n)
        for arm in range(self.n_arms):
            if self.last_mean[arm] + radius < best - radius:
                self.active[arm] = False
        self.phase += 1

    def columns(self) -> dict[str, np.ndarray]:
        return {**super().columns(), "active": self.active.astype(int)}
