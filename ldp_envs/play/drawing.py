"""The two ways to draw runs: against time, and at the last step against an axis of a sweep.

`plot`, `Result.plot` and the reports all draw through these.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from ldp_envs._style import GREY, LineStyle, distinct_line, legend_labels, literal
from ldp_envs.play.frames import Level
from ldp_envs.play.intervals import mean_with_band

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

Finals = Mapping[Level, np.ndarray]  # one line's values under each seed, at each level of an axis
Spread = Callable[[np.ndarray], Sequence[float | np.ndarray]]  # gives a mean, a low and a high

_FINE_DOTS: LineStyle = {"linestyle": (0, (1, 1.5)), "linewidth": 1.0}
NO_PRIVACY: LineStyle = {"color": GREY, "label": "no privacy (ε = ∞)", **_FINE_DOTS}


def draw_over_time(
    axes: "Axes", steps: np.ndarray, values: np.ndarray, line: LineStyle, band: bool = True
) -> "Line2D":
    """The mean over seeds, with its 95% confidence band."""
    from matplotlib.ticker import EngFormatter

    mean, low, high = mean_with_band(values)
    line = {"markevery": 0.15} | line
    if len(steps) == 1:
        line |= {"marker": line.get("marker") or "o", "markevery": None}
    _make_room_below_zero(axes, mean)
    (drawn,) = axes.plot(steps, mean, **line)
    if band:
        axes.fill_between(steps, low, high, color=drawn.get_color(), alpha=0.18, lw=0)
    if axes.get_xscale() == "linear":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="step", ylabel="cumulative regret (mean, 95% interval)")
    return drawn


def draw_finals(
    axes: "Axes",
    lines: Sequence[tuple[Finals, LineStyle]],
    levels: Sequence[Level],
    is_epsilon: bool,
    spread: Spread = mean_with_band,
    bars: bool = True,
) -> bool:
    """Each line's means against the `levels` of an axis. Says whether ε = ∞ became a flat line.

    Lines are drawn a few points to either side of their level, so that no bar hides another.
    """
    from matplotlib.transforms import offset_copy

    flat = is_epsilon and math.inf in levels and len(levels) > 1
    positions = _lay_out(axes, [x for x in levels if not (flat and x == math.inf)])
    for i, (finals, line) in enumerate(lines):
        points = [(positions[x], *spread(finals[x])) for x in positions if x in finals]
        _make_room_below_zero(axes, np.array([values.mean() for values in finals.values()]))
        x, mean, low, high = np.array(points, float).reshape(-1, 4).T
        marked: LineStyle = line | {"marker": line.get("marker") or "o"}
        (dots,) = axes.plot(x, mean, **marked)
        if bars:
            whiskers = axes.vlines(x, low, high, color=line["color"], alpha=0.5, linewidth=1.2)
            shift = dots.get_markersize() * min(1.1, 7 / len(lines)) * (i - (len(lines) - 1) / 2)
            aside = offset_copy(axes.transData, cast("Figure", axes.figure), shift, units="points")
            dots.set_transform(aside)
            whiskers.set_transform(aside)
        if flat and math.inf in finals:
            axes.axhline(finals[math.inf].mean(), color=line["color"], **_FINE_DOTS)
    return flat


def new_line(drawn: Sequence[LineStyle], name: str, **given: object) -> LineStyle:
    """A style and a label unlike those `drawn`, which keeps what is `given` for matplotlib."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    line = normalize_kwargs(given, Line2D)
    said: LineStyle = {key: line[key] for key in ("color", "linestyle") if key in line}
    fixed = {key: value for key, value in _look(Line2D([], [], **said)).items() if key in said}
    label = line.get("label", legend_labels([name])[0])
    if any(each["label"] == label for each in drawn) and not str(label).startswith("_"):
        label = f"{label} [{len(drawn) + 1}]"
    return distinct_line(name, drawn, fixed) | line | {"label": label}


def lines_on(axes: "Axes") -> list[LineStyle]:
    return [_look(line) | {"label": line.get_label()} for line in axes.get_lines()]


def in_order(levels: Iterable[Level]) -> list[Level]:
    """An axis's distinct values: rising if all are numbers, and otherwise as they came."""
    distinct = list(dict.fromkeys(levels))
    return distinct if any(isinstance(level, str) for level in distinct) else sorted(distinct)


def current_axes() -> "Axes":
    import matplotlib.pyplot as plt

    return plt.gca()


def level_text(level: Level) -> str:
    if isinstance(level, str | bool):
        return str(level)
    if math.isinf(level):
        return "∞" if level > 0 else "−∞"
    return f"{level:,.0f}" if level == int(level) and abs(level) < 1e15 else f"{level:g}"


def _lay_out(axes: "Axes", levels: Sequence[Level]) -> dict[Level, float]:
    """Set up the x axis. Gives each level's position.

    Finite numbers lie where they belong, on a logarithmic scale if that spreads them more evenly.
    """
    labels = [literal(level_text(level), 24) for level in levels]
    numbers = [x for x in levels if not isinstance(x, str | bool) and math.isfinite(x)]
    if len(numbers) < max(2, len(levels)):
        slant: LineStyle = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 24 else {}
        axes.set_xticks(range(len(levels)), labels, **slant)
        axes.set_xlim(-0.4, len(levels) - 0.6)
        return {level: float(i) for i, level in enumerate(levels)}

    def closest(values: Sequence[float] | np.ndarray) -> float:
        return float(np.diff(values).min() / np.ptp(values))

    gap = closest(numbers)
    if numbers[0] > 0 and closest(np.log(numbers)) > 1.01 * gap:
        axes.set_xscale("log")
        gap = closest(np.log(numbers))
    if gap > 0.035 * max(map(len, labels)):  # else the labels would touch
        axes.set_xticks(numbers, labels)
        axes.set_xticks([], minor=True)
    axes.set_xmargin(0.12)  # for the lines that are drawn aside
    return {number: number for number in numbers}


def _make_room_below_zero(axes: "Axes", means: np.ndarray) -> None:
    """Regret against the best fixed arm can be negative, which a logarithmic scale would hide."""
    if axes.get_yscale() == "log" and (means < 0).any():
        axes.set_yscale("symlog")


def _look(line: "Line2D") -> LineStyle:
    """A line's colour, dash and marker, each in one spelling."""
    from matplotlib.colors import to_hex

    colour, marker = to_hex(line.get_color()).upper(), str(line.get_marker())
    return {"color": colour, "linestyle": line.get_linestyle(), "marker": marker}
