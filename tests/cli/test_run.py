import math
import re

import pandas as pd
import pytest

from ldp_envs.cli import main
from ldp_envs.cli.options import parse_value


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_first_run_writes_its_three_files(tmp_path, capsys):
    assert main(["run"]) == 0
    printed, summary = capsys.readouterr().out, pd.read_csv("results/summary.csv")
    assert "local differential privacy with ε = 0.5" in printed and "±" in printed
    assert len(summary) == 12 and set(summary.horizon) == {20_000} and set(summary.seeds) == {100}
    thompson = summary[summary.agent == "thompson"].set_index("epsilon").regret_mean
    assert thompson.to_dict() == pytest.approx({0.5: 471, 1: 172, math.inf: 41}, rel=0.15)
    assert (tmp_path / "results/regret.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 4


STUCK = """
class Stuck:
    def __init__(self, env, seed=None): ...
    def act(self, obs): return 0
    def update(self, obs, action, reward, next_obs): ...
    def recommend(self): return 0
"""


def test_the_default_arms_do_not_favour_arm_0(tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK)
    options = ["--agents", "stuck.py:Stuck", "--epsilon", "1", "--horizon", "10", "--seeds", "400"]
    assert main(["run", *options]) == main(["identify", *options]) == 0
    assert pd.read_csv("results/summary.csv").regret_mean[0] == pytest.approx(10 * 0.25, abs=0.25)
    named = pd.read_csv("results/identify/stopping_times.csv")
    assert named.correct.mean() == pytest.approx(1 / 5, abs=0.06)


def test_a_users_text_stays_text(tmp_path, capsys):
    name = "=1+[bold]$x^$&lt;.csv"
    (tmp_path / name).write_text("x;<script>;Kind\n1,5;1;a\n2,5;1;b\n;1;a\n0,5;1;b\n")
    options = ["--label", "kind", "--agents", "linucb", "--epsilon", "1", "--seeds", "1"]
    assert main(["run", "--data", name, *options]) == 0
    printed = capsys.readouterr().out
    assert name in printed and "Left out 1 of 4 rows" in printed
    assert pd.read_csv("results/summary.csv").env[0] == f"'{name}"
    page = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page and "&amp;lt;" in page


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --epsilon 0", "epsilon must be positive"),
        ("run --epsilon one", "epsilon must be a number"),
        ("run --agents ucb,tompson", "did you mean 'thompson'"),
        ("run --agents nowhere:Agent", "cannot load"),
        ("run --horizon 1e15", "horizon must be"),
        ("run --seeds many", "--seeds"),
        ("run --set n_arms", "NAME=VALUE"),
        ("run --set n_arm=3", "did you mean 'n_arms'"),
        ("run --set mechanism=gaussian", "needs delta"),
        ("run --set epsilon=1 --epsilon 2", "not both"),
        ("run --data missing.csv --label y", "missing.csv"),
        ("run --data penguins --label kind", "kind"),
        ("run --label y", "--label needs --data"),
        ("run missing.toml", "missing.toml"),
        ("run --colour red", "--colour"),
        ("report nowhere", "no stored results"),
    ],
)
def test_an_error_is_one_line(capsys, command, cause):
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and cause in line


def test_set_reads_values_as_people_type_them():
    texts = ["3", "1e-5", "0.9,0.1", "[0.9, 0.1]", "True", "false", "none", "inf", "arm"]
    values = [3, 1e-5, [0.9, 0.1], [0.9, 0.1], True, False, None, math.inf, "arm"]
    assert [parse_value(text) for text in texts] == values


def test_list_names_envs_mechanisms_and_agents(capsys):
    assert main(["list"]) == 0
    assert {"PrivateBandit-v0", "laplace", "linucb"} <= set(capsys.readouterr().out.split())
