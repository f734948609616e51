"""`rival=`: the law of its instances, and its arguments."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from ldp_envs import ground_truth


def means_of(seeds, **arguments):
    env = gym.make("PrivateBandit-v0", **arguments)
    return np.array([env.reset(seed=seed) and ground_truth(env).means for seed in seeds])


def test_instances_follow_the_stated_law():
    means = means_of(range(2000), rival=0.01, n_arms=4)
    low, high, rival, top = np.sort(means).T
    for uniform in (
        (top - 0.5) / 0.45,
        np.log((top - rival) / 0.01) / np.log(4),
        np.concatenate([low / top, high / top]) / 0.1,
    ):
        assert 0 <= uniform.min() < 0.005 and 0.995 < uniform.max() <= 1
        assert stats.kstest(uniform, "uniform").pvalue > 0.01
    orders = np.unique(np.argsort(means), axis=0, return_counts=True)[1]
    assert len(orders) == 24 and stats.chisquare(orders).pvalue > 0.01


def test_regret_is_against_the_top_arm():
    env = gym.make("PrivateBandit-v0", rival=0.1, n_arms=3)
    for seed in range(3):
        env.reset(seed=seed)
        for arm in range(3):
            env.step(arm)
        truth = ground_truth(env)
        assert truth.regret == pytest.approx(3 * truth.means.max() - truth.means.sum())


def test_an_instance_seed_fixes_the_instance():
    first, second = means_of([0, 1], rival=0.01, instance_seed=5)
    assert np.array_equal(first, second) and (first > 0.4).sum() == 2
    assert not np.array_equal(first, means_of([0], rival=0.01, instance_seed=6)[0])


@pytest.mark.parametrize(
    "arguments",
    [
        {"rival": 0},
        {"rival": 0.2},
        {"rival": True},
        {"n_arms": 1},
        {"means": [0.5, 0.4]},
        {"gap": 0.1},
        {"drift": 0.1},
        {"switch_every": 5},
    ],
    ids=str,
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match="rival"):
        gym.make("PrivateBandit-v0", **{"rival": 0.01} | arguments)
