"""What the agents that are their own curator share: raw rewards in, a guarantee of their own."""

import math

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_agents.parts._agent import Agent
from ldp_envs import Guarantee
from ldp_envs.accounting import Release
from ldp_envs.checks import check_epsilon
from ldp_envs.mechanisms import GridNoise


class CuratorAgent(Agent):
    """An agent that reads raw rewards and acts only on noisy sums of them: central privacy.

    Its `guarantee` is ε for each reward. That holds if every reward goes through `clipped` into
    one sum, and every sum through `release` once. It covers the arms played, the recommendation,
    and the released `means`, which lie on the scale of `clipped`. Both methods use `grid_noise`.
    """

    plays = ("reward", "context")
    adds_own_noise = True  # so a sweep gives its ε to the agent and not to the environment
    needs_range = True  # of the rewards, to clip them to

    def __init__(self, env: gym.Env, *, seed: int | None = None, epsilon: float = 1.0) -> None:
        super().__init__(env, seed=seed)
        if ldp_envs.guarantee(env).releases:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} adds its own noise: make the environment with "
                "epsilon=inf and give epsilon to the agent"
            )
        if self.needs_range and (self.feedback.altered or not env.has_wrapper_attr("feedback")):
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} clips rewards to their range, which is unknown here; "
                "give the environment, or the wrapper that changes them, an attribute `feedback` "
                "with their reward_range"
            )
        self._epsilon = check_epsilon(epsilon, allow_inf=True)
        self.grid_noise = GridNoise(epsilon=epsilon, largest_sum=self.feedback.horizon)
        self._data_use = ldp_envs.data_use(env)
        self.uses = self._data_use.uses
        self.low, self.span, _ = self.feedback.unit_scale()
        self.clips_to: tuple[float, float] | None = self.low, self.low + self.span
        self.pulls, self.means = np.zeros(self.n_arms), np.full(self.n_arms, math.nan)
        # All the uses of one table row may land in one sum, so they are one release, not several.
        self.guarantee = self.guarantee_of(Release("reward", self.uses * self.grid_noise.epsilon))

    @property
    def epsilon(self) -> float:
        """The privacy level of one reward. It cannot be assigned."""
        return self._epsilon

    def guarantee_of(self, cost: Release) -> Guarantee:
        """The guarantee, given what one user or row costs, with the environment's caveats."""
        if cost.epsilon == math.inf:
            return Guarantee()
        return self._data_use.guarantee((cost,), "central")

    def clipped(self, reward: float) -> float:
        """The reward on the scale from 0 to 1, where one user moves a sum by at most 1."""
        if math.isnan(reward):
            raise ValueError("cannot privatise NaN; nothing was released")
        return self.grid_noise.summable(min(max((reward - self.low) / self.span, 0.0), 1.0))

    def release(self, total: float) -> float:
        """A sum of clipped rewards plus Lap(1/ε)."""
        return self.grid_noise.add(total, self.rng)

    def columns(self) -> dict[str, np.ndarray]:
        return {"pulls": self.pulls, "mean": self.low + self.span * self.means}
