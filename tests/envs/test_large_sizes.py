"""The largest legal arguments are refused at once, or take a shortcut that changes no number."""

import copy

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from ldp_envs import _vectors, ground_truth
from ldp_envs.accounting import shuffling
from ldp_envs.layers.queries import problem_of


@pytest.mark.parametrize(
    ("name", "count", "kwargs"),
    [
        ("PrivateBandit-v0", 100_000, {"n_arms": 10_000}),
        ("PrivateLinearBandit-v0", 10_000, {"n_arms": 100, "dim": 1000}),
        ("PrivateColdStart-v0", 100_000, {"n_topics": 2000}),
    ],
)
def test_a_vector_env_too_large_for_memory_is_refused(name, count, kwargs):
    with pytest.raises(ValueError, match=r"limit is 4 GB; num_envs may be up to \d"):
        gym.make_vec(name, count, **kwargs)


def test_too_many_private_features_are_refused():
    with pytest.raises(ValueError, match=r"n_arms × dim .* to 1,000,000, got 1001000"):
        gym.make("PrivateLinearBandit-v0", n_arms=1001, dim=1000, features="arm", context_epsilon=1)


@pytest.mark.parametrize("diversity", [1, 0.3])
@pytest.mark.parametrize("context_epsilon", [np.inf, 2.0])
def test_long_vectors_give_the_bits_of_the_plain_loops(diversity, context_epsilon, monkeypatch):
    def played():
        sizes = {"n_arms": 3, "dim": 70, "features": "arm", "context_epsilon": context_epsilon}
        env = gym.make("PrivateLinearBandit-v0", diversity=diversity, **sizes)
        env.reset(seed=0)
        return [(env.step(1)[0].tolist(), ground_truth(env).means.tolist()) for _ in range(5)]

    quick = played()
    monkeypatch.setattr(_vectors, "_LONG", np.inf)
    assert quick == played()


@pytest.mark.parametrize("n", [1, 50, 2**12, 2**16])
@pytest.mark.parametrize("epsilon", [1e-9, 0.01, 1.0])
def test_the_shuffle_search_finds_what_the_full_sum_would(n, epsilon):
    def private(local):
        return shuffling._delta_between(n, local, epsilon, stride=1)[1] <= 1e-6

    expected = shuffling._bisect(private, epsilon, 30.0)
    assert shuffling.largest_local_epsilon(n, epsilon, 1e-6) == expected


def test_the_shuffle_search_sums_few_terms_for_the_largest_batch(monkeypatch):
    terms, cdf = [], shuffling._binomial_cdf
    monkeypatch.setattr(
        shuffling, "_binomial_cdf", lambda k, *a: terms.append(len(k)) or cdf(k, *a)
    )
    local = shuffling.largest_local_epsilon.__wrapped__(2**29, 1e-9, 1e-6)
    assert local == pytest.approx(0.056505, abs=1e-6)
    assert sum(terms) < 10_000  # the full sum at every step of the search has 170,000


@pytest.mark.parametrize("name", ["PrivateDatasetBandit-v0", "PrivateLoggedBandit-v0"])
def test_copies_of_an_env_share_its_table_and_nothing_that_changes(name):
    log = {"arm": ["a", "b"] * 20, "paid": [0, 1, 1, 1] * 10}
    table = {"data": "penguins"}
    if "Logged" in name:
        table = {"data": pd.DataFrame(log), "action": "arm", "reward": "paid"}
    env = gym.make(name, **table)
    twin = copy.deepcopy(env)
    first, second = problem_of(env), problem_of(twin)
    rows = "rewards" if "Logged" in name else "features"
    assert getattr(first, rows) is getattr(second, rows)
    assert not np.shares_memory(first.order, second.order)
    env.reset(seed=0), twin.reset(seed=0)
    for _ in range(10):
        np.testing.assert_equal(env.step(0), twin.step(0))


def test_copies_of_an_env_share_an_adversarys_table():
    env = gym.make("PrivateAdversarialBandit-v0", table=np.eye(3))
    first, second = problem_of(env), problem_of(copy.deepcopy(env))
    assert first.table is second.table and not second.table.flags.writeable
    assert not np.shares_memory(first.means, second.means)
