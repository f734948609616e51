"""LDP-SGD: greedy play and private gradient descent (Han, Liang, Wang and Zhang, NeurIPS 2021).

The device plays the largest θ·x under the server's public θ. It then sends the gradient of the
squared error, g = (θ·x − y)x, through the hemisphere mechanism at radius 2, which bounds ‖g‖. On
its t-th report z, the server sets

    θ ← θ − (c/t)·z,  projected on the unit ball.

With a θ for each arm, g is all the arms' gradients end to end, zeros for those not chosen.

Privacy: a report is one use of the hemisphere mechanism, and nothing else leaves the device.
"""

import math

import gymnasium as gym
import numpy as np

from ldp_agents._base import argmax
from ldp_agents._device import CHANNEL, PrivateContextAgent, UserData, clip_to_unit_ball
from ldp_envs._vectors import copy_into, dot
from ldp_envs.accounting import Release
from ldp_envs.checks import check_number
from ldp_envs.jit import compilable
from ldp_envs.mechanisms import Hemisphere


@compilable
class GradientDevice:
    """The half that sees the context, the arm and the reward."""

    user: UserData
    mechanism: Hemisphere
    private: bool
    gradient: np.ndarray
    scores: np.ndarray
    rng: np.random.Generator

    def __init__(self, user: UserData, epsilon: float, rng: np.random.Generator) -> None:
        self.user, self.rng = user, rng
        size = user.features.n_models * user.features.dim
        self.mechanism, self.private = Hemisphere(epsilon, size, radius=2), epsilon < math.inf
        self.gradient, self.scores = np.zeros(size), np.zeros(user.n_arms)

    def pick_arm(self, model: np.ndarray, obs: np.ndarray) -> int:
        features = self.user.features
        features.read(obs)
        for arm in range(len(self.scores)):
            self.scores[arm] = dot(model[features.model(arm)], features.rows[features.of(arm)])
        return argmax(self.scores, self.rng)

    def write_report(
        self, model: np.ndarray, obs: np.ndarray, action: int, reward: float, out: np.ndarray
    ) -> None:
        y, x = self.user.load_example(obs, action, reward), self.user.x
        which = self.user.features.model(action)
        error = dot(model[which], x) - y
        self.gradient.fill(0.0)
        for i in range(len(x)):
            self.gradient[which * len(x) + i] = error * x[i]
        if self.private:
            self.mechanism.release_into(self.gradient, out, self.rng)
        else:
            copy_into(out, self.gradient)


@compilable
class GradientServer:
    """The half that sees only reports, and publishes `estimate`: one θ a row."""

    estimate: np.ndarray
    n_reports: np.ndarray
    step_size: float

    def __init__(self, n_models: int, dim: int, step_size: float) -> None:
        self.estimate, self.n_reports = np.zeros((n_models, dim)), np.zeros(1)
        self.step_size = step_size

    def take_report(self, report: np.ndarray) -> None:
        self.n_reports[0] += 1
        step = self.step_size / self.n_reports[0]
        for which in range(len(self.estimate)):
            theta = self.estimate[which]
            for i in range(len(theta)):
                theta[i] -= step * report[which * len(theta) + i]
            clip_to_unit_ball(theta)


@compilable
class LDPSGD(PrivateContextAgent):
    """Plays greedily on a linear model that devices train with private gradients.

    `step_size` is c. By default it is the number of parameters, which is the inverse of the
    loss's curvature when contexts and arms are evenly spread.
    """

    name = "ldp-sgd"
    device: GradientDevice
    server: GradientServer
    report: np.ndarray

    def __init__(
        self,
        env: gym.Env,
        *,
        seed: int | None = None,
        epsilon: float = 1.0,
        step_size: float | None = None,
    ) -> None:
        super().__init__(env, seed, epsilon)
        user = UserData(self.n_arms, self.feedback)
        n_models, dim = user.features.n_models, user.features.dim
        step_size = n_models * dim if step_size is None else step_size
        self.device = GradientDevice(user, self.epsilon, self.rng)
        self.server = GradientServer(n_models, dim, check_number("step_size", step_size, 0, 1e12))
        self.report = np.zeros(n_models * dim)
        self.guarantee = self._state("local", Release(CHANNEL, self.epsilon, count=self._uses))

    def act(self, obs: np.ndarray) -> int:
        return self.device.pick_arm(self.server.estimate, obs)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.device.write_report(self.server.estimate, obs, action, reward, self.report)
        self.server.take_report(self.report)
