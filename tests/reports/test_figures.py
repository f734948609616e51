import itertools
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ldp_envs import Guarantee, Result
from ldp_envs._style import agent_line, distinct_lines, legend_labels
from ldp_envs.cli import main
from ldp_envs.reports import panels, plots, tables
from ldp_envs.reports.panels import Look
from ldp_envs.reports.report import report_files
from ldp_envs.store import Manifest, Outcome

ROOT = Path(__file__).parents[2]


def looks(axes):
    return [(to_hex(x.get_color()), x.get_linestyle(), x.get_marker()) for x in axes.get_lines()]


def drawn(panel):
    panel(axes := Figure().add_subplot())
    return axes


def panels_of(cells, **look):
    return plots.panels_by_env(cells, Look(**look))["e"]


def result(agent, finals=(1, 3)):
    steps = np.array([1, 2])
    return Result(agent, (0, 1), steps, np.outer(finals, steps), "python", Guarantee())


@pytest.mark.parametrize("names", [["Mine"] * 500, [f"ucb(c={c})" for c in range(50)]])
def test_no_two_lines_are_alike_however_many(names):
    assert len({tuple(line.values()) for line in distinct_lines(names)}) == len(names)


def test_our_agents_keep_their_look_and_users_agents_get_colours_of_their_own():
    *own, ucb, thompson = distinct_lines([*"abcdefgh", "ucb", "Thompson"])
    assert ucb.items() > agent_line("ucb").items()
    assert thompson.items() > agent_line("thompson").items()
    assert len({line["color"] for line in (*own, ucb, thompson)}) == 10


@pytest.mark.parametrize("line", [{}, {"ls": "dashed"}, {"c": "red"}, {"c": "k", "ls": ":"}])
@pytest.mark.parametrize("agent", ["ucb", "_Mine"])
def test_a_result_is_drawn_unlike_those_before_it(agent, line):
    axes = Figure().add_subplot()
    for _ in range(6):
        result(agent).plot(axes, **line)
    assert len(set(looks(axes))) == len({x.get_text() for x in axes.get_legend().texts}) == 6
    if "c" in line:
        assert {colour for colour, _, _ in looks(axes)} == {to_hex(line["c"])}


def test_long_names_stay_apart_in_a_legend():
    names = [f"{'a' * 30}{middle}{'z' * 60}" for middle in "bc"] + [f"{'a' * 90}(c=1)"]
    labels = legend_labels(names)
    assert len(set(labels)) == 3 and max(map(len, labels)) < 55 and labels[2].endswith("(c=1)")


def test_a_band_stops_at_zero_regret():
    axes, wide = Figure().add_subplot(), result("ucb", finals=(0, 10))
    wide.plot(axes)
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert (wide.margin > wide.mean).all() and heights.min() == 0
    assert heights.max() == pytest.approx(10 + 127.062, abs=1e-3)  # Student's t at 1 degree


def test_a_varied_number_is_the_x_axis(cell):
    grid = itertools.product([40, 5, 10], [1, 2])
    cells = [cell(finals=(n, n + 2 * e), epsilon=e, n_arms=n) for n, e in grid]
    _, second = map(drawn, panels_of(cells).finals(12))
    assert second.get_xlabel() == "n_arms" and second.get_title().endswith("ε = 2")
    assert second.get_lines()[0].get_xydata().tolist() == [[5, 7], [10, 12], [40, 42]]


def test_dozens_of_agents_lose_their_bands_and_are_ranked_by_name(cell):
    env = panels_of([cell(f"agent {i}", finals=(50 - i, 52 - i)) for i in range(45)], paper=True)
    curves, ranking = drawn(env.over_time(1)[0]), drawn(env.rankings(1)[0])
    assert len(set(looks(curves))) == 45 and not curves.collections
    names = [label.get_text() for label in ranking.get_yticklabels()]
    assert names == [f"agent {i}" for i in reversed(range(45))]


def test_a_long_axis_gets_some_panels_and_says_so(cell):
    cells = [cell(n_arms=n) for n in range(2, 52)]
    titles = [drawn(panel).get_title() for panel in panels_of(cells).over_time(3)]
    assert titles == [f"n_arms = {n}, ε = 1" for n in (2, 26, 51)]
    assert "12 of the 50 settings" in plots.left_out(cells) and not plots.left_out(cells[:12])


