"""The homework's worked solution. solution.md explains it, and answers the questions."""

import numpy as np

import ldp_envs


@ldp_envs.compiled
class Agent:
    reads_batches = True

    def __init__(self, env, seed=None):
        feedback, n_arms = ldp_envs.feedback(env), env.action_space.n
        if feedback.batches is None:
            raise ldp_envs.CannotPlayError("it needs batches; --version 3 has the homework's tasks")
        self.epsilon = feedback.epsilon
        self.clicks = np.zeros(n_arms)  # for each arm, the noisy clicks in its released batches
        self.pulls = np.zeros(n_arms)  # the pulls in those batches
        self.waiting = np.zeros(n_arms)  # the pulls in its open batch
        self.indices = np.full(n_arms, np.inf)  # so every arm is tried once

    def learn(self, arm, size, release):
        """Take in a batch of `size` pulls. Whatever lies outside 0 to `size` is only noise."""
        self.clicks[arm] += min(max(release, 0.0), size)
        self.pulls[arm] += size

    def index(self, arm):
        """The estimate, plus one error bar for the users' chance and one for the noise."""
        pulls = self.pulls[arm]
        return self.clicks[arm] / pulls + 1 / np.sqrt(pulls) + 3 / (self.epsilon * pulls)

    def act(self, obs):
        return np.argmax(self.indices)

    def update(self, obs, action, reward, next_obs):
        self.waiting[action] += 1
        size = self.pulls[action] + 1  # 1, 2, 4, ...: one more than all earlier batches together
        if self.waiting[action] == size:
            self.waiting[action] = 0
            self.learn(action, size, reward)
            self.indices[action] = self.index(action)

    def last_scores(self):
        """What `act` compared, for `ldp_envs.teachers_view`."""
        return self.indices
