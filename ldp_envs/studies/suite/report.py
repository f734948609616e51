"""A scorecard as a table, a picture and a page."""

from pathlib import Path

from ldp_envs import _style
from ldp_envs.reports.pages import page
from ldp_envs.runs.files import csv, png
from ldp_envs.runs.output import write_output
from ldp_envs.studies.suite.reference import uniform_regret
from ldp_envs.studies.suite.scorecard import Scorecard, TaskScore
from ldp_envs.wrappers.queries import guarantee

FILES = ("scorecard.csv", "scorecard.png", "report.html")


def write_report(card: Scorecard, out: str | Path) -> Path:
    """Write `scorecard.csv`, `scorecard.png` and `report.html` into `out`; returns the last."""
    import pandas as pd

    picture = draw_scorecard(card)
    table = csv(pd.DataFrame([_record(card, row) for row in card.rows]))
    html = page(
        "suite.html",
        title=f"{card.agent} on the ldp-envs suite, version {card.version}",
        card=card,
        picture=picture,
        guarantees={row.task.name: guarantee(row.task.make()) for row in card.rows},
    )
    return write_output(out, dict(zip(FILES, (table, picture, html), strict=True)))[-1]


def draw_scorecard(card: Scorecard) -> bytes:
    """A PNG with a line for each task: the agent's score and the best reference agent's."""
    with _style.figure(5.4, 1.5 + 0.36 * len(card.rows)) as figure:
        axes = figure.subplots()
        mine = [(y - 0.15, row.score) for y, row in enumerate(card.rows) if row.score]
        best = [(y + 0.15, row.best[1]) for y, row in enumerate(card.rows)]
        for points, label, colour, marker in (
            (mine, _style.literal(card.agent, 26), _style.BLUE, "o"),
            (best, "best reference agent", _style.GREY, "D"),
        ):
            values, margins = [s.value for _, s in points], [s.margin for _, s in points]
            heights = [y for y, _ in points]
            # The space keeps a name such as _Agent in the legend.
            style: _style.LineStyle = {"color": colour, "markersize": 5, "label": f" {label}"}
            axes.errorbar(values, heights, xerr=margins or None, fmt=marker, **style)
        for y, row in enumerate(card.rows):
            if row.score is None:
                colour = _style.RED if row.status == "failed" else _style.GREY
                axes.text(0.02, y, row.status, color=colour, va="center", style="italic")
        axes.axvline(0, color=_style.BLACK, linewidth=0.8)
        axes.set_yticks(range(len(card.rows)), [row.task.name for row in card.rows])
        axes.set_ylim(len(card.rows) - 0.5, -0.5)
        axes.set_xlim(min([0.0, *(s.value - s.margin for _, s in mine)]) - 0.03, 1.03)
        axes.set_xlabel("score: 1 − regret/uniform regret, with 95% interval")
        figure.legend(loc="outside upper center", ncols=2, handletextpad=0.2)
        return png(figure)


def _record(card: Scorecard, row: TaskScore) -> dict[str, object]:
    best_agent, best = row.best
    return {
        "suite_version": card.version,
        "agent": card.agent,
        "task": row.task.name,
        "status": row.status,
        "score": row.score and row.score.value,
        "score_margin": row.score and row.score.margin,
        "regret_mean": row.regret,
        "uniform_regret_mean": uniform_regret(row.task).mean(),
        "best_agent": best_agent,
        "best_score": best.value,
        "best_score_margin": best.margin,
        "reason": row.reason,
    }
