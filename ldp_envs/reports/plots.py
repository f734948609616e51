"""Arranges a sweep's panels as figures: PNG for the screen, and PDF for print."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ldp_envs._style import RC, LineStyle, figure, literal
from ldp_envs.reports.formats import pdf, pixels, png_of
from ldp_envs.reports.panels import Look, Panel, Panels, series_lines
from ldp_envs.reports.places import settings_of
from ldp_envs.reports.tables import by_env
from ldp_envs.store import Curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 12  # of each kind
_MOST_RANKINGS = 3
_ABOVE_LEGEND = 0.2  # inches, on a sheet without panels
_SMALL = 0.85  # the size of a note, as a share of the font's
_COLUMN, _PAGE = 3.25, 6.75  # inches, as in the two-column styles of ICML and AISTATS


@dataclass(frozen=True)
class Sheet:
    """A grid of panels above their legend and their `note` on privacy.

    Sizes are in inches, and `font` is in points.
    """

    panels: Sequence[Panel]
    legend: Sequence[LineStyle]
    note: str
    columns: int
    width: float
    row_height: float
    font: float = 10
    shared_y: bool = False
    title: str = ""

    @property
    def rows(self) -> int:
        return math.ceil(len(self.panels) / self.columns)

    @property
    def legend_columns(self) -> int:
        """As many as fit, with the entries spread evenly over the rows that this takes."""
        longest = max(len(line["label"]) for line in self.legend)
        fit = max(1, int(72 * self.width / self.font / (0.58 * longest + 5.2)))
        return math.ceil(len(self.legend) / math.ceil(len(self.legend) / fit))

    @property
    def note_lines(self) -> list[str]:
        return textwrap.wrap(self.note, int(72 * self.width / (0.56 * _SMALL * self.font)))

    @property
    def note_height(self) -> float:
        return (0.5 + len(self.note_lines)) * _SMALL * self.font / 58

    @property
    def height(self) -> float:
        entries = math.ceil(len(self.legend) / self.legend_columns) if self.legend else 0
        text = (entries + 2 * bool(self.title)) * self.font / 48 + self.note_height
        return max(self.rows * self.row_height, _ABOVE_LEGEND) + text

    def draw(self, whole: "Figure") -> list["Axes"]:
        from matplotlib.lines import Line2D

        heights = self.height - self.note_height, self.note_height
        canvas, foot = whole.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
        note = "\n".join(self.note_lines)
        foot.text(
            0.5, 0.5, note, ha="center", va="center", size=_SMALL * self.font, parse_math=False
        )
        if self.title:
            canvas.suptitle(self.title)
        for i, panel in enumerate(self.panels):
            panel(axes := canvas.add_subplot(self.rows, self.columns, i + 1))
            if self.shared_y and i % self.columns:
                axes.set_ylabel("")
                axes.tick_params(which="both", labelleft=False)
        if self.legend:
            handles = [Line2D([], [], **line) for line in self.legend]
            canvas.legend(handles=handles, loc="outside lower center", ncols=self.legend_columns)
        return canvas.axes


class Picture(NamedTuple):
    """A sheet's pixels, and each of its panels cut out of them."""

    whole: np.ndarray
    panels: list[np.ndarray]


def panels_by_env(cells: Sequence[Curves], look: Look) -> dict[str, Panels]:
    lines = series_lines(cells, look)
    return {title: Panels(members, lines, look) for title, members in by_env(cells).items()}


def for_screen(envs: dict[str, Panels]) -> dict[str, list[Picture]]:
    """Each env's sheets, all of one width. The overview and the page are both made of these."""
    most = max(len(_usual(env)) for env in envs.values())
    crowded = any(env.crowded for env in envs.values())  # the page shows a crowd's sheets whole
    columns = 2 if crowded or most in (2, 4) else 3
    return {
        title: [picture(sheet) for sheet in _on_screen(env, columns, title)]
        for title, env in envs.items()
    }


