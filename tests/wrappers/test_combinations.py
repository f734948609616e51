"""Features used together: what the guarantee states must hold for the combination."""

import math

import gymnasium as gym
import pytest

from ldp_agents import LDPSGD, JointLinUCB, LocalLinUCB
from ldp_envs.wrappers.base import FOREIGN


def raw_linear():
    return gym.make("PrivateLinearBandit-v0", epsilon=math.inf)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(LDPSGD, {}), (LocalLinUCB, {"delta": 1e-5}), (JointLinUCB, {"delta": 1e-5})],
)
def test_an_agents_own_guarantee_warns_of_a_wrapper_that_mixes_users(kind, settings):
    plain, delayed = raw_linear(), gym.wrappers.DelayObservation(raw_linear(), 1)
    context, _ = plain.reset(seed=0)
    delayed.reset(seed=0)
    # The first user's reward enters the first report, and their context the second.
    assert (delayed.step(0)[0] == context).all()
    assert FOREIGN in kind(delayed, seed=0, **settings).guarantee.caveats
    assert FOREIGN not in kind(plain, seed=0, **settings).guarantee.caveats
