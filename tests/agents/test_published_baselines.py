"""The published baselines: check values, privacy, and figures from independent simulations."""

import copy
import math
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import ldp_agents
import ldp_envs
from ldp_agents import (
    DPSE,
    DPUCB,
    IMED,
    LDPSGD,
    TTUCB,
    AdaCUCB,
    AdaPKLUCB,
    AdaPTT,
    AdaPUCB,
    RobustDPSE,
)
from ldp_agents.parts import CuratorAgent
from ldp_envs.accounting import gaussian_delta

A, B = [0.75, 0.625, 0.5, 0.375, 0.25], [0.95, 0.9, 0.9, 0.9, 0.5]
HEAVY = {"means": [0.9, 0.7, 0.5, 0.3, 0.1], "rewards": "pareto"}
bandit = partial(gym.make, "PrivateBandit-v0", means=A, epsilon=math.inf, horizon=10**6)
logistic = partial(
    gym.make,
    "PrivateLinearBandit-v0",
    link="logistic",
    features="arm",
    shared=True,
    n_arms=10,
    instance_seed=None,
    epsilon=math.inf,
)
KINDS = [getattr(ldp_agents, name) for name in ldp_agents.__all__]
every_curator = pytest.mark.parametrize("kind", [k for k in KINDS if issubclass(k, CuratorAgent)])


def test_check_values():
    env, log_t = bandit(), math.log(1e4)
    dp_se = DPSE(env, epsilon=0.1)
    robust = RobustDPSE(env, u=1.95 * (0.9 * 0.95 / 1.95) ** 1.9 / 0.05)
    assert (dp_se.rounds, robust.rounds, round(robust.cutoff, 2)) == (2690, 612_090, 758.53)
    assert round(DPUCB(env).gamma, 2) == 19424.03
    for found, expected in [
        (dp_se.width, 0.239071),
        (robust.u, 8.142063),
        (AdaPUCB(env).index(0.5, 1024, 3.1 * log_t), 0.645957),
        (AdaPKLUCB(env).index(0.5, 1024, 3.1 * log_t), 0.643131),
        (AdaCUCB(env, rho=0.5).index(0.5, 1024, log_t), 0.567192),
        (IMED(env).index(0.5, 100, 0.75), 18.989274),
        (TTUCB(env).threshold(1000), 6.673014),
        (AdaPTT(env).threshold(1024, 512), 8.717530),
        (LDPSGD(logistic(dim=2)).device.mechanism.length, 3.399130),
    ]:
        assert found == pytest.approx(expected, abs=1e-6)


def released_sums(agent, rewards):
    """Feeds two arms in turn. Gives arm 0's noisy sums, as far as the agent shows them."""
    sums = []
    for reward in rewards:
        before, size = agent.means[0], getattr(agent, "rounds", 0)
        agent.update(None, 0, reward, None)
        agent.update(None, 1, rewards[-1], None)
        if agent.means[0] != before and not math.isnan(agent.means[0]):
            sums.append(agent.means[0] * (size or agent.sizes[0]))
    return np.array(sums)


@pytest.mark.parametrize(
    "make",
    [
        AdaPUCB,
        AdaCUCB,
        partial(DPSE, failure_probability=1),
        partial(RobustDPSE, u=1, c=1, failure_probability=1e-4),
    ],
)
@pytest.mark.parametrize("user", [0, 5])
def test_one_wild_reward_moves_one_sum_by_the_sensitivity(make, user):
    env = bandit(means=[0.5, 0.5], rewards="gaussian")
    cutoff = getattr(make(env), "cutoff", None)
    low, high = np.full((2, 3000), 0.5)
    low[user], high[user] = (-cutoff, cutoff) if cutoff else (-1e9, math.inf)
    moved = released_sums(make(env, seed=0), high) - released_sums(make(env, seed=0), low)
    assert len(moved) >= 2 and np.count_nonzero(abs(moved) > 1e-9) == 1
    assert moved.max() == pytest.approx(2 * cutoff if cutoff else 1)


def test_robust_dp_se_counts_what_is_beyond_its_cutoff_as_zero():
    agent = RobustDPSE(bandit())
    assert [agent.clipped(r) for r in (1.001 * agent.cutoff, -math.inf, math.nan)] == [0, 0, 0]


@pytest.mark.parametrize(
    ("make", "law"),
    [
        (partial(AdaPUCB, epsilon=0.5), lambda agent: stats.laplace(0, 2)),
        (partial(AdaCUCB, rho=0.125), lambda agent: stats.norm(0, 2)),
        (partial(RobustDPSE, epsilon=0.5), lambda agent: stats.laplace(0, 4 * agent.cutoff)),
    ],
)
def test_the_noise_in_a_sum(make, law):
    agent = make(bandit(), seed=0)
    assert stats.kstest([agent.release(3) - 3 for _ in range(20_000)], law(agent).cdf).pvalue > 0.01


def test_dp_ucb_gives_each_block_noise_for_all_its_levels():
    agent = DPUCB(bandit(means=None, n_arms=4000, horizon=1000), seed=0, epsilon=0.5)
    for arm in range(4000):
        agent.update(None, arm, 7.0, None)
    assert stats.kstest(agent.means, stats.laplace(1, 10 / 0.5).cdf).pvalue > 0.01


