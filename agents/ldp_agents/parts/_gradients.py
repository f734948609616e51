"""A device that reports the gradient of its loss, under local privacy."""

import math

import numpy as np

from ldp_agents.parts._private import PrivateContextAgent, UserData
from ldp_agents.parts._vectors import argmax, dot
from ldp_envs import compiled
from ldp_envs.mechanisms import Hemisphere


@compiled
class GradientDevice:
    """The half of an agent that sees the context, the arm and the reward. `model` has a θ a row."""

    def __init__(self, agent: PrivateContextAgent) -> None:
        self.user, self.rng = UserData(agent.n_arms, agent.feedback), agent.rng
        size = agent.n_models * agent.dim
        self.logistic = getattr(agent.feedback.context, "link", None) == "logistic"
        self.mechanism = Hemisphere(agent.epsilon, size, radius=1 if self.logistic else 2)
        self.private = agent.epsilon < math.inf
        self.gradient, self.scores = np.zeros(size), np.zeros(agent.n_arms)
        self.thetas = np.zeros((agent.n_models, agent.dim))

    def load_model(self, model: np.ndarray) -> None:
        """Copy it to `thetas`, made safe before any private data is touched.

        Otherwise a server could send a θ on which only some users' devices overflow, and fail.
        """
        if model.shape != self.thetas.shape:
            raise ValueError("the model needs one θ for each regression; nothing was released")
        for which in range(len(self.thetas)):
            for i in range(self.thetas.shape[1]):
                entry = float(model[which, i])
                self.thetas[which, i] = 0.0 if math.isnan(entry) else min(max(entry, -1e100), 1e100)

    def pick_arm(self, model: np.ndarray, obs: np.ndarray) -> int:
        """The arm with the largest θ·x."""
        self.load_model(model)
        features = self.user.features
        features.read(obs)
        for arm in range(len(self.scores)):
            theta, x = self.thetas[features.model(arm)], features.rows[features.of(arm)]
            self.scores[arm] = dot(theta, x)
        return argmax(self.scores, self.rng)

    def write_report(
        self, model: np.ndarray, obs: np.ndarray, action: int, reward: float, out: np.ndarray
    ) -> None:
        """(θ·x − y)x for the chosen arm's θ and zeros for the rest, all through the mechanism.

        With a logistic link f it is (f(θ·x) − r)x, for the reward r in [0, 1].
        """
        self.load_model(model)
        y, x = self.user.load_example(obs, action, reward), self.user.x
        which = self.user.features.model(action)
        score = dot(self.thetas[which], x)
        # f(z) is (1 + tanh(z/2))/2, which cannot overflow, and r is (1 + y)/2.
        error = (math.tanh(score / 2) - y) / 2 if self.logistic else score - y
        self.gradient.fill(0.0)
        for i in range(len(x)):
            self.gradient[which * len(x) + i] = error * x[i]
        if self.private:
            self.mechanism.release_into(self.gradient, out, self.rng)
        else:
            for i in range(len(out)):
                out[i] = self.gradient[i]
