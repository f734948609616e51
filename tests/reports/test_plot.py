"""`plot` and `compare` on results and on a sweep's frame."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from ldp_envs import Guarantee, Result, compare, plot
from ldp_envs.cli import main
from ldp_envs.reports import plots
from ldp_envs.reports.panels import Look

INF = math.inf


def frame_of(agents=("ucb", "mine"), epsilons=(0.1, 1, 10, INF), trusts=("local",)):
    """Regret is step/ε + seed, and 10 more for each agent after the first."""
    rows = [
        ("e", agent, epsilon, trust if epsilon < INF else "none", seed, step)
        for agent, trust, epsilon in itertools.product(agents, trusts, epsilons)
        for seed, step in itertools.product(range(3), (10, 20))
    ]
    frame = pd.DataFrame(rows, columns=["env", "agent", "epsilon", "trust", "seed", "step"])
    regret = frame.step / frame.epsilon + frame.seed + 10 * frame.agent.map(agents.index)
    return frame.assign(regret=regret, error=-regret).drop_duplicates()


def drawn(*arguments, **keywords):
    ax = Figure().add_subplot(yscale=keywords.pop("yscale", "linear"))
    assert plot(*arguments, ax=ax, **keywords) is ax
    return ax


def lines(ax):
    return {
        x.get_label(): x.get_xydata().tolist() for x in ax.get_lines() if x.get_label()[0] != "_"
    }


def result(agent, finals):
    steps = np.array([1, 2])
    return Result(agent, (0, 1), steps, np.outer(finals, steps), "python", Guarantee())


def test_over_time_there_is_a_line_for_each_agent_and_setting():
    ax = drawn(frame_of(epsilons=(1, INF)))
    assert lines(ax) == {
        "ucb, ε = 1": [[10, 11], [20, 21]],
        "ucb, ε = ∞": [[10, 1], [20, 1]],
        "mine, ε = 1": [[10, 21], [20, 31]],
        "mine, ε = ∞": [[10, 11], [20, 11]],
    }
    assert len({(x.get_color(), x.get_linestyle()) for x in ax.get_lines()}) == 4
    top = ax.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(21 + stats.t.ppf(0.975, 2) / math.sqrt(3))


def test_against_epsilon_points_lie_at_their_values_and_no_privacy_is_flat():
    ax = drawn(frame_of(), x="epsilon", labels={"UCB": "UCB1", "epsilon": r"$\varepsilon$"})
    assert lines(ax) == {
        "UCB1": [[0.1, 201], [1, 21], [10, 3]],
        "mine": [[0.1, 211], [1, 31], [10, 13]],
        "no privacy (ε = ∞)": [],
    }
    flat = [x for x in ax.get_lines() if x.get_label()[0] == "_"]
    assert [list(x.get_ydata()) for x in flat] == [[1, 1], [11, 11]]
    assert flat[0].get_color() == ax.get_lines()[0].get_color()
    assert ax.get_xlabel() == r"$\varepsilon$" and ax.get_xscale() == "log"


def test_trust_tells_lines_apart_only_where_it_must():
    ax = drawn(frame_of(("ucb",), (1, 2, INF), ("local", "central")), x="epsilon")
    assert set(lines(ax)) == {"ucb, local", "ucb, central", "ucb, none", "no privacy (ε = ∞)"}


def test_a_measure_and_a_varied_key_can_be_the_axes():
    frame = frame_of(("ucb",), (1, 2)).rename(columns={"epsilon": "n_arms"})
    ax = drawn(frame, x="n_arms", y="error", labels={"error": "distance"})
    assert lines(ax) == {"ucb": [[1, -21], [2, -11]]} and ax.get_ylabel() == "distance"


def test_results_are_drawn_alone_or_as_a_list_and_names_stay_text():
    first, second = result("$a^$", (1, 3)), result("$a^$", (5, 7))
    assert lines(drawn(first)) == {r"\$a^\$": [[1, 2], [2, 4]]}
    ax = drawn([first, second])
    assert len(lines(ax)) == 2 and first.plot(ax) is ax and len(lines(ax)) == 3
    ax.figure.draw_without_rendering()


def test_negative_regret_is_shown(cell):
    ax = drawn(result("a", (-1, -3)), yscale="log")
    low = ax.collections[0].get_paths()[0].vertices[:, 1].min()
    assert ax.get_yscale() == "symlog" and low == pytest.approx(-4 - 2 * 12.7062, abs=1e-3)
    for log_y in (False, True):
        env = plots.panels_by_env([cell(finals=(-5, -7)), cell("b")], Look(log_y=log_y))["e"]
        for panel in (*env.over_time(1), *env.finals(1)):
            panel(ax := Figure().add_subplot())
            assert ax.get_ylim()[0] < -6 and ax.get_yscale() == ("symlog" if log_y else "linear")


@pytest.mark.parametrize(
    ("frame", "keywords", "cause"),
    [
        (frame_of().query("step == 20"), {}, "curves=True"),
        (frame_of(), {"x": "epsilom"}, "did you mean 'epsilon'"),
        (frame_of(), {"y": "eror"}, "did you mean 'error'"),
        (frame_of().query("agent == 'UCB'"), {}, "no rows"),
        (frame_of().drop(columns="epsilon"), {}, "tells them apart"),
        (frame_of().groupby("agent").regret.mean().reset_index(), {}, "seed and step"),
    ],
)
def test_a_mistake_is_named(frame, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        drawn(frame, **keywords)


def test_compare_takes_two_cells_of_a_frame():
    frame = frame_of().assign(regret=lambda f: f.regret + f.seed**2 * (f.agent == "mine"))
    a, b = (frame.query(f"agent == '{name}' and epsilon == 1") for name in ("ucb", "mine"))
    found = compare(a, b.sample(frac=1, random_state=0))
    test = stats.ttest_rel(a.query("step == 20").regret, b.query("step == 20").regret)
    assert (found.agents, found.p_value) == (("ucb", "mine"), pytest.approx(test.pvalue))
    assert found.difference + found.margin == pytest.approx(test.confidence_interval().high)
    with pytest.raises(ValueError, match="has 4; choose one value of epsilon and trust"):
        compare(frame.query("agent == 'ucb'"), b)


def test_identify_draws_its_stopping_times(tmp_path, interpreted):
    options = "--agents ttucb --epsilon 2,inf --seeds 3 --set means=0.1,0.9 --out"
    assert main(["identify", *options.split(), str(tmp_path)]) == 0
    assert (tmp_path / "stopping_times.png").read_bytes().startswith(b"\x89PNG")


def test_one_bad_agent_leaves_the_top_and_a_note_says_how_it_ends():
    results = [result("bad", (5000, 5000)), result("a", (50, 50)), result("b", (20, 20))]
    ax = drawn(results)
    ax.figure.draw_without_rendering()
    assert 100 < ax.get_ylim()[1] < 130 and lines(ax)["bad"][-1] == [2, 10_000]
    assert [text.get_text() for text in ax.texts] == ["↑ bad ends at 10,000"]
    ax.autoscale()
    assert ax.get_ylim()[1] > 10_000 and not ax.texts[0].get_text()
    assert drawn(results[:2]).get_ylim()[1] > 10_000  # two lines are there to be compared
    later = result("later", (900, 900)).plot(drawn(results))
    assert later.get_ylim()[1] > 1800


def test_one_bad_agent_makes_final_regret_logarithmic():
    frame = frame_of(("ucb", "mine", "bad"), (1, 2, INF))
    assert drawn(frame, x="epsilon").get_yscale() == "linear"
    frame.loc[frame.agent == "bad", "regret"] = 5000
    ax = drawn(frame, x="epsilon")
    assert ax.get_yscale() == "log" and ax.get_ylim()[0] < 1 and ax.get_ylim()[1] > 5000
    assert drawn(frame.assign(error=frame.regret), "epsilon", "error").get_yscale() == "linear"


def test_bars_at_one_epsilon_stand_apart():
    ax = drawn(frame_of(("a", "b", "c")), x="epsilon")
    ax.figure.draw_without_rendering()
    across = [
        bars.get_transform().transform(bars.get_segments()[0])[0, 0] for bars in ax.collections
    ]
    assert (np.diff(across) > 4).all() and ax.bbox.x0 < across[0]
    assert across[1] == pytest.approx(ax.transData.transform((0.1, 1))[0])
