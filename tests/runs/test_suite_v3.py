"""Version 3 of the suite, which is the homework's: its stored references and its scorecard."""

import hashlib
import math
from dataclasses import replace

import numpy as np
import pytest

from ldp_envs.experiments.suite import choose_tasks, reference, run_suite
from ldp_envs.experiments.suite.playing import final_regrets

TASKS = choose_tasks(version=3)
STALE = "run benchmarks/suite_reference.py --version 3"


def test_the_tasks_are_frozen():
    text = str([(t.name, t.env_id, sorted(t.arguments.items()), t.seeds) for t in TASKS])
    text += str([f"{reference.uniform_regret(task).sum():.1f}" for task in TASKS])
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "102b7b552cef"


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_uniform_play_loses_what_the_best_of_ten_uniform_means_gains(task):
    assert choose_tasks(task.name) == (task,)
    regrets = reference.uniform_regret(task)
    error = np.std(regrets) / math.sqrt(task.seeds)
    assert regrets.mean() == pytest.approx(100_000 * (10 / 11 - 1 / 2), abs=3 * error)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_what_scorecards_quote_replays(task):
    entry, (name, _) = reference.stored(3)[task.name], reference.stored_yardstick(task).best
    (regret,) = final_regrets(name, replace(task, seeds=1))
    assert regret == pytest.approx(entry["agents"][name]["regrets"][0], abs=1e-5), STALE
    assert reference.probe(task) == pytest.approx(entry["probe"]), STALE


def test_a_scorecard_has_no_column_for_greedy_rules():
    card = run_suite("ucb", version=3)
    header, rows = card.table()
    assert header == ["task", "privacy", "score", "best reference", "by"]
    assert {len(row) for row in rows} == {5} and "log₂" in card.legend