def overview(pictures: dict[str, list[Picture]]) -> bytes:
    """Every panel in one PNG, with a block for each env."""
    return png_of(np.vstack([each.whole for own in pictures.values() for each in own]))


def for_page(env: Panels, pictures: Sequence[Picture]) -> list[bytes]:
    """A PNG for each panel, small enough to read on a phone. A crowd shares one legend."""
    if env.crowded:
        return [png_of(each.whole) for each in pictures]
    (drawn,), lines = pictures, list(env.lines.values())
    panels = _of_one_size(drawn.panels)
    count, width = len(env.over_time(MOST_PANELS)), (panels[0].shape[1] + 0.5) / RC["savefig.dpi"]
    files = []
    for kind, extra in (panels[:count], env.floors), (panels[count:], env.flat_lines):
        foot = picture(Sheet([], lines + extra, env.note, 1, width, 0)).whole
        files += [png_of(np.vstack([panel, foot])) for panel in kind]
    return files


def for_paper(env: Panels) -> dict[str, bytes]:
    """Each PDF by its name. One panel fills a column of a paper, and more fill its width."""
    legend = list(env.lines.values())
    sheets = {
        "regret": _in_print(env.over_time(MOST_PANELS), legend + env.floors, env.note),
        "final-regret": _in_print(env.finals(MOST_PANELS), legend + env.flat_lines, env.note),
    }
    if env.crowded:
        sheets["ranking"] = _ranking(env, _PAGE, font=8)
    files = {}
    for name, sheet in sheets.items():
        with figure(sheet.width, sheet.height, paper=True) as canvas:
            sheet.draw(canvas)
            files[name] = pdf(canvas)
    return files


def left_out(cells: Sequence[Curves]) -> str:
    """A sentence to follow the caption, if one env has more settings than get a panel."""
    count = len(settings_of([cell.record for cell in cells]))
    return f" The curves show {MOST_PANELS} of the {count:,} settings." * (count > MOST_PANELS)


def _usual(env: Panels) -> list[Panel]:
    return env.over_time(MOST_PANELS) + env.finals(MOST_PANELS)


def _on_screen(env: Panels, columns: int, title: str) -> list[Sheet]:
    legend, width = [*env.lines.values(), *env.floors, *env.flat_lines], 4.5 * columns
    main = Sheet(_usual(env), legend, env.note, columns, width, 3.5, title=literal(title, 80))
    return [main, _ranking(env, width, font=10)] if env.crowded else [main]


def _in_print(panels: Sequence[Panel], legend: Sequence[LineStyle], note: str) -> Sheet:
    crowded = len(legend) > MOST_PANELS
    columns = math.ceil(len(panels) / math.ceil(len(panels) / (3 if crowded else 4)))
    width = _COLUMN if columns == 1 and not crowded else _PAGE
    sheet = Sheet(panels, legend, note, columns, width, 1.9, font=8, shared_y=True)
    return replace(sheet, row_height=2.6) if crowded else sheet


def _ranking(env: Panels, width: float, font: float) -> Sheet:
    panels, height = env.rankings(_MOST_RANKINGS), (5 + len(env.lines)) * font / 56
    return Sheet(panels, [], env.note, len(panels), width, height, font, shared_y=True)


def picture(sheet: Sheet) -> Picture:
    with figure(sheet.width, sheet.height) as canvas:
        panels = sheet.draw(canvas)
        whole = pixels(canvas)
        return Picture(whole, [_cut_out(whole, axes) for axes in panels])


def _cut_out(whole: np.ndarray, axes: "Axes") -> np.ndarray:
    box = axes.get_tightbbox(bbox_extra_artists=[]) or axes.bbox
    left, bottom, right, top = (max(round(edge), 0) for edge in box.padded(2).extents)
    return whole[max(len(whole) - top, 0) : len(whole) - bottom, left:right]


def _of_one_size(panels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """With white above and to the left, so that a page shows them all at one scale."""
    size = np.max([panel.shape for panel in panels], axis=0)
    return [np.pad(p, [(gap, 0) for gap in size - p.shape], constant_values=255) for p in panels]
