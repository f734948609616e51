"""A scorecard or a ranking as a PNG."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ldp_envs import _style
from ldp_envs.experiments.suite.ranking import Ranking
from ldp_envs.experiments.suite.scorecard import Scorecard, TaskScore
from ldp_envs.experiments.suite.scores import FORMULAS
from ldp_envs.reports.formats import png

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DRAWN = 40  # agents
_BEST, _GREEDY = "best reference agent", "best greedy rule"


def draw_scorecard(card: Scorecard) -> bytes:
    """A line for each task: the agent, the best reference agent and the best greedy rule."""
    has_greedy = bool(card.rows[0].greedy)
    with _style.figure(5.4, 1.5 + (0.5 if has_greedy else 0.36) * len(card.rows)) as figure:
        axes = figure.subplots()
        shift = -0.22 if has_greedy else -0.15
        # The space keeps a name such as _Agent in the legend.
        _draw_rows(axes, card.rows, shift, f" {_style.literal(card.agent, 26)}")
        for label, colour, marker, found, height in (
            (_BEST, _style.GREY, "D", [row.best for row in card.rows], 0.0 if has_greedy else 0.15),
            (_GREEDY, _style.ORANGE, "s", [row.greedy for row in card.rows], -shift),
        ):
            if scores := [earned for _, earned in filter(None, found)]:
                values, margins = [s.value for s in scores], [s.margin for s in scores]
                heights = [y + height for y in range(len(scores))]
                style: _style.LineStyle = {"color": colour, "markersize": 5, "label": f" {label}"}
                axes.errorbar(values, heights, xerr=margins, fmt=marker, **style)
        axes.set_yticks(range(len(card.rows)), [row.task.name for row in card.rows])
        axes.set_xlim(right=1.03 if card.version == 1 else None)
        axes.set_xlabel(f"score: {FORMULAS[card.version]}, with 95% interval")
        figure.legend(loc="outside upper center", ncols=2, handletextpad=0.2)
        return png(figure)


def draw_ranking(ranking: Ranking) -> bytes:
    """A panel for each task, with a line for each of the leading agents."""
    cards, firsts = ranking.cards[:MOST_DRAWN], ranking.cards[0].rows
    across = min(3, len(firsts))
    down = math.ceil(len(firsts) / across)
    with _style.figure(
        max(6, 2.2 + 2.4 * across), 0.9 + down * (0.7 + 0.24 * len(cards))
    ) as figure:
        panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, first in zip(panels, firsts, strict=False):
            _draw_rows(axes, [card[first.task.name] for card in cards], 0.0, "")
            axes.axvline(first.best[1].value, color=_style.GREY, linestyle="--", label=_BEST)
            if first.greedy:
                axes.axvline(first.greedy[1].value, color=_style.ORANGE, ls=":", label=_GREEDY)
            axes.set_title(first.task.name)
            axes.tick_params(labelbottom=True)
        for axes in panels[len(firsts) :]:
            axes.remove()
        panels[0].set_yticks(range(len(cards)), [_style.literal(c.agent, 30) for c in cards])
        figure.supxlabel(f"score: {FORMULAS[ranking.version]}, with 95% interval", fontsize=10)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
        return png(figure)


def _draw_rows(axes: "Axes", rows: Sequence[TaskScore], shift: float, label: str) -> None:
    """Each row's score with its interval, or a word that says why there is no point."""
    heights, values, margins = [], [], []
    for y, row in enumerate(rows):
        if row.score and math.isfinite(row.score.value):
            heights.append(y + shift)
            values.append(row.score.value)
            margins.append(row.score.margin)
        else:
            word = "no regret" if row.score else row.status
            colour = _style.RED if row.status == "failed" else _style.GREY
            axes.text(0, y, f"  {word}", color=colour, va="center", style="italic")
    style: _style.LineStyle = {"color": _style.BLUE, "markersize": 5, "label": label, "zorder": 3}
    axes.errorbar(values, heights, xerr=margins or None, fmt="o", **style)
    axes.axvline(0, color=_style.BLACK, linewidth=0.8)
    axes.update_datalim([(0, 0)])
    axes.set_ylim(len(rows) - 0.5, -0.5)
