"""The linear contextual bandit: P(reward = 1) = (1 + θ·x)/2, for unit vectors θ and x."""

import numpy as np

from ldp_envs._vectors import copy_into, dot_rows, draw_directions, plain
from ldp_envs.checks import MAX_ARMS, MAX_DIM, check_choice, check_count, check_flag
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.feedback import Context
from ldp_envs.core.problem import Problem
from ldp_envs.jit import compiled
from ldp_envs.problems.arms import instance_rng


@compiled
class LinearArms(Problem):
    """Each step brings a new user, as one x for all arms or one x for each.

    `thetas` and `contexts` each have one row, which all arms use, or a row for each arm.
    """

    data_use = DataUse()
    two_valued = True
    link = "linear"
    longest_theta = 1.0  # beyond it, a chance could leave [0, 1]

    def __init__(
        self,
        n_arms: int,
        dim: int,
        features: str,
        shared: bool,
        instance_seed: int | None,
        horizon: int,
        diversity: float,
    ) -> None:
        n_arms, dim = check_count("n_arms", n_arms, MAX_ARMS), check_count("dim", dim, MAX_DIM)
        features = check_choice("features", features, ("user", "arm"))
        if check_flag("shared", shared) and features == "user":
            raise ValueError('shared=True needs features="arm": with user features all arms tie')
        self.fresh = instance_seed is None
        self.diversity = diversity  # below 1 only in `AlikeUsers`
        self.thetas = np.zeros((1 if shared else n_arms, dim))
        self.contexts = np.zeros((1 if features == "user" else n_arms, dim))
        self.best = 0.0  # the largest mean
        context = Context(features, dim, bool(shared), link=self.link)
        super().__init__(n_arms, horizon, context=context)
        draw_directions(self.thetas, instance_rng(instance_seed))

    def set_thetas(self, thetas: np.ndarray) -> None:
        """Use these in every episode, in place of drawn ones."""
        length = np.linalg.norm(thetas, axis=1).max()
        if not length <= self.longest_theta + 1e-9:
            raise ValueError(
                f"with link={self.link!r} a theta may be at most {self.longest_theta:g} long, "
                f"and this one is {length:.10g} long; scale it down"
            )
        self.thetas[:], self.fresh = thetas, False

    def start(self, obs: np.ndarray) -> None:
        if self.fresh:
            draw_directions(self.thetas, self.rng)
        self.next_user(obs)

    def regret_of(self, action: int) -> float:
        return self.best - self.means[action]

    def pull(self, action: int, obs: np.ndarray) -> float:
        reward = 1.0 if self.rng.random() < self.means[action] else 0.0
        self.next_user(obs)
        return reward

    def next_user(self, obs: np.ndarray) -> None:
        draw_directions(self.contexts, self.rng)
        self.show_user(obs)

    def show_user(self, obs: np.ndarray) -> None:
        """Write the contexts into the observation, and work out the means."""
        copy_into(obs, self.contexts.ravel())
        dot_rows(self.thetas, self.contexts, self.means)
        scores, best = plain(self.means), 0.0
        for arm in range(len(scores)):
            self.means[arm] = mean = (1 + scores[arm]) / 2
            best = mean if mean > best else best
        self.best = best
