"""The homework's starter: a greedy agent. Copy this file, and improve `learn` and `index`."""

import math  # noqa: F401  (for your bonus)

import numpy as np

import ldp_envs


@ldp_envs.compiled
class Agent:
    reads_batches = True

    def __init__(self, env, seed=None):
        feedback, n_arms = ldp_envs.feedback(env), env.action_space.n
        if feedback.batches is None:
            raise ldp_envs.CannotPlayError("it needs batches; --version 3 has the homework's tasks")
        self.epsilon, self.horizon = feedback.epsilon, feedback.horizon
        self.rng = np.random.default_rng(seed)  # draw any randomness from this
        self.steps = 0
        self.clicks = np.zeros(n_arms)  # for each arm, the noisy clicks in its released batches
        self.pulls = np.zeros(n_arms)  # the pulls in those batches
        self.waiting = np.zeros(n_arms)  # the pulls in its open batch
        self.indices = np.full(n_arms, np.inf)  # so every arm is tried once

    def learn(self, arm, size, release):
        """Take in a batch of `size` pulls. `release` is its number of clicks, plus noise."""
        self.clicks[arm] += release
        self.pulls[arm] += size

    def index(self, arm):
        """How much we want this arm. It is asked after each of the arm's releases."""
        return self.clicks[arm] / self.pulls[arm]

    def act(self, obs):
        return np.argmax(self.indices)

    def update(self, obs, action, reward, next_obs):
        self.steps += 1
        self.waiting[action] += 1
        size = self.pulls[action] + 1  # 1, 2, 4, ...: one more than all earlier batches together
        if self.waiting[action] == size:
            self.waiting[action] = 0
            self.learn(action, size, reward)
            self.indices[action] = self.index(action)

    def last_scores(self):
        """What `act` compared, for `ldp_envs.teachers_view`."""
        return self.indices
