"""The homework's worked solution. solution.md explains it, and answers the questions."""

import math

import numpy as np

import ldp_envs


@ldp_envs.compiled
class Agent:
    def __init__(self, env, seed=None):
        self.feedback = ldp_envs.feedback(env)
        if not self.feedback.two_valued:
            raise ldp_envs.CannotPlayError("it needs one bit a step")
        self.n_arms, self.horizon = env.action_space.n, self.feedback.horizon
        self.ones, self.pulls = np.zeros((2, self.n_arms))
        self.indices = np.full(self.n_arms, np.inf)  # so every arm is tried once

    def index(self, arm):
        """The share of ones, plus a bonus that ends once the arm has had its share of pulls."""
        pulls = self.pulls[arm]
        doubt = max(math.log(self.horizon / (self.n_arms * pulls)), 0.0)
        return self.ones[arm] / pulls + math.sqrt(doubt / (2 * pulls))

    def act(self, obs):
        return np.argmax(self.indices)

    def update(self, obs, action, reward, next_obs):
        self.ones[action] += self.feedback.to_bit(reward)
        self.pulls[action] += 1
        self.indices[action] = self.index(action)

    def last_scores(self):
        """What `act` compared, for `ldp_envs.teachers_view`."""
        return self.indices