def test_dp_se_draws_noise_for_each_arm():
    agent = DPSE(bandit(), seed=0)
    while agent.phase == 1:
        agent.update(None, agent.act(None), 0.5, None)
    assert len(set(agent.means)) == 5 and set(agent.pulls) == {1 + int(128 * math.log(4e7))}


@every_curator
def test_the_guarantee_counts_a_rows_uses_as_one_group(kind):
    once = kind(bandit(), epsilon=0.5).guarantee
    assert (once.epsilon, once.trust, once.protects) == (0.5, "central", "reward")
    table = gym.make("PrivateDatasetBandit-v0", horizon=900, epsilon=math.inf)
    agent = kind(table, epsilon=0.5)
    thrice = agent.guarantee
    assert (thrice.unit, thrice.rho) == ("row", pytest.approx(9 * once.rho))
    if kind is AdaCUCB:
        assert gaussian_delta(3 / agent.sigma, thrice.epsilon) <= thrice.delta == 1e-6
    else:
        assert (thrice.epsilon, thrice.delta) == (1.5, 0)
    with pytest.raises(ldp_envs.CannotPlayError, match="epsilon=inf"):
        kind(bandit(epsilon=1))


def test_copies_of_an_unseeded_curator_draw_different_noise():
    agent = AdaPUCB(bandit())
    assert copy.deepcopy(agent).release(0) != agent.release(0)


def check(samples, expected, their_error):
    """Within 3.5 standard errors of the difference."""
    error = math.hypot(stats.sem(samples), their_error)
    assert samples.mean() == pytest.approx(expected, abs=3.5 * error)


def regret(env, agent, seeds):
    return ldp_envs.evaluate(env, agent, seeds, engine="compiled", checkpoints=1).regret[:, -1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "seeds", "at_1", "at_a_tenth"),
    [
        (DPSE, 90, (3798, 9), (5085, 23)),
        (AdaPUCB, 90, (1663, 4), (7633, 5)),
        (AdaPKLUCB, 90, (1538, 3), (7497, 9)),
        (AdaCUCB, 90, (315, 2), (761, 3)),
        (DPUCB, 8, (72_838, 43), (218_066, 45)),
    ],
)
def test_regret_after_a_million_steps(kind, seeds, at_1, at_a_tenth):
    for epsilon, figure in (1, at_1), (0.1, at_a_tenth):
        level = {"rho": epsilon**2 / 2} if kind is AdaCUCB else {"epsilon": epsilon}
        check(regret(bandit(), partial(kind, **level), seeds), *figure)


@pytest.mark.slow
def test_imed():
    check(regret(bandit(), IMED, 24), 65.4, 1.2)


@pytest.mark.slow
def test_dp_imed_locks_on_in_about_three_runs_of_a_hundred():
    final = regret(bandit(epsilon=0.1, trust="central"), "dp-imed", 300)
    assert stats.binomtest(int((final > 10 * 495).sum()), 300, 0.033).pvalue > 0.01
    assert np.median(final) == pytest.approx(495, rel=0.1)


@pytest.mark.slow
def test_gaussian_rewards():
    check(regret(bandit(rewards="clipped-gaussian"), partial(DPSE, epsilon=0.1), 60), 4699, 46)
    means = np.repeat([0.9, 0.8, 0.7, 0.6, 0.5], [1, 5, 5, 5, 4])
    env = bandit(means=means, rewards="gaussian", sigma=1, epsilon=2, horizon=100_000)
    check(regret(env, "ucb", 40), 11_751, 44)


@pytest.mark.slow
def test_pareto_rewards():
    published = partial(RobustDPSE, u=8.142063)
    assert regret(bandit(**HEAVY), published, 1) == pytest.approx(400_000)
    assert np.median(regret(bandit(**HEAVY), partial(published, c=1), 30)) == pytest.approx(
        2159, rel=0.1
    )
    u = 1.55 * (0.9 * 0.55 / 1.55) ** 1.5 / 0.05
    heavier = bandit(**HEAVY, tail_index=1.55)
    check(regret(heavier, partial(RobustDPSE, u=u, v=0.5, c=1), 30), 20_030, 350)


@pytest.mark.slow
def test_logistic_ldp_sgd():
    check(regret(logistic(dim=2, horizon=3000), LDPSGD, 600), 250, 5)
    check(regret(logistic(dim=5, horizon=100_000), LDPSGD, 20), 6100, 310)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "means", "epsilon", "seeds", "figure"),
    [
        (TTUCB, A, math.inf, 500, (5941, 47)),
        (TTUCB, B, math.inf, 100, (53_600, 340)),
        (TTUCB, A, 1, 150, (33_450, 270)),
        (AdaPTT, A, 1, 200, (16_370, 100)),
        (AdaPTT, A, 0.1, 200, (20_120, 140)),
        (AdaPTT, B, 1, 30, (201_000, 600)),
        (DPSE, A, 1, 2000, (12_050, 90)),
        (DPSE, A, 0.1, 1000, (17_290, 100)),
        (DPSE, B, 1, 200, (108_650, 40)),
    ],
)
def test_pulls_until_the_best_arm_is_named(kind, means, epsilon, seeds, figure):
    if kind is TTUCB:
        env, agent = bandit(means=means, epsilon=epsilon), kind
    else:
        env, agent = bandit(means=means), partial(kind, epsilon=epsilon)
    found = ldp_envs.identify(env, agent, seeds, engine="compiled")
    assert found.decided.all() and found.wrong.mean() <= 0.01
    check(found.stopping_times, *figure)
