"""The homework's bands and answers, against a simulation that shares no code with the library."""

import functools
import itertools
import math
import re
import shlex
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ldp_envs
from ldp_envs.cli import main
from ldp_envs.experiments.suite import choose_tasks, run_suite
from ldp_envs.play import find_agent

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "examples" / "homework"
ASSIGNMENT = (ROOT / "docs" / "homework.md").read_text("utf-8")
ANSWERS = " ".join((FOLDER / "solution.md").read_text("utf-8").split())
BANDS = [*map(float, re.findall(r"score of at least ([\d.]+)", ASSIGNMENT))]

EPSILONS, ARMS, HORIZON, GRADED = (1, 0.1, 0.01), 10, 100_000, 500
UNIFORM = HORIZON * (ARMS / (ARMS + 1) - 1 / 2)  # the best of K uniform means is K/(K + 1)


def simulate(bonus, clip, tries, epsilon, instances, rng):
    """Each instance's regret, when whole batches go to the largest mean plus `bonus`.

    As in the starter, an arm's t is the step of its last release.
    """
    means, rows = rng.random((instances, ARMS)), np.arange(instances)
    gaps = means.max(axis=1, keepdims=True) - means
    sums, pulls, released_at = np.zeros((3, instances, ARMS))
    steps, regret = np.zeros((2, instances))
    while steps.min() < HORIZON:
        n, t = np.maximum(pulls, 1), np.maximum(released_at, 1)
        arm = np.where(pulls < tries, np.inf, sums / n + bonus(n, t, epsilon)).argmax(axis=1)
        size = np.minimum(pulls[rows, arm] + 1, HORIZON - steps)
        release = rng.binomial(size.astype(int), means[rows, arm])
        release = release + rng.laplace(0, 1 / epsilon, instances)
        sums[rows, arm] += release.clip(0, size) if clip else release
        pulls[rows, arm] += size
        steps += size
        released_at[rows, arm] = steps
        regret += size * gaps[rows, arm]
    return regret


def simulated_score(bonus, clip, tries=1, instances=4000, seed=0):
    """The mean score, and the standard error that it has on as many instances as are graded."""
    rng = np.random.default_rng(seed)
    regrets = np.array([simulate(bonus, clip, tries, e, instances, rng) for e in EPSILONS])
    errors = regrets.std(axis=1) / regrets.mean(axis=1) / math.sqrt(GRADED) / math.log(2)
    return np.log2(UNIFORM / regrets.mean(axis=1)).mean(), math.hypot(*errors) / len(EPSILONS)


def no_bonus(n, t, epsilon):
    return 0


def ucb(n, t, epsilon):
    return np.sqrt(2 * np.log(t) / n)


def both_bars(n, t, epsilon):
    return 1 / np.sqrt(n) + 3 / (epsilon * n)


def bands_reached(score, error):
    assert all(abs(score - band) >= 2 * error for band in BANDS), (score, error)
    return sum(score >= band for band in BANDS)


@pytest.mark.parametrize(
    ("row", "bonus", "clip", "bands"),
    [
        ("as they come | none: the starter", no_bonus, False, 0),
        (r"as they come | UCB's $\sqrt{2 \ln t / n}$", ucb, False, 1),
        ("clipped | UCB's", ucb, True, 2),
        ("as they come | both error bars", both_bars, False, 2),
        ("clipped | both error bars: the solution", both_bars, True, 3),
    ],
    ids=["starter", "ucb", "clipped ucb", "error bars", "solution"],
)
def test_each_idea_reaches_its_band_and_the_top_one_needs_both(row, bonus, clip, bands):
    score, error = simulated_score(bonus, clip)
    assert bands_reached(score, error) == bands
    (quoted,) = re.findall(re.escape(row) + r" \| ([\d.]+) \|", ANSWERS)
    assert float(quoted) == pytest.approx(score, abs=0.05 + 2 * error)


