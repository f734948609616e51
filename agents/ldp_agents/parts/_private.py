"""What the agents that keep contexts private share: the user's data, and the guarantee."""

import math
from dataclasses import replace

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_agents.parts._agent import Agent
from ldp_agents.parts._linear import Features
from ldp_agents.parts._vectors import clip_to_unit_ball
from ldp_envs import Feedback, Guarantee, compiled
from ldp_envs.accounting import Release
from ldp_envs.checks import check_epsilon

_OWN_ARM = "The arm that a user is shown depends on their context, and only they may see it."


class PrivateContextAgent(Agent):
    """An agent that adds the noise itself, and so takes an environment that adds none.

    `uses` is how often one user or table row can appear in an episode. `n_models` and `dim` give
    the number and the length of the θs to learn.
    """

    plays = ("context",)
    adds_own_noise = True  # so a sweep gives its ε to the agent and not to the environment
    protects = "reward and observation"  # one release covers both

    def __init__(self, env: gym.Env, *, seed: int | None = None, epsilon: float = 1.0) -> None:
        super().__init__(env, seed=seed)
        if ldp_envs.guarantee(env).releases:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} adds its own noise: make the environment with "
                "epsilon=inf and no context_epsilon and give epsilon to the agent, "
                "or use LinUCB or LinTS"
            )
        if not math.isfinite(self.feedback.reward_range[1] - self.feedback.reward_range[0]):
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} scales its noise to the rewards' range, so it needs a "
                "bounded reward_range and no wrapper that changes the rewards"
            )
        self._epsilon = check_epsilon(epsilon, allow_inf=True)
        self._data_use = ldp_envs.data_use(env)
        self.uses = self._data_use.uses
        features = Features(self.n_arms, self.feedback)
        self.n_models, self.dim = features.n_models, features.dim

    @property
    def epsilon(self) -> float:
        """The privacy level of one step. It cannot be assigned."""
        return self._epsilon

    def guarantee_of(self, cost: Release, trust: str) -> Guarantee:
        """The guarantee, given what one user or row costs, with the environment's caveats."""
        if self.epsilon == math.inf:
            return Guarantee()
        stated = self._data_use.guarantee((cost,), trust)
        return replace(stated, caveats=(_OWN_ARM, *stated.caveats))


@compiled
class UserData:
    """One user's raw context and reward, clipped to ‖x‖ ≤ 1 and |y| ≤ 1.

    Every sensitivity rests on those two bounds, so they are enforced here whatever the
    environment promises. The intercept is part of x, and is clipped with it.
    """

    def __init__(self, n_arms: int, feedback: Feedback) -> None:
        self.n_arms, self.features = n_arms, Features(n_arms, feedback)
        low, high = feedback.reward_range
        self.middle, self.half_span = (low + high) / 2, (high - low) / 2
        self.x = np.zeros(self.features.dim)

    def load_example(self, obs: np.ndarray, action: int, reward: float) -> float:
        """Put the chosen arm's features in `x`, and return y."""
        if not 0 <= action < self.n_arms:
            raise ValueError("the action is not one of the arms; nothing was released")
        self.features.read(obs)
        row = self.features.rows[self.features.of(action)]
        for i in range(len(row)):
            if math.isnan(row[i]) or math.isnan(reward):
                raise ValueError("cannot privatise NaN; nothing was released")
            self.x[i] = min(max(row[i], -1e100), 1e100)  # so that its square is finite
        clip_to_unit_ball(self.x)
        return min(max((reward - self.middle) / self.half_span, -1.0), 1.0)
