"""The commands show what they read, what ε covers, and numbers that can be told apart."""

import re
from pathlib import Path

import gymnasium as gym
import pandas as pd
import pytest
from matplotlib.text import Text

import ldp_envs
from ldp_envs.cli import main
from ldp_envs.reports import plots
from ldp_envs.reports.formats import pixels
from ldp_envs.reports.privacy import privacy_note
from ldp_envs.store import read_sweep

ROLES = "--action arm --reward click"
QUICK = "--agents uniform --epsilon 1 --seeds 2"
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, interpreted):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        printed = "".join(capsys.readouterr())
        assert not CONTROL.search(printed)
        return " ".join(re.sub("─", "", printed).split())

    return run


def write_log(name, **arms):
    """Each arm is `(rows, ones)`. The arms take turns, and so do the ones."""
    rows = [
        (row / size, arm, int(row * ones % size < ones))
        for arm, (size, ones) in arms.items()
        for row in range(size)
    ]
    Path(name).write_text("arm,click\n" + "".join(f"{a},{r}\n" for _, a, r in sorted(rows)))


def test_run_report_and_the_page_list_the_arms_before_any_regret(command):
    write_log("clean.csv", new=(300, 90), old=(400, 40))
    arms = "range is 0 to 1. arm rows mean new 300 0.3 old 400 0.1"
    for line in (f"run --data clean.csv {ROLES} {QUICK}", "report results"):
        printed = command(line)
        assert printed.index(arms) < printed.index("Regret after")
    page = " ".join(re.sub("<.*?>", " ", Path("results/report.html").read_text("utf-8")).split())
    assert page.index(arms) < page.index("Regret after")


def test_a_labelled_table_lists_its_labels(command):
    printed = command(f"run --data penguins {QUICK}")
    assert "Adelie 146 0.4384 Gentoo 119 0.3574 Chinstrap 68 0.2042" in printed


@pytest.mark.parametrize(
    "log",
    [
        f"--data clean.csv {ROLES}",
        "--env PrivateLoggedBandit-v0 --set data=clean.csv --set action=arm --set reward=click",
    ],
)
def test_identify_takes_a_log_for_as_many_steps_as_it_has(command, log):
    write_log("clean.csv", new=(300, 90), old=(400, 40))
    printed = command(f"identify {log} --agents ttucb --epsilon 1 --seeds 2")
    assert printed.index("new 300 0.3 old 400 0.1") < printed.index("over 300")


def test_a_small_regret_keeps_its_digits(command):
    write_log("rare.csv", A=(2000, 2), B=(2000, 3))
    printed = command(f"run --data rare.csv {ROLES} --agents uniform --epsilon 1 --seeds 20")
    assert "0.500 ± 0.005 0.502 0.488 to 0.513" in printed
    command("report results --format tex")
    assert r"0.500 \pm 0.005" in Path("results/summary.tex").read_text("utf-8")
    env = gym.make("PrivateLoggedBandit-v0", data="rare.csv", action="arm", reward="click")
    result, other = (ldp_envs.evaluate(env, agent, 20) for agent in ("uniform", "epsilon-greedy"))
    assert "0.500 ± 0.005" in repr(result) and "0.488 to 0.513" in result._repr_html_()
    assert not re.search(r"± 0\.0 ", repr(ldp_envs.compare(result, other)))


def test_the_terminal_and_the_summary_say_that_their_figures_are_not_private(command):
    said = "not private: ε covers only what the agent saw"
    assert said in command(f"run {QUICK} --horizon 10")
    assert pd.read_csv("results/summary.csv").note.str.contains(said).all()


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        (
            "--agents thompson,adap-ucb --horizon 20",
            ["thompson (local)", "adap-ucb (central)", "protects each user's reward."],
        ),
        (
            "--data penguins --agents uniform --horizon 3330",
            ["Trust: local.", "each row's reward, but not their features", "pays 10 at"],
        ),
    ],
)
def test_every_table_and_figure_says_what_epsilon_covers(command, monkeypatch, options, phrases):
    figures = []

    def texts(figure):
        figures.append(" ".join(" ".join(t.get_text() for t in figure.findobj(Text)).split()))
        return b""

    monkeypatch.setattr(plots, "pdf", texts)
    monkeypatch.setattr(plots, "pixels", lambda figure: texts(figure) or pixels(figure))
    command(f"run {options} --epsilon 1 --seeds 2")
    command("report results --format tex,pdf")
    latex = Path("results/summary.tex").read_text("utf-8")
    printed = " ".join(re.sub(r"(?m)^%.*|} \\\\\n\\multicolumn.*?scriptsize", "", latex).split())
    assert len(figures) == 5
    for text in (*figures, printed):
        assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("store", "protected"), [("format_1", "user"), ("format_2", "user"), ("format_2_log", "row")]
)
def test_an_older_store_tells_what_was_protected(store, protected):
    _, outcome = read_sweep(Path(__file__).parents[1] / "runs" / store)
    assert f"protects each {protected}'s reward" in privacy_note(outcome.manifest.cells)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run empty.toml", "empty.toml has no settings"),
        ("run --agents ucb thompson", "--agents ucb,thompson"),
        ("run --agents ucb --epsilon 1 2", "--epsilon 1,2"),
        ("run --agents ucb thompson greedy", "lists take commas"),
        ("identify --agents ttucb dp-se", "--agents ttucb,dp-se"),
        ("run clean.csv", "--data clean.csv"),
        ("run penguins", "--data penguins"),
        ("run dots.toml", "dots.toml is nested too deeply"),
        ("run quoted.toml", "quoted.toml is nested too deeply"),
        ("run nested.toml", "nested.toml is nested too deeply"),
        ("run deep.toml", "deep.toml is nested too deeply"),
        ("run large.toml", "large.toml is past the limit of 10 MB"),
    ],
)
def test_a_slip_on_the_command_line_is_named(command, line, cause):
    files = {
        "empty.toml": "# nothing yet\n",
        "clean.csv": "arm,click\na,1\n",
        "dots.toml": "a." * 40_000 + "a = 1",
        "quoted.toml": "x = {" + '"a b" . ' * 40_000 + "a = 1}",
        "nested.toml": "a = " + "[" * 5000 + "]" * 5000,
        "deep.toml": "seeds = " + "[" * 200 + "]" * 200,
        "large.toml": "#" * 10_000_001,
    }
    for name in files.keys() & line.split():
        Path(name).write_text(files[name])
    assert cause in command(line, status=2)


def test_a_line_of_thousands_of_means_loads():
    Path("many.toml").write_text(f"[[envs]]\nmeans = {[0.25, 0.5] * 2500}")
    assert len(ldp_envs.sweep("many.toml", agents="uniform", horizon=2, seeds=1)) == 1


def test_no_name_prints_a_control_character(command):
    Path("name.toml").write_text('horizon = 5\n[[envs]]\nname = "\\u001b[31mred\\u009b"')
    assert "?[31mred?" in command(f"run name.toml {QUICK}")
    Path("key.toml").write_text('[[envs]]\nid = "\\u001b[31m:Id"')
    command("run key.toml", status=2)