BLIND = {
    "root": lambda n, rng: 1 / np.sqrt(n),
    "moss": lambda n, rng: np.sqrt(np.log(HORIZON / ARMS / n).clip(0) / n),
    "thompson": lambda n, rng: rng.standard_normal(n.shape) / np.sqrt(n),
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", BLIND)
def test_a_tuned_blind_rule_stays_between_the_last_two_bands(rule):
    rng = np.random.default_rng(1)

    def scored(setting, **sizes):
        c, tries, clip = setting
        return simulated_score(lambda n, t, _: c * BLIND[rule](n, rng), clip, tries, **sizes)

    grid = itertools.product((1, 1.4, 2, 2.8, 4, 5.6), (1, 63), (False, True))
    best = max(grid, key=lambda setting: scored(setting, instances=300, seed=2)[0])
    assert bands_reached(*scored(best)) == 2


def graded(file, *options):
    """The mean score and its standard error, from the assignment's own command."""
    (command,) = re.findall(r"^ldp-envs (.*)", ASSIGNMENT, flags=re.M)
    arguments = [word.replace("ada.py", str(file)) for word in shlex.split(command)]
    assert main([*arguments, *options]) == 0
    card = pd.read_csv("results/suite/scorecard.csv")
    assert list(card["seeds"]) == [GRADED] * 3
    return card["score"].mean(), math.hypot(*card["score_margin"]) / 1.96 / 3


@pytest.mark.slow
def test_the_assignments_command_gives_the_solution_its_quoted_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    score, error = graded(FOLDER / "solution.py")
    assert bands_reached(score, error) == 3
    assert f"the solution | {score:.1f} |" in ANSWERS
    assert score == pytest.approx(simulated_score(both_bars, True)[0], abs=2.5 * error)


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("secret", ["1618033988749", "1414213562373"])
def test_the_bands_hold_under_secret_seeds(secret, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    greedy = "return self.clicks[arm] / self.pulls[arm]"
    explorer = f"{greedy} + np.sqrt(2 * np.log(self.steps) / self.pulls[arm])"
    starter = (FOLDER / "starter.py").read_text("utf-8")
    Path("ada.py").write_text(starter.replace(greedy, explorer), "utf-8")
    files = FOLDER / "starter.py", "ada.py", FOLDER / "solution.py"
    assert [bands_reached(*graded(file, "--seed", secret)) for file in files] == [0, 1, 3]


@pytest.mark.parametrize("file", ["starter", "solution"])
def test_an_agent_learns_from_each_release_and_from_nothing_else(file):
    env = choose_tasks("curator-0.1")[0].make()
    agent, (obs, _) = find_agent(f"{FOLDER / file}.py:Agent")(env, seed=0), env.reset(seed=0)
    releases = []
    for _ in range(20):
        obs, reward, *_ = env.step(3)
        agent.update(obs, 3, reward, obs)
        releases += [reward] * (reward != 0)
    kept = np.clip(releases, 0, [1, 2, 4, 8]) if file == "solution" else releases
    bonus = both_bars(15, 20, 0.1) if file == "solution" else 0
    assert agent.last_scores()[3] == pytest.approx(sum(kept) / 15 + bonus)


def test_the_tasks_are_as_the_assignment_says_and_hide_the_truth():
    for task, epsilon in zip(choose_tasks(version=3), EPSILONS, strict=True):
        own = {"n_arms": ARMS, "horizon": HORIZON, "trust": "central", "epsilon": epsilon}
        assert task.arguments == own and task.seeds == GRADED
        assert ldp_envs.guarantee(task.make()).epsilon == epsilon
        deviations = ldp_envs.feedback(task.make()).batches.deviations
        assert deviations == pytest.approx([math.sqrt(2) / epsilon] * len(deviations), rel=1e-4)

    card = run_suite(lambda env, seed: ldp_envs.ground_truth(env), version=3)
    assert card.tally == "3 failed" and "only spaces and feedback" in card.rows[0].reason
    card = run_suite("dp-ucb", version=3)  # which would need raw clicks
    assert card.tally == "3 skipped"


def test_question_1_a_release_beyond_the_batch_says_no_more_than_its_end():
    density = functools.partial(stats.laplace.pdf, scale=1 / 0.1)
    for release in 37, 500:
        clicked, not_clicked = density(release, loc=31), density(release, loc=30)
        assert f"{clicked / (clicked + not_clicked):.1%}" == "52.5%"
    assert ANSWERS.count("52.5%") == 2
    for far, end in (500, 64), (-150, 0):
        ratios = density(far, loc=np.arange(65)) / density(end, loc=np.arange(65))
        assert ratios == pytest.approx(ratios[0], rel=1e-9, abs=0)


def test_question_2_noise_and_chance_are_equal_at_8_over_epsilon_squared():
    sizes = [round(stats.laplace.var(scale=1 / e) / stats.bernoulli.var(0.5)) for e in EPSILONS]
    assert "which is {}, {} and {:,} pulls".format(*sizes) in ANSWERS
    env = gym.make("PrivateBandit-v0", means=[0.5, 0.5], trust="central", epsilon=1.0)
    releases = []
    for seed in range(1500):
        env.reset(seed=seed)
        releases.append([env.step(0)[1] for _ in range(15)][-1])  # the batch of 8
    assert np.var(releases) == pytest.approx(2 * stats.binom.var(8, 0.5), rel=0.1)


def test_question_3_running_totals_cost_100_epsilon():
    totals = np.arange(100)  # if all clicked but the first user
    releases = totals + 1.5
    clicked, not_clicked = (stats.laplace.logpdf(releases, totals + x, 1 / 0.1) for x in (1, 0))
    assert (clicked - not_clicked).sum() == pytest.approx(100 * 0.1)
    assert "Only 100ε protects" in ANSWERS
