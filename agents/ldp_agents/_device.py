"""What the agents that keep contexts private share: the user's device, and the guarantee."""

import math
from dataclasses import replace

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_agents._base import Agent
from ldp_agents._linear import Features
from ldp_envs._vectors import dot
from ldp_envs.accounting import Guarantee, Release
from ldp_envs.checks import check_epsilon
from ldp_envs.core.feedback import Feedback
from ldp_envs.jit import compilable, helper
from ldp_envs.wrappers.base import FOREIGN, is_foreign
from ldp_envs.wrappers.queries import layers

CHANNEL = "reward and observation"  # one release covers both
_OWN_ARM = "The arm that a user is shown depends on their context, and only they may see it."


@compilable
class UserData:
    """One user's raw context and reward, clipped to ‖x‖ ≤ 1 and |y| ≤ 1.

    Every sensitivity rests on those two bounds, so they are enforced here whatever the
    environment promises. The intercept is part of x, and is clipped with it.
    """

    n_arms: int
    features: Features
    middle: float
    half_span: float
    x: np.ndarray

    def __init__(self, n_arms: int, facts: Feedback) -> None:
        assert facts.context is not None
        self.n_arms, self.features = n_arms, Features(n_arms, facts.context)
        low, high = facts.reward_range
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


@helper
def clip_to_unit_ball(vector: np.ndarray) -> None:
    length = math.sqrt(dot(vector, vector))
    if length > 1:
        for i in range(len(vector)):
            vector[i] /= length


class PrivateContextAgent(Agent):
    """An agent that adds the noise itself, and so takes an environment that adds none."""

    plays = ("context",)
    reads_observation = True
    adds_own_noise = True  # so a sweep gives its ε to the agent and not to the environment

    def __init__(self, env: gym.Env, seed: int | None, epsilon: float) -> None:
        super().__init__(env, seed=seed)
        if ldp_envs.guarantee(env).releases:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} adds its own noise: make the environment with "
                "epsilon=inf and no context_epsilon and give epsilon to the agent, "
                "or use LinUCB or LinTS"
            )
        self._epsilon = check_epsilon(epsilon, allow_inf=True)
        *_, problem = layers(env)
        self._uses: int = getattr(problem, "uses", 1)  # of one table row in an episode
        self._notes = getattr(env.unwrapped, "_notes", {})
        # Someone else's wrapper may spread one user's data over several reports.
        self._mixed = (FOREIGN,) if any(map(is_foreign, layers(env))) else ()

    @property
    def epsilon(self) -> float:
        """The privacy level of one step. It cannot be assigned."""
        return self._epsilon

    def _state(self, trust: str, release: Release) -> Guarantee:
        """The guarantee, given what one user or row costs, with the environment's caveats."""
        if self.epsilon == math.inf:
            return Guarantee()
        stated = Guarantee((release,), trust, **self._notes)
        return replace(stated, caveats=(_OWN_ARM, *stated.caveats, *self._mixed))
