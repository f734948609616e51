"""`plot`: results as a figure that is the user's to edit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ldp_envs._style import LineStyle, legend_labels, literal
from ldp_envs.checks import check_choice
from ldp_envs.core.registry import squeeze
from ldp_envs.play import drawing, outliers
from ldp_envs.play.frames import Level, Runs, cells_of
from ldp_envs.play.intervals import mean_with_band
from ldp_envs.play.result import Result

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SYMBOLS = {"epsilon": "ε"}


def plot(
    results: "Result | Iterable[Result] | pd.DataFrame",
    x: str = "step",
    y: str = "regret",
    ax: "Axes | None" = None,
    labels: Mapping[str, str] | None = None,
) -> "Axes":
    """Draw the mean over seeds and its 95% interval, with a line for each agent and setting.

    An agent with far more regret than the rest does not flatten them. Against time it leaves the
    top, where a note says how it ends; `ax.autoscale()` shows it whole. Against anything else, the
    scale of regret is logarithmic. An Axes with lines, limits or a scale of yours is left as it is.

    Args:
        results: A `Result`, a list of them, or a sweep's frame or any slice of its rows.
        x: "step", for which a frame needs `curves=True`. Or "epsilon" or a key of `vary`: then the
            last step is drawn, and ε = ∞ is a horizontal line.
        y: "regret", or the name of a measure.
        ax: Where to draw; pyplot's current Axes by default.
        labels: New names for agents and axes, as in `{"ucb": "UCB1", "epsilon": "budget"}`. They go
            to matplotlib as they are, so they may hold mathematics.

    >>> import gymnasium as gym, ldp_envs
    >>> from matplotlib.figure import Figure
    >>> result = ldp_envs.evaluate(gym.make("PrivateBandit-v0"), "ucb", 2, engine="python")
    >>> ax = plot(result, ax=Figure().add_subplot(), labels={"ucb": "UCB1"})
    >>> ax.get_lines()[0].get_label()
    'UCB1'
    """
    cells, names = _cells(results, y), _Names(labels or {})
    check_choice("x", x, ["step", *(axis for axis in cells[0].place if axis != "agent")])
    if x == "step" and all(len(cell.steps) == 1 for cell in cells):
        raise ValueError(
            'these runs hold only their last step; ask for curves=True, or give x="epsilon"'
        )
    ax, lines = ax or drawing.current_axes(), list[tuple[list[Runs], LineStyle]]()
    untouched = not ax.has_data() and ax.get_autoscaley_on() and ax.get_yscale() == "linear"
    bad = _bad_agents(cells, x) if untouched and y == "regret" else []
    for label, members in _lines(cells, x, names):
        drawn = [*drawing.lines_on(ax), *(line for _, line in lines)]
        agent = str(members[0].place.get("agent", ""))
        lines.append((members, drawing.new_line(drawn, agent, label=label)))
    if x == "step":
        curves = [drawing.draw_over_time(ax, c.steps, c.values, line) for (c,), line in lines]
        if bad:
            _zoom_in(ax, [cell for cell in cells if cell.place["agent"] not in bad])
            outliers.name_lines_above(ax, curves)
    else:
        finals = [({c.place[x]: c.values[:, -1] for c in members}, line) for members, line in lines]
        levels = drawing.in_order(cell.place[x] for cell in cells)
        if drawing.draw_finals(ax, finals, levels, is_epsilon=x == "epsilon"):
            ax.plot([], [], **drawing.NO_PRIVACY)
        if bad:
            ax.set_yscale("log" if all(c.values[:, -1].mean() > 0 for c in cells) else "symlog")
            outliers.plain_log_ticks(ax.yaxis)
    usual = f"{'final ' * (x != 'step')}{literal(y)} (mean, 95% interval)"
    usual += "\non a logarithmic scale" * bool(bad and x != "step")
    ax.set(xlabel=names.of(x), ylabel=names.of(y, usual))
    ax.legend(loc="upper left" if bad and x == "step" else None)  # the note is at the upper right
    return ax


def _bad_agents(cells: Sequence[Runs], x: str) -> list[Level]:
    heights: dict[Level, float] = {}
    for cell in cells:
        agent, (_, _, high) = cell.place.get("agent", ""), mean_with_band(cell.values)
        heights[agent] = max(heights.get(agent, 0.0), high.max() if x == "step" else high[-1])
    return outliers.far_above(heights)


def _zoom_in(ax: "Axes", cells: Sequence[Runs]) -> None:
    """Fit the view to these cells, until the user draws more or changes the scale."""
    top = outliers.HEADROOM * max(mean_with_band(cell.values)[2].max() for cell in cells)
    if top < ax.dataLim.ymax:
        ax.set_ylim(min(ax.dataLim.ymin, 0) - 0.03 * top, top, auto=None)


class _Names:
    """The user's labels. As everywhere, "UCB" and "ucb" are one name."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = {squeeze(str(name)): str(label) for name, label in labels.items()}

    def of(self, name: Level, usual: str | None = None) -> str:
        text = drawing.level_text(name)
        return self.labels.get(squeeze(text), usual or legend_labels([_SYMBOLS.get(text, text)])[0])


