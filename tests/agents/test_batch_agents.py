"""The agents for batched releases, against reference regret and their own definitions."""

import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import special, stats

import ldp_agents
from ldp_agents import DPIMED, DPKLUCB, UCB, LazyDPTS, SuccessiveElimination
from ldp_agents.parts import BatchAgent, private_kl, private_upper_bound
from ldp_envs import evaluate

MEANS = [0.75, 0.625, 0.5, 0.375, 0.25]
KINDS = [getattr(ldp_agents, name) for name in ldp_agents.__all__]
AGENTS = [kind for kind in KINDS if issubclass(kind, BatchAgent)]
every_agent = pytest.mark.parametrize("agent", AGENTS)


def bandit(trust="central", means=MEANS, horizon=100_000, **arguments):
    return gym.make(
        "PrivateBandit-v0", means=means, trust=trust, horizon=horizon, delta=1e-6, **arguments
    )


def final_regret(env, agent, seeds):
    return evaluate(env, agent, seeds, engine="compiled", workers=1).regret[:, -1]


@pytest.mark.parametrize("epsilon", [0.1, 1, 5, 1e6])
def test_the_private_divergence_is_the_minimum_in_its_definition(epsilon):
    for x, y in [(0.5, 0.75), (0, 0.4), (0.1, 0.99), (0.7, 0.71), (0.3, 1)]:
        z = x + (y - x) * np.linspace(0, 1, 100_001) ** 2
        costs = epsilon * (z - x) + special.rel_entr(z, y) + special.rel_entr(1 - z, 1 - y)
        assert private_kl(x, y, epsilon) == pytest.approx(costs.min(), rel=1e-6)


def test_the_index_inverts_the_divergence():
    assert private_upper_bound(0.5, 0.142626, 1.0) == pytest.approx(0.75, abs=1e-6)
    assert private_upper_bound(0.0, math.log(2), math.inf) == pytest.approx(0.5)
    assert private_upper_bound(0.5, 0.6, 1.0) == private_upper_bound(1.0, 0.0, math.inf) == 1


@pytest.mark.parametrize(
    ("agent", "epsilon", "median"),
    [(DPKLUCB, 1, 118.8), (DPKLUCB, 0.25, 286.8), (DPIMED, 1, 78.8), (DPIMED, 0.25, 182.8)],
)
@pytest.mark.slow
def test_reference_medians(agent, epsilon, median):
    regret = final_regret(bandit(epsilon=epsilon), agent, 600)
    # Doubling batches make regret lumpy, so ask that the reference be a median within 3 errors.
    assert np.mean(regret < median - 0.1) < 0.56 and np.mean(regret > median + 0.1) < 0.56
    if (agent, epsilon) == (DPIMED, 0.25):
        assert 0.002 < np.mean(regret > 5000) < 0.025


@pytest.mark.parametrize(("epsilon", "mean", "error"), [(1, 576, 4), (0.25, 1912, 3)])
@pytest.mark.slow
def test_reference_means_of_lazy_dp_ts(epsilon, mean, error):
    regret = final_regret(bandit(epsilon=epsilon), LazyDPTS, 30)
    assert abs(regret.mean() - mean) < 3 * math.hypot(error, stats.sem(regret))


@pytest.mark.slow
def test_secure_aggregation_matches_a_curator_and_shuffling_does_not_lock_on():
    central, secure, shuffle = (
        final_regret(bandit(trust, horizon=30_000), DPKLUCB, 200)
        for trust in ("central", "secure", "shuffle")
    )
    assert np.median(secure) == pytest.approx(np.median(central), rel=0.1)
    assert np.median(shuffle) > 2 * np.median(central) and np.mean(shuffle > 2000) <= 0.01


@pytest.mark.parametrize(
    ("agent", "trust"),
    [
        *((agent, "central") for agent in AGENTS),
        (DPKLUCB, "shuffle"),
        (DPKLUCB, "secure"),
    ],
)
@pytest.mark.parametrize("epsilon", [0.5, math.inf])
@pytest.mark.slow
def test_both_engines_agree(agent, trust, epsilon):
    env = bandit(trust, [0.9, 0.5, 0.1], 1500, epsilon=epsilon, rewards="beta")
    fast, slow = (evaluate(env, agent, 2, engine=e, workers=1) for e in ("compiled", "python"))
    assert np.array_equal(fast.regret, slow.regret)


@every_agent
@pytest.mark.parametrize("trust", ["central", "shuffle", "secure"])
def test_every_agent_learns_under_every_trust(agent, trust):
    result = evaluate(bandit(trust, [0.05, 0.95], 8000), agent, 1, engine="python")
    assert result.regret[0, -1] < 0.3 * 3600  # uniform play scores 3600


@every_agent
def test_the_first_arm_is_uniform(agent):
    env = bandit()
    first = [agent(env, seed=seed).act(None) for seed in range(1000)]
    assert stats.chisquare(np.bincount(first, minlength=5)).pvalue > 0.01
    assert "waiting" in repr(agent(env))


def test_an_arm_is_dropped_in_the_phase_that_the_radius_gives():
    def radius(b):
        level, n = math.log(2 * 2 * b**2 / 0.1), 2 ** (b - 1)
        return math.sqrt(math.log(4 * 2 * b**2 / 0.1) / (2 * n)) + ((2 * level) ** 0.5 + level) / n

    for gap, pulls in [(2.001 * radius(9), 511), (1.999 * radius(9), 1023)]:
        agent, played = SuccessiveElimination(bandit(means=[0.5, 0.5]), seed=0), [0, 0]
        for _ in range(3000):
            arm = agent.act(None)
            played[arm] += 1
            size = (played[arm] + 1) // 2 if played[arm] & (played[arm] + 1) == 0 else 0
            agent.update(None, arm, size * gap * arm, None)
        assert played[0] == pulls


def test_an_agent_that_cannot_use_the_feedback_names_those_that_can():
    with pytest.raises(ValueError, match="use DPIMED, DPKLUCB, LazyDPTS, SuccessiveElimination"):
        UCB(bandit())
    with pytest.raises(ValueError, match=r"DPKLUCB cannot learn .* Thompson"):
        DPKLUCB(bandit("local"))