@pytest.mark.parametrize("finals", [(0, 0), (5,)])
def test_no_regret_or_one_seed_can_be_drawn_on_logarithmic_scales(cell, finals):
    cells = [cell("$x^$ 中", finals, epsilon) for epsilon in (1, math.inf)]
    env = panels_of(cells, log_x=True, log_y=True, paper=True)
    axes = drawn(env.over_time(1)[0])
    assert axes.get_xscale() == axes.get_yscale() == "log"
    assert all(content.startswith(b"%PDF") for content in plots.for_paper(env).values())


@pytest.mark.parametrize(("least", "scale"), [(10, "log"), (0, "symlog")])
def test_one_bad_agent_neither_flattens_the_others_nor_is_hidden(cell, least, scale):
    finals = {"bad": 5000, "a": 100, "b": least}
    env = panels_of([cell(agent, (final, final)) for agent, final in finals.items()])
    curves, final = drawn(env.over_time(1)[0]), drawn(env.finals(1)[0])
    assert curves.get_ylim() == (0, 125) and curves.texts[0].get_text() == "↑ bad ends at 5,000"
    assert final.get_yscale() == scale and "logarithmic" in final.get_ylabel()
    assert final.get_ylim()[0] <= least and final.get_ylim()[1] > 5000


def test_a_bad_agent_adds_no_room_below_negative_regret(cell):
    env = panels_of([cell("bad", (5000, 5000)), cell("a", (9, 9)), cell("b", (-2, -2))])
    assert -4 < env.curve_limits[0] < -2 and -4 < env.final_limits[0] < -2


def test_the_page_and_the_overview_share_one_drawing(cell, monkeypatch):
    drawings, draw = [], panels.draw_over_time
    monkeypatch.setattr(panels, "draw_over_time", lambda *a: drawings.append(a) or draw(*a))
    cells = [cell(finals=(30, 33)), cell(finals=(10, 11), epsilon=math.inf, trust="none")]
    outcome = Outcome(Manifest({}, (), tuple(c.record for c in cells), (0, 1)), cells)
    page = report_files(outcome, ["png", "html"], Look())["report.html"].decode()
    assert len(drawings) == 2 and page.count("<img") == 3
    assert "3.00×" in page and "2.72 times as likely" in page


def test_a_guarantee_that_vary_changes_is_stated_for_each_setting(cell):
    same = [cell(stated="A", n_arms=n) for n in (2, 3)]
    assert tables.guarantees(tables.summarise(same)) == ["At ε = 1: A"]
    differ = [cell(stated="A", delta=0.1), cell(stated="B", delta=0.2)]
    lines = tables.guarantees(tables.summarise(differ))
    assert lines == ["At delta = 0.1, ε = 1: A", "At delta = 0.2, ε = 1: B"]


@pytest.mark.slow
def test_the_example_gives_vector_figures_and_a_table(tmp_path):
    example, out = ROOT / "examples" / "central_privacy.toml", str(tmp_path)
    assert main(["run", str(example), "--horizon", "2000", "--seeds", "3", "--out", out]) == 0
    assert main(["report", out, "--format", "pdf,tex", "--log-x", "--log-y"]) == 0
    for name, points in [("regret.pdf", b"486"), ("final-regret.pdf", b"234")]:
        content = (tmp_path / name).read_bytes()
        assert b"/FontFile2" in content and b"/Type3" not in content
        assert b"/Subtype /Image" not in content and b"/MediaBox [ 0 0 " + points in content
    table = (tmp_path / "summary.tex").read_text()
    assert len(re.findall(r"& \$[\d{},.]+ \\pm", table)) == 5 * 4


def test_report_names_a_bad_format_and_keeps_an_edited_table(tmp_path, capsys):
    store = str(shutil.copytree(ROOT / "tests/runs/format_1", tmp_path / "old"))
    assert main(["report", store, "--format", "pfd"]) == 2
    assert "did you mean 'pdf'" in capsys.readouterr().err
    command = ["report", store, "--format", "tex", "--out", str(tmp_path / "paper")]
    assert main(command) == main(command) == 0
    (table,) = (tmp_path / "paper").glob("[!.]*")
    table.write_text("edited")
    assert main(command) == 2 and table.read_text() == "edited"
