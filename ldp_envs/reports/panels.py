"""The panels of one env's figures: regret against time, final regret, and a ranking."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs._style import BLACK, LineStyle, distinct_lines, legend_labels, literal
from ldp_envs.play import (
    HEADROOM,
    NO_PRIVACY,
    draw_finals,
    draw_over_time,
    far_above,
    mean_with_band,
    name_lines_above,
    plain_log_ticks,
)
from ldp_envs.reports import places
from ldp_envs.reports.places import EPSILON, Setting, setting_of
from ldp_envs.reports.privacy import privacy_note, trust_labels
from ldp_envs.store import Curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Panel = Callable[["Axes"], None]
Series = tuple[str, str]  # an agent, and its trust model if that tells lines apart
Drawn = Sequence[float | np.ndarray]  # a mean, a low and a high

CROWD = 10  # more lines than this lose their bands, and are ranked by name as well
_ROUNDING = 1e-9
_FLOOR: LineStyle = {
    "color": BLACK,
    "linestyle": "--",
    "lw": 1.2,
    "label": "floor: true θ on noised contexts",
}


@dataclass(frozen=True)
class Look:
    """Which of time and regret get a logarithmic scale, and whether the figure is for print."""

    log_x: bool = False
    log_y: bool = False
    paper: bool = False


def series_lines(cells: Sequence[Curves], look: Look) -> dict[Series, LineStyle]:
    """A style and a label for each line of a whole sweep, so that its figures agree."""
    by_trust = places.needs_trust([cell.record for cell in cells])
    series = list(dict.fromkeys((c.record.agent, c.record.trust * by_trust) for c in cells))
    reserved = [_FLOOR] if any(cell.record.floor_per_step for cell in cells) else []
    marked = look.paper or len(series) > CROWD  # a print may lose the colours
    lines = distinct_lines([agent for agent, _ in series], reserved, marked)
    named = {} if by_trust else trust_labels([cell.record for cell in cells])
    labels = legend_labels(f"{a}, {trust}" if trust else named.get(a, a) for a, trust in series)
    return {s: line | {"label": text} for s, line, text in zip(series, lines, labels, strict=True)}


class Panels:
    """Draws one env's cells. A kind of panel shows at most `most` settings, evenly spread."""

    def __init__(
        self, cells: Sequence[Curves], lines: Mapping[Series, LineStyle], look: Look
    ) -> None:
        self.look, self.records = look, [cell.record for cell in cells]
        self.note = privacy_note(self.records)
        self.axis = places.main_axis(self.records)
        self.cells: dict[Series, dict[Setting, Curves]] = {}
        for cell in cells:
            agent, trust = cell.record.agent, cell.record.trust
            series = (agent, trust) if (agent, trust) in lines else (agent, "")
            self.cells.setdefault(series, {})[setting_of(cell.record)] = cell
        self.lines = {series: lines[series] for series in self.cells}
        self.crowded = len(self.lines) > CROWD
        self.floors = [_FLOOR] if any(record.floor_per_step for record in self.records) else []
        self.levels = places.levels_of(self.records, self.axis)
        flat = self.axis == EPSILON and math.inf in self.levels[1:]
        self.flat_lines = [NO_PRIVACY] if flat else []
        self.settings = places.settings_of(self.records)
        self.negative = any((cell.regret < -_ROUNDING).any() for cell in cells)
        at_zero = any(cell.regret[:, -1].mean() < _ROUNDING for cell in cells)
        self.below_log = self.negative or (at_zero and not look.log_y)  # a log scale would hide it
        self._set_curve_limits()
        self._set_final_limits()

    def over_time(self, most: int) -> list[Panel]:
        return [functools.partial(self._curves, s) for s in _spread(self.settings, most)]

    def finals(self, most: int) -> list[Panel]:
        others = places.settings_of(self.records, without=self.axis)
        return [functools.partial(self._finals, rest) for rest in _spread(others, most)]

    def rankings(self, most: int) -> list[Panel]:
        shown = _spread(self.settings, most)

        def typical(series: Series) -> float:
            own = self.cells[series]
            finals = [own[setting].regret[:, -1].mean() for setting in shown if setting in own]
            return float(np.mean(finals)) if finals else math.inf

        order = sorted(self.cells, key=typical)
        return [functools.partial(self._ranking, order, setting) for setting in shown]

    def _curves(self, setting: Setting, axes: "Axes") -> None:
        axes.set(xscale="log" if self.look.log_x else "linear", title=self._title(setting))
        axes.set(yscale=self._scale(self.look.log_y), ylim=self.curve_limits)
        cells = {series: own[setting] for series, own in self.cells.items() if setting in own}
        curves = []
        for i, (series, cell) in enumerate(cells.items()):
            line = self._line(series) | {"markevery": (0.05 + 0.3 * i / len(cells), 0.3)}
            curves.append(draw_over_time(axes, cell.steps, cell.regret, line, not self.crowded))
        name_lines_above(axes, curves)
        if slope := cell.record.floor_per_step:
            axes.plot(cell.steps, slope * cell.steps, **_FLOOR)
        if self.look.paper or self.crowded:
            axes.set_ylabel("mean regret")
        if not (self.look.paper or self.look.log_x or self.look.log_y):
            axes.locator_params(nbins=5)  # most of the time for a figure goes to its ticks

    def _finals(self, rest: Setting, axes: "Axes") -> None:
        axes.set(yscale=self._scale(self.log_finals), ylim=self.final_limits)
        if self.log_finals:
            plain_log_ticks(axes.yaxis)
        lines = []
        for series, own in self.cells.items():
            here = {s: c for s, c in own.items() if setting_of(c.record, without=self.axis) == rest}
            finals = {
                dict(setting)[self.axis]: cell.regret[:, -1] for setting, cell in here.items()
            }
            lines.append((finals, self._line(series)))
        draw_finals(axes, lines, self.levels, self.axis == EPSILON, self._final, not self.crowded)
        title = self._title(rest)
        if not self.look.paper:
            title = f"final regret, {title}" if rest else "final regret against ε"
        name = "ε (smaller is more private)" if self.axis == EPSILON else literal(self.axis)
        plain = self.look.paper or self.crowded
        label = "mean final regret" if plain else "final regret (mean, middle 80% of runs)"
        label += "\non a logarithmic scale" * (self.log_finals and not self.look.log_y)
        axes.set(title=title, xlabel=name, ylabel=label)

    def _ranking(self, order: Sequence[Series], setting: Setting, axes: "Axes") -> None:
        axes.set(xscale=self._scale(self.log_finals), xlim=self.ranking_limits)
        axes.set_title(self._title(setting))
        for row, series in enumerate(order):
            if cell := self.cells[series].get(setting):
                (mean, low, high), line = self._final(cell.regret[:, -1]), self.lines[series]
                axes.hlines(row, low, high, color=line["color"], alpha=0.5, linewidth=1.2)
                axes.plot(mean, row, color=line["color"], marker=line["marker"], clip_on=False)
        axes.set_yticks(range(len(order)), [self.lines[series]["label"] for series in order])
        label = "mean final regret" if self.look.paper else "final regret (mean, middle 80%)"
        axes.set(xlabel=label, ylim=(len(order) - 0.4, -0.6))

    def _scale(self, log: bool) -> str:
        return "linear" if not log else "symlog" if self.below_log else "log"

    def _set_curve_limits(self) -> None:
        bands = {
            series: [mean_with_band(cell.regret) for cell in own.values()]
            for series, own in self.cells.items()
        }
        every = [band for own in bands.values() for band in own]
        bottom, top = self._limits(every, self.crowded, self.look.log_y)
        if not self.look.log_y and (bad := self._bad(bands)):
            others = [band for series, own in bands.items() if series not in bad for band in own]
            top = min(top, HEADROOM * _top(others, self.crowded))
            lowest = min(float(mean.min()) for mean, _, _ in every)
            bottom = min(self._limits(others, self.crowded, log=False)[0], lowest)
        self.curve_limits = bottom, top

    def _set_final_limits(self) -> None:
        finals = {
            series: [self._final(cell.regret[:, -1]) for cell in own.values()]
            for series, own in self.cells.items()
        }
        every = [final for own in finals.values() for final in own]
        self.log_finals = self.look.log_y or bool(self._bad(finals))
        self.final_limits = self._limits(every, self.crowded, self.log_finals)
        self.ranking_limits = self._limits(every, False, self.log_finals)

    def _bad(self, drawn: Mapping[Series, Sequence[Drawn]]) -> list[Series]:
        """The lines that would flatten the others."""
        return far_above({series: _top(own, self.crowded) for series, own in drawn.items()})

    def _line(self, series: Series) -> LineStyle:
        return self.lines[series] | ({"linewidth": 0.9} if self.crowded else {})

    def _title(self, setting: Setting) -> str:
        if setting == ((EPSILON, math.inf),):
            return "no privacy (ε = ∞)"
        parts = [
            literal(places.setting_text((each,)), 24 if self.look.paper else 40) for each in setting
        ]
        return (", " if sum(map(len, parts)) < 22 else "\n").join(parts)

    def _final(self, regrets: np.ndarray) -> tuple[float, float, float]:
        """Mean final regret, with its 95% interval for print, and else the middle 80% of runs."""
        mean, low, high = map(float, mean_with_band(regrets))
        if not self.look.paper:
            low, high = np.percentile(regrets, [10, 90])
        return mean, low, high

    def _limits(self, drawn: Sequence[Drawn], means_only: bool, log: bool) -> tuple[float, float]:
        """A range of regret that holds each (mean, low, high). Panels share it, to compare."""
        means = np.hstack([mean for mean, _, _ in drawn])
        top = _top(drawn, means_only) or 1.0
        if self.negative:  # as regret against the best fixed arm can be
            bottom = float((means if means_only else np.hstack([low for _, low, _ in drawn])).min())
            if log:
                return min(1.5 * bottom, 0.0), max(1.5 * top, 0.0)
            room = 0.05 * (top - bottom)
            return min(bottom - room, 0.0), max(top + room, 0.0)
        if not log:
            return 0.0, 1.05 * top
        if self.below_log:
            return 0.0, 1.5 * top
        ends = np.array([np.ravel(mean)[-1] for mean, _, _ in drawn])
        first, last = (each[each > 0].min(initial=top / 10) for each in (means, ends))
        return max(first / 1.5, last / 30), 1.5 * top  # the first steps would squeeze the rest


def _top(drawn: Sequence[Drawn], means_only: bool) -> float:
    return float(max(np.max(m if means_only else np.maximum(m, high)) for m, _, high in drawn))


def _spread(settings: Sequence[Setting], most: int) -> list[Setting]:
    chosen = np.linspace(0, len(settings) - 1, min(most, len(settings)))
    return [settings[round(index)] for index in chosen]