def _cells(results: "Result | Iterable[Result] | pd.DataFrame", y: str) -> list[Runs]:
    import pandas as pd

    if isinstance(results, pd.DataFrame):
        return cells_of(results, y)
    listed = list(results) if isinstance(results, Iterable) else [results]
    if not listed or not all(isinstance(result, Result) for result in listed):
        raise TypeError(f"plot takes a Result, a list of them or a sweep's frame, got {results!r}")
    cells = []
    for result in listed:
        stated, values = result.guarantee, {"regret": result.regret, **result.measures}
        place: dict[str, Level] = {
            "agent": result.agent,
            "epsilon": stated.epsilon,
            "trust": stated.trust,
        }
        cells.append(Runs(place, result.seeds, result.steps, values[check_choice("y", y, values)]))
    return cells


def _lines(cells: Sequence[Runs], x: str, names: _Names) -> list[tuple[str, list[Runs]]]:
    """Each line's label and its cells. The label names the axes on which the lines differ."""
    axes = [axis for axis in cells[0].place if len({cell.place[axis] for cell in cells}) > 1]
    others = [axis for axis in axes if axis != "trust"]
    apart = {tuple(cell.place[axis] for axis in others) for cell in cells}
    private = {cell.place["trust"] for cell in cells} - {"none"} if "trust" in axes else set()
    if len(apart) == len(cells) and len(private) < 2:  # trust is "none" at ε = ∞, and no more
        axes = others
    lines: list[tuple[str, list[Runs]]] = []
    for cell in cells:
        place = _with_agents_trust(cell, cells) if x == "epsilon" else cell.place
        label = _label(place, [axis for axis in axes if axis != x], names)
        same = [members for text, members in lines if text == label]
        if same and x != "step" and all(other.place[x] != cell.place[x] for other in same[-1]):
            same[-1].append(cell)
        else:
            lines.append((label, [cell]))
    return lines


def _with_agents_trust(cell: Runs, cells: Sequence[Runs]) -> Mapping[str, Level]:
    """A run without privacy belongs to its agent's line, if that agent has one trust model."""
    if cell.place.get("trust") != "none":
        return cell.place
    own = {c.place["trust"] for c in cells if c.place.get("agent") == cell.place.get("agent")}
    return {**cell.place, "trust": min(own - {"none"})} if len(own) == 2 else cell.place


def _label(place: Mapping[str, Level], axes: Sequence[str], names: _Names) -> str:
    parts = [names.of(place["agent"])] if "agent" in place else []
    for axis in axes:
        if axis in ("env", "trust"):
            parts.append(names.of(place[axis]))
        elif axis != "agent":
            parts.append(f"{names.of(axis)} = {names.of(place[axis])}")
    return ", ".join(parts)
