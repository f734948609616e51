"""The homework's starter: a greedy agent. Copy this file, and improve `index`."""

import numpy as np

import ldp_envs


@ldp_envs.compiled
class Agent:
    def __init__(self, env, seed=None):
        self.feedback = ldp_envs.feedback(env)
        if not self.feedback.two_valued:
            raise ldp_envs.CannotPlayError("it needs one bit a step")
        self.n_arms, self.horizon = env.action_space.n, self.feedback.horizon
        self.rng = np.random.default_rng(seed)  # draw any randomness from this
        self.ones, self.pulls = np.zeros((2, self.n_arms))
        self.indices = np.full(self.n_arms, np.inf)  # so every arm is tried once

    def index(self, arm):
        """How much we want to pull an arm that has been pulled before."""
        return self.ones[arm] / self.pulls[arm]

    def act(self, obs):
        return np.argmax(self.indices)

    def update(self, obs, action, reward, next_obs):
        self.ones[action] += self.feedback.to_bit(reward)
        self.pulls[action] += 1
        self.indices[action] = self.index(action)

    def last_scores(self):
        """What `act` compared, for `ldp_envs.teachers_view`."""
        return self.indices
