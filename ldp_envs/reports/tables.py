"""A sweep's results as tables."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ldp_envs.play import confidence_margin, final_texts, long_form
from ldp_envs.reports.places import EPSILON, Setting, level_text, setting_of, setting_text
from ldp_envs.reports.privacy import NOT_PRIVATE, mixes_trust
from ldp_envs.store import Curves, Record

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Summary:
    """A cell's final regret over its seeds. `margin` is half of the mean's 95% interval."""

    record: Record
    seeds: int
    mean: float
    margin: float
    p10: float
    median: float
    p90: float
    texts: tuple[str, str, str]  # the mean, the median and the middle 80%, for people
    measures: Mapping[str, float]  # each one's mean

    @property
    def earnings(self) -> dict[str, float]:
        """On a log, the mean reward of a step: the agent's, the log's own and the best arms'."""
        best, logged = self.record.best_reward, self.record.logged_reward
        if best is None or logged is None:
            return {}
        lost = self.mean / self.record.horizon
        earned = best + lost if self.record.minimize else best - lost
        return {"reward_mean": earned, "reward_logged": logged, "reward_best": best}


class Readable(NamedTuple):
    """A table for people. The first `text_columns` columns are words and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    text_columns: int


def tidy(cells: Sequence[Curves], curves: bool) -> "pd.DataFrame":
    """A row for each cell and seed, at the horizon or at every checkpoint."""
    import pandas as pd

    frames = []
    for cell in cells:
        kept = slice(None) if curves else slice(-1, None)
        values = {name: each[:, kept] for name, each in cell.values.items()}
        columns = long_form(cell.seeds, cell.steps[kept], values)
        frames.append(pd.DataFrame({**cell.record.place, **columns}))
    return pd.concat(frames, ignore_index=True)


def summarise(cells: Sequence[Curves]) -> list[Summary]:
    rows = []
    for cell in cells:
        final = cell.regret[:, -1]
        mean, margin = float(final.mean()), float(confidence_margin(final))
        p10, median, p90 = np.percentile(final, [10, 50, 90]).tolist()
        measures = {name: float(each[:, -1].mean()) for name, each in cell.measures.items()}
        figures = mean, margin, p10, median, p90, final_texts(final), measures
        rows.append(Summary(cell.record, len(final), *figures))
    return rows


def summary_records(rows: Sequence[Summary]) -> list[dict[str, object]]:
    """What `summary.csv` holds."""
    any_tuned = any(row.record.tuned for row in rows)
    return [
        {
            **row.record.place,
            "horizon": row.record.horizon,
            "seeds": row.seeds,
            "regret_mean": row.mean,
            "regret_ci_low": row.mean - row.margin,
            "regret_ci_high": row.mean + row.margin,
            "regret_median": row.median,
            "regret_p10": row.p10,
            "regret_p90": row.p90,
            **row.earnings,
            **{f"{name}_mean": mean for name, mean in row.measures.items()},
            **(_tuning(row.record) if any_tuned else {}),
            "engine": row.record.engine,
            "guarantee_epsilon": row.record.guarantee_epsilon,
            "guarantee_delta": row.record.guarantee_delta,
            "guarantee": row.record.guarantee,
            "note": NOT_PRIVATE,
        }
        for row in rows
    ]


def _tuning(record: Record) -> dict[str, object]:
    return {"tuned": json.dumps(record.tuned), "at_edge": bool(record.at_edge)}


def readable(rows: Sequence[Summary]) -> Readable:
    """One env's summary."""
    records = [row.record for row in rows]
    body, any_tuned = [], any(record.tuned for record in records)
    for row in rows:
        figures = [*row.texts, *(f"{reward:,.4f}" for reward in row.earnings.values())]
        figures += [f"{mean:,.4g}" for mean in row.measures.values()]
        figures += [_tuned_text(row.record)] * any_tuned
        body.append((row.record, figures))
    header = ["mean regret", "median", "middle 80%"]
    header += ["mean reward", "log's own", "best arms"] if rows[0].earnings else []
    header += [*rows[0].measures, *["tuned to"] * any_tuned]
    return with_places(records, header, body)


def with_places(
    records: Sequence[Record], header: list[str], rows: Sequence[tuple[Record, Sequence[str]]]
) -> Readable:
    """Each row starts with its agent and setting, and its trust model if that varies in the env."""
    words = ["agent", "trust"] if mixes_trust(records) else ["agent"]
    body = []
    for record, figures in rows:
        names = [str(record.place[word]) for word in words]
        levels = [level_text(level) for _, level in setting_of(record)]
        body.append([*names, *levels, *figures])
    axes = [axis for axis, _ in setting_of(records[0])]
    return Readable([*words, *axes, *header], body, len(words))


def _tuned_text(record: Record) -> str:
    edges = dict.fromkeys(record.at_edge, " (edge of the grid)")
    return ", ".join(f"{name}={value}{edges.get(name, '')}" for name, value in record.tuned.items())


def caption(rows: Sequence[Summary]) -> str:
    """What `readable`'s numbers are."""
    counts, horizons = [row.seeds for row in rows], {row.record.horizon for row in rows}
    when = f"after {min(horizons):,} steps" if len(horizons) == 1 else "at the horizon"
    seeds = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)}))
    if seeds == "1":
        return f"Regret {when}, from one seed, so with no interval."
    return f"Regret {when} over {seeds} seeds; ± is the mean's 95% confidence interval."


def guarantees(rows: Sequence[Summary]) -> list[str]:
    """Each distinct guarantee once, with the rows that it is true of."""
    records = [row.record for row in rows]
    stated = {(r.agent, r.trust, r.epsilon, r.guarantee) for r in records}
    by_setting = len({each[:3] for each in stated}) < len(stated)  # `vary` changes a guarantee
    groups: dict[Setting, dict[str, list[str]]] = {}
    for record in records:
        setting = setting_of(record) if by_setting else ((EPSILON, record.epsilon),)
        groups.setdefault(setting, {}).setdefault(record.guarantee, []).append(record.agent)
    lines = []
    for setting, agents in groups.items():
        for text, names in agents.items():
            who = f" ({', '.join(dict.fromkeys(names))})" if len(agents) > 1 else ""
            lines.append(f"At {setting_text(setting)}{who}: {text}")
    return lines


def by_env(cells: Sequence[Curves]) -> dict[str, list[Curves]]:
    groups: dict[str, list[Curves]] = {}
    for cell in cells:
        groups.setdefault(cell.record.env, []).append(cell)
    return groups
