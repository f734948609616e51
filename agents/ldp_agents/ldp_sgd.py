"""LDP-SGD: greedy play and private gradient descent (Han, Liang, Wang and Zhang, NeurIPS 2021).

The device plays the largest θ·x under the server's public θ. It then sends the gradient of the
squared error, g = (θ·x − y)x, through the hemisphere mechanism at radius 2, which bounds ‖g‖. On
its t-th report z, the server sets θ ← θ − (c/t)·z, projected on the unit ball. With a θ for each
arm, g is all the arms' gradients end to end, zeros for those not chosen.

With a logistic link f it follows the authors' code: g = (f(θ·x) − r)x at radius 1, and
θ ← θ − (c/t)(z + 0.05θ), not projected.

Privacy: a report is one use of the hemisphere mechanism, and nothing else leaves the device.
"""

import gymnasium as gym
import numpy as np

from ldp_agents.parts import GradientDevice, PrivateContextAgent, clip_to_unit_ball
from ldp_envs import compiled
from ldp_envs.accounting import Release
from ldp_envs.checks import check_number


@compiled
class LDPSGD(PrivateContextAgent):
    """Plays greedily on a linear model that devices train with private gradients.

    Step t has the rate `step_size`/t. By default `step_size` is the number of parameters, or 5 with
    a logistic link. That number is the inverse of the loss's curvature when contexts and arms are
    evenly spread.

    >>> import functools, gymnasium as gym, ldp_envs
    >>> env = gym.make("PrivateLinearBandit-v0", dim=2, epsilon=float("inf"))
    >>> agent = functools.partial(LDPSGD, epsilon=10.0)
    >>> result = ldp_envs.evaluate(env, agent, seeds=2, engine="python")
    >>> round(result.mean[-1])  # the regret; uniform play's is 401
    277
    """

    name = "ldp-sgd"

    def __init__(
        self,
        env: gym.Env,
        *,
        seed: int | None = None,
        epsilon: float = 1.0,
        step_size: float | None = None,
    ) -> None:
        super().__init__(env, seed=seed, epsilon=epsilon)
        self.device, self.report = GradientDevice(self), np.zeros(self.n_models * self.dim)
        usual = 5 if self.device.logistic else len(self.report)
        c = check_number("step_size", usual if step_size is None else step_size, 0, 1e12)
        self.server = GradientServer(self.n_models, self.dim, c, self.device.logistic)
        cost = Release(self.protects, self.epsilon, count=self.uses)
        self.guarantee = self.guarantee_of(cost, "local")

    def act(self, obs: np.ndarray) -> int:
        return self.device.pick_arm(self.server.estimate, obs)

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.device.write_report(self.server.estimate, obs, action, reward, self.report)
        self.server.take_report(self.report)


@compiled
class GradientServer:
    """The half that sees only reports, and publishes `estimate`: one θ a row."""

    def __init__(self, n_models: int, dim: int, step_size: float, logistic: bool) -> None:
        self.estimate, self.t, self.step_size = np.zeros((n_models, dim)), 0, step_size
        self.decay = 0.05 if logistic else 0.0

    def take_report(self, report: np.ndarray) -> None:
        self.t += 1
        step = self.step_size / self.t
        for which, theta in enumerate(self.estimate):
            for i in range(len(theta)):
                theta[i] -= step * (report[which * len(theta) + i] + self.decay * theta[i])
            if not self.decay:
                clip_to_unit_ball(theta)
