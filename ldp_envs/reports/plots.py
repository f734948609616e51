"""Regret against time and against ε."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs._style import BLACK, LineStyle, agent_line, figure, literal
from ldp_envs.reports.tables import by_env, epsilon_text
from ldp_envs.runs.files import png
from ldp_envs.runs.records import Curves
from ldp_envs.runs.result import confidence_margin, draw_curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure
    from matplotlib.lines import Line2D

Panel = Callable[["Axes"], None]

_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))


def panels(cells: Sequence[Curves]) -> list[Panel]:
    """One env's panels: regret against time for each ε, then final regret against ε."""
    series = _series(cells)
    epsilons = sorted({cell.record.epsilon for cell in cells})
    ends = [cell.regret[:, -1] for cell in cells]
    top = 1.05 * max(end.mean() + np.nan_to_num(confidence_margin(end)) for end in ends) or 1.0

    def over_time(epsilon: float, axes: "Axes") -> None:
        for line, members in series:
            for cell in members:
                if cell.record.epsilon == epsilon:
                    draw_curve(axes, cell.steps, cell.regret, **line)
        if slope := cells[0].record.floor_per_step:
            steps, label = cells[0].steps, "floor: true θ on noised contexts"
            axes.plot(steps, slope * steps, color=BLACK, linestyle="--", lw=1.2, label=label)
        title = "no privacy (ε = ∞)" if epsilon == math.inf else f"ε = {epsilon:g}"
        axes.set(title=title, ylim=(0, top))

    def over_epsilon(axes: "Axes") -> None:
        for i, (line, members) in enumerate(series):
            members = sorted(members, key=lambda cell: cell.record.epsilon)
            finals = [cell.regret[:, -1] for cell in members]
            shift = 0.2 * (i - (len(series) - 1) / 2) / len(series)
            places = [epsilons.index(cell.record.epsilon) + shift for cell in members]
            axes.plot(places, [final.mean() for final in finals], marker="o", markersize=4, **line)
            low, high = np.transpose([np.percentile(final, [10, 90]) for final in finals])
            axes.vlines(places, low, high, color=line["color"], alpha=0.5, linewidth=1.2)
        axes.set_xticks(range(len(epsilons)), map(epsilon_text, epsilons))
        axes.set(title="final regret against ε", xlabel="ε (smaller is more private)")
        axes.set(ylabel="final regret (mean, middle 80% of runs)", ylim=(0, None))
        axes.set_xlim(-0.4, len(epsilons) - 0.6)

    return [*(functools.partial(over_time, epsilon) for epsilon in epsilons), over_epsilon]


def overview(cells: Sequence[Curves]) -> bytes:
    """Every panel in one PNG, with a block for each env."""
    groups = {title: panels(members) for title, members in by_env(cells).items()}
    most = max(map(len, groups.values()))
    columns = 2 if most in (2, 4) else 3
    heights = [3.3 * math.ceil(len(group) / columns) + 0.9 for group in groups.values()]
    with figure(4.5 * columns, sum(heights)) as canvas:
        blocks = canvas.subfigures(len(groups), squeeze=False, height_ratios=heights)[:, 0]
        for block, (title, group) in zip(blocks, groups.items(), strict=True):
            block.suptitle(literal(title, 80))
            _fill(block, group, columns)
        return png(canvas)


def single(panel: Panel) -> bytes:
    """One panel as a PNG, small enough to read on a phone."""
    with figure(4.5, 4.2) as canvas:
        _fill(canvas, [panel], 1)
        return png(canvas)


def _fill(canvas: "Figure | SubFigure", group: Sequence[Panel], columns: int) -> None:
    legend: dict[str, Line2D] = {}
    for i, panel in enumerate(group):
        axes = canvas.add_subplot(math.ceil(len(group) / columns), columns, i + 1)
        panel(axes)
        legend |= {str(line.get_label()): line for line in axes.get_lines()}
    across = max(1, 52 * columns // (max(map(len, legend)) + 9))
    canvas.legend(legend.values(), legend, loc="outside lower center", ncols=across)


def _series(cells: Sequence[Curves]) -> list[tuple[LineStyle, list[Curves]]]:
    """The cells of each line, with its style. Variants of one agent share its colour."""
    places = [(cell.record.agent, cell.record.epsilon) for cell in cells]
    by_trust = len(set(places)) < len(places)  # some agent plays under several trust models
    groups: dict[tuple[str, str], list[Curves]] = {}
    for cell in cells:
        trust = f", {cell.record.trust}" if by_trust else ""
        groups.setdefault((cell.record.agent, trust), []).append(cell)
    families = [agent.partition("(")[0] for agent, _ in groups]
    series = []
    for i, ((agent, trust), members) in enumerate(groups.items()):
        line = agent_line(families[i]) | {"label": literal(agent) + trust}
        if families.count(families[i]) > 1:
            line["linestyle"] = _DASHES[families[:i].count(families[i]) % len(_DASHES)]
        series.append((line, members))
    return series
