"""Every use of one person's data is counted: steps, sub-envs, rows and entries."""

import math
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import ldp_envs
from ldp_agents import LDPSGD
from ldp_envs import DataUse, Guarantee, guarantee
from ldp_envs.accounting import Release
from ldp_envs.mechanisms import Gaussian, Hemisphere, Laplace
from ldp_envs.wrappers import (
    CentralRelease,
    PrivacyBudget,
    PrivatizeObservation,
    PrivatizeReward,
    vector,
)

UNIT, BALL = Laplace(1.0, low=0, high=1), Hemisphere(2.0, dim=4, radius=3)
table = partial(gym.make_vec, "PrivateDatasetBandit-v0")


def test_an_episode_of_cartpole_costs_501_observations_and_500_rewards():
    stated = guarantee(PrivatizeReward(PrivatizeObservation(gym.make("CartPole-v1"), BALL), UNIT))
    assert (stated.unit, stated.epsilon, stated.total_epsilon) == ("step", 3, 1502)
    assert stated.per_user().epsilon == 1502
    assert "all 500 steps, for a total of ε = 1502" in str(stated)


def test_an_episode_of_unknown_length_has_no_total():
    endless = PrivatizeReward(gym.make("CliffWalking-v1"), Laplace(1, low=-100, high=0))
    assert (guarantee(endless).epsilon, guarantee(endless).total_epsilon) == (1, math.inf)
    assert "no bounded total" in str(guarantee(endless))
    assert guarantee(gym.wrappers.TimeLimit(endless, 7)).total_epsilon == 7
    skipping = gym.Wrapper(endless)  # for all we know
    assert guarantee(gym.wrappers.TimeLimit(skipping, 7)).total_epsilon == math.inf


def test_even_one_step_shows_two_observations():
    env = PrivatizeObservation(gym.make("CartPole-v1", max_episode_steps=1), BALL)
    assert guarantee(env).total_epsilon == 4


def test_a_curator_beside_private_observations_counts_the_first_one_too():
    env = PrivatizeObservation(gym.make("CartPole-v1", max_episode_steps=9), BALL)
    stated = guarantee(CentralRelease(env, 1.0, low=0, high=1))
    assert (stated.total_epsilon, stated.repeated(2).total_epsilon) == (30, 60)


def test_a_wrapper_may_spread_one_of_our_users_over_the_episode():
    raw = gym.make("PrivateLinearBandit-v0", epsilon=math.inf, horizon=20)
    mixed = gym.wrappers.DelayObservation(raw, 1)
    assert guarantee(PrivatizeReward(raw, UNIT)).total_epsilon == 1
    assert guarantee(PrivatizeReward(mixed, UNIT)).total_epsilon == 20
    assert LDPSGD(mixed).guarantee.total_epsilon == 20


def test_sub_envs_that_share_rows_are_counted():
    stated = guarantee(table(64, data="anes96", engine="python"))
    assert (stated.epsilon, stated.unit) == (64, "row")
    assert "64 sub-envs" in str(stated)
    assert guarantee(table(3, vectorization_mode="sync", horizon=400)).epsilon == 3 * 2
    raw = table(5, epsilon=math.inf, engine="python")
    assert guarantee(raw).epsilon == math.inf
    assert guarantee(vector.PrivatizeReward(raw, UNIT)).epsilon == 5
    assert guarantee(gym.wrappers.vector.ClipReward(table(5, engine="python"), 0, 1)).epsilon == 5


def test_curators_of_one_table_compose_as_separate_releases():
    curated = [partial(CentralRelease, epsilon=0.5)]
    envs = table(4, vectorization_mode="sync", epsilon=math.inf, wrappers=curated)
    assert (guarantee(envs).epsilon, guarantee(envs).rho) == (2, 4 * 0.5**2 / 2)


@pytest.mark.parametrize("name", ["Bandit", "LinearBandit", "ColdStart", "Survey"])
def test_sub_envs_with_users_of_their_own_are_not(name):
    envs = gym.make_vec(f"Private{name}-v0", 3, engine="python")
    assert guarantee(envs) == guarantee(gym.make(f"Private{name}-v0"))


@pytest.mark.parametrize(
    ("use", "epsilon"),
    [
        (DataUse(), 1),
        (DataUse(shared=True), 3),
        (DataUse("patient"), 3),
        (DataUse(uses=2), 6),
        (DataUse("patient", uses=2, shared=False), 2),
    ],
)
def test_a_users_problem_is_taken_to_share_its_people_unless_it_says_otherwise(use, epsilon):
    class Clinic(ldp_envs.Problem):
        data_use = use

        def pull(self, action, obs):
            return 0.0

    ldp_envs.register("Clinic-v0", Clinic, n_arms=2, horizon=4)
    envs = gym.make_vec(gym.registry.pop("Clinic-v0"), 3, engine="python")
    assert guarantee(envs).epsilon == epsilon


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_what_is_made_from_a_vector_wrappers_spec_is_as_private(mode):
    envs = gym.make_vec("CartPole-v1", 2, vectorization_mode=mode)
    envs = vector.PrivatizeReward(vector.PrivatizeObservation(envs, BALL), UNIT)
    again = gym.make_vec(envs.spec)
    assert (again.num_envs, guarantee(again).epsilon) == (2, 3)
    again.reset()
    assert (again.step(np.zeros(2, int))[1] != 1).all()
    assert envs.unwrapped.spec.additional_wrappers == ()


def test_a_budget_keeps_rho():
    env = PrivacyBudget(gym.make("PrivateBandit-v0", mechanism=Gaussian(rho=0.01)), 3, 1e-5)
    assert guarantee(env).rho == pytest.approx(0.01 * env.steps_left)


def test_a_guarantee_written_by_hand_is_a_sentence_or_an_error():
    stated = Guarantee(Release("reward", 1), trust="global", caveats="Mind.")
    assert str(stated) == (
        "Each user's reward has differential privacy under global trust with ε = 1. Mind."
    )
    with pytest.raises(TypeError, match="Release"):
        Guarantee(1.0)
    with pytest.raises(ValueError, match="units_per_user"):
        Guarantee([Release("reward", 1)], units_per_user=0)
