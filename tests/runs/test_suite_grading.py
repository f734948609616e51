"""Many agents on the suite: ranks, secret seeds, time limits and resuming."""

import sys
import warnings
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import ldp_envs
from ldp_envs.cli import main
from ldp_envs.experiments.suite import rank_agents, run_suite, write_report

STUDENT = """
import os, ldp_envs
{top}
class Agent:
    def __init__(self, env, seed=None):
        self.n_arms = int(env.action_space.n)

    def act(self, obs):
        {act}

    def update(self, obs, action, reward, next_obs):
        pass
"""
GREEDY = "return int((obs[self.n_arms : -1] + obs[: self.n_arms]).argmax())"


@pytest.fixture
def hand_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write(name, act="return 0", top=""):
        Path(name).mkdir(exist_ok=True)
        Path(name, "handed_in.py").write_text(STUDENT.format(act=act, top=top))
        return f"{name}/handed_in.py:Agent"

    yield write
    sys.modules.pop("handed_in", None)


def test_a_class_is_ranked_under_the_given_names(hand_in, capsys):
    fixed, good = hand_in("bo"), hand_in("ada", GREEDY)
    broken, missing = hand_in("cy", top="raise SystemExit"), "nobody.py:Agent"
    options = ["--tasks", "open,local", "--seeds", "4"]
    Path("results/suite/store").mkdir(parents=True)
    Path("results/suite/store/secret-seed").write_text("80417265093318\n")
    assert (
        main(["suite", "--agent", f"{broken},{fixed}, {good}", "--agent", missing, *options]) == 1
    )
    assert f"failed {missing} on open, local: cannot load" in capsys.readouterr().out
    table = pd.read_csv("results/suite/scorecard.csv").set_index(["agent", "task"])
    assert (
        table.index[0] == (good, "open")
        and table["rank"][broken, "open"] == table["rank"][missing, "open"]
    )
    assert table.mean_score[good, "open"] == pytest.approx(table.score[good].mean())
    seeds = pd.read_csv("results/suite/seeds.csv").query("task == 'local'")
    a, b = (seeds.regret[seeds.agent == name].to_numpy() for name in (fixed, good))
    test, row = stats.ttest_rel(a, b), table.loc[fixed, "local"]
    assert (row.leader, row.p_value) == (good, pytest.approx(test.pvalue))
    assert row.difference + row.difference_margin == pytest.approx(test.confidence_interval().high)
    alone = run_suite(good, "local", seeds=4, seed=80417265093318)
    assert b == pytest.approx(alone["local"].regrets)


def test_a_secret_seed_draws_fresh_instances_and_is_written_nowhere(hand_in):
    agent, secret = hand_in("ada", GREEDY), 80417265093318
    cards = [run_suite(agent, "open", seeds=3, seed=s, store="out") for s in (None, secret, 1)]
    assert len({card["open"].regrets for card in cards}) == 3
    assert len({card["open"].yardstick.uniform for card in cards}) == 3
    assert run_suite(agent, "open", seeds=3, seed=secret) == cards[1]
    assert run_suite("uniform", "open", seeds=3, seed=secret)["open"].score.value == 0
    assert "secret" in write_report(cards[1], "out").read_text("utf-8")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert not any(str(secret).encode() in path.read_bytes() for path in files)


def test_a_run_resumes_until_the_agent_changes(hand_in):
    def row(seeds):
        return run_suite(agent, "open", seeds=seeds, store="out")["open"]

    agent = hand_in("ada")
    first, again, more = row(2), row(2), row(3)
    assert [r.engine for r in (first, again, more, row(3))] == ["python", "stored"] * 2
    assert first == again and more == run_suite(agent, "open", seeds=3)["open"]
    hand_in("ada", "return 1")
    assert row(2).regrets != first.regrets


@pytest.mark.slow
def test_hanging_and_crashing_fail_one_task_and_the_rest_go_on(hand_in):
    hang = "while self.n_arms == 10: pass\n        os._exit(1)"
    agents = [hand_in("ada", hang), hand_in("bo", top="while True: pass"), hand_in("cy")]
    ranking = rank_agents(agents, "open,many", seeds=2, seed=1, timeout=5)
    assert [[row.reason for row in ranking[name].rows] for name in agents] == [
        ["timed out after 5 s", "the agent's process crashed or was killed"],
        ["timed out after 5 s while loading"] * 2,
        ["", ""],
    ]
    assert ranking[agents[2]].rows == run_suite(agents[2], "open,many", seeds=2, seed=1).rows


def test_a_notebook_shows_a_table_in_which_users_text_stays_text():
    def declines(env, seed):
        raise ldp_envs.CannotPlayError("<script>")

    ranking = rank_agents({"<b>$x$": declines, "=1": declines}, "rival", version=2)
    for html in (ranking._repr_html_(), ranking["<b>$x$"]._repr_html_()):
        assert "<table>" in html and "&lt;script&gt;" in html and "&lt;b&gt;$x$" in html
        assert "<script>" not in html and "<b>" not in html
        assert str(ranking["=1"]["rival"].greedy[1]) in html
    assert ranking.to_frame().empty and ranking.rank("=1") == 1
    with pytest.raises(ValueError, match="skipped rival"):
        ranking.difference("=1", "<b>$x$", "rival")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--version", "4"], "version must be"),
        (["--tasks", "rival", "--version", "1"], "belongs to version 2, not 1"),
        (["--tasks", "rival,open"], "play them in two runs"),
        (["--seeds", "0"], "seeds must be"),
        (["--seed", "-1"], "seed must be"),
        (["--timeout", "0"], "timeout must be"),
        (["--observation", "raw"], "unknown observation"),
        (["--agent", "ucb"], "two agents are called 'ucb'"),
    ],
)
def test_bad_options_stop_before_any_task(args, cause, hand_in, capsys):
    assert main(["suite", "--agent", "ucb", *args]) == 2
    assert cause in capsys.readouterr().err and not Path("results").exists()


@pytest.mark.slow
def test_a_warning_outlives_the_time_limit(tmp_path, capsys):
    (tmp_path / "stuck.py").write_text(
        "import time, warnings\n"
        "def Agent(env, seed):\n"
        "    warnings.warn('why it is slow')\n"
        "    time.sleep(600)\n"
    )
    agent = f"{tmp_path / 'stuck.py'}:Agent"
    options = ["--tasks", "open", "--timeout", "3", "--out", str(tmp_path / "out")]
    with warnings.catch_warnings(action="default"):
        assert main(["suite", "--agent", agent, *options]) == 1
    printed = capsys.readouterr()
    assert "why it is slow" in printed.err and "@ldp_envs.compiled" in printed.out
