"""Whether a device fails must not depend on its user, whatever model the server sends."""

import math

import gymnasium as gym
import numpy as np
import pytest

import ldp_envs
from ldp_agents import LDPSGD, LocalLinUCB

HOSTILE = [1.7e308, -1.7e308, 1e-320, 0.0, math.inf, math.nan]
USERS = [np.array(x, np.float32) for x in ([0, 0, 0], [1, 0, 0], [0.7, 0.7, 0], [0.5, -0.5, 0.7])]


def linear():
    return gym.make("PrivateLinearBandit-v0", n_arms=2, dim=3, epsilon=math.inf)


@pytest.mark.parametrize("value", HOSTILE)
def test_every_gradient_report_has_the_same_length_under_any_theta(value):
    agent, model = LDPSGD(linear(), seed=0), np.array([[value] * 3, [value, -value, 1]])
    for x in USERS:
        assert agent.device.pick_arm(model, x) in (0, 1)
        for arm in (0, 1):
            agent.device.write_report(model, x, arm, 1.0, agent.report)
            assert np.linalg.norm(agent.report) == pytest.approx(agent.device.mechanism.length)


@pytest.mark.parametrize("arm", [0, 1])
def test_a_model_that_lacks_an_arm_fails_for_all_users_alike(arm):
    agent = LDPSGD(linear())
    with pytest.raises(ValueError, match="nothing was released"):
        agent.device.write_report(np.zeros((1, 3)), USERS[1], arm, 1.0, agent.report)


@pytest.mark.parametrize("value", HOSTILE)
def test_a_statistics_device_picks_an_arm_under_any_model(value):
    agent = LocalLinUCB(linear(), seed=0, delta=1e-5)
    model = agent.server.estimate
    model.thetas[:], model.factors[1], model.width = value, value, 1e308
    assert {agent.device.pick_arm(model, x) for x in USERS} <= {0, 1}


def test_unbounded_rewards_are_refused(private_agent):
    """Scaling by an infinite range would put NaN in the chosen arm's entries alone."""

    class Unbounded(ldp_envs.Problem):
        def pull(self, action, obs):
            return 0.0

    shape = {"n_arms": 2, "horizon": 9, "context": ldp_envs.Context("user", 2)}
    ldp_envs.register("Unbounded-v0", Unbounded, reward_range=(-math.inf, math.inf), **shape)
    env = gym.make(gym.registry.pop("Unbounded-v0"), epsilon=math.inf)
    with pytest.raises(ldp_envs.CannotPlayError, match="reward_range"):
        private_agent(env)
