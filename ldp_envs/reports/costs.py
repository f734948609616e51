"""The cost of privacy: each agent's final regret beside its own without privacy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ldp_envs.play import confidence_margin, ratio_with_interval, regret_text
from ldp_envs.reports.tables import Readable, with_places
from ldp_envs.store import Curves, Record

_BLANK = "–"
_ROUNDING = 1e-9
_CONTEXT_EPSILON = "context_epsilon"


class Costs(NamedTuple):
    """One env's table, which may have no rows, and the text that explains it."""

    table: Readable
    caption: str


def costs_of_privacy(cells: Sequence[Curves]) -> Costs | None:
    """None if no cell is private."""
    records = [cell.record for cell in cells]
    plain = [cell for cell in cells if not _is_private(cell.record)]
    agents = list(dict.fromkeys(record.agent for record in records))
    private = [cell for cell in cells if _is_private(cell.record)]
    if not private:
        return None
    rows, unmatched = [], list[str]()
    for cell in sorted(private, key=lambda cell: agents.index(cell.record.agent)):
        if baseline := _baseline(cell, plain):
            rows.append((cell.record, _compared(cell, baseline)))
        else:
            unmatched.append(cell.record.agent)
    table = with_places(records, ["multiple", "95% interval", "extra regret"], rows)
    return Costs(table, _caption(table.rows, unmatched, records))


def _is_private(record: Record) -> bool:
    return min(record.epsilon, record.guarantee_epsilon, _context_epsilon(record)) < math.inf


def _context_epsilon(record: Record) -> float:
    return float(str(record.configuration.arguments.get(_CONTEXT_EPSILON, math.inf)))


def _baseline(cell: Curves, plain: Sequence[Curves]) -> Curves | None:
    """The same agent on the same problem. If it ran under several trust models, under this one."""

    def problem(record: Record) -> object:
        return record.agent, {**record.varied, _CONTEXT_EPSILON: None}

    def trust(record: Record) -> object:
        return record.configuration.arguments.get("trust")

    found = [other for other in plain if problem(other.record) == problem(cell.record)]
    if len(found) > 1:
        found = [other for other in found if trust(other.record) == trust(cell.record)]
    return next((other for other in found if set(other.seeds) & set(cell.seeds)), None)


def _compared(cell: Curves, baseline: Curves) -> tuple[str, str, str]:
    """The multiple, its interval and the difference, over the seeds that both have played."""
    _, rows, baseline_rows = np.intersect1d(cell.seeds, baseline.seeds, return_indices=True)
    private, plain = cell.regret[rows, -1], baseline.regret[baseline_rows, -1]
    extra = regret_text(float(np.mean(private - plain)), float(confidence_margin(private - plain)))
    clear_of_zero = plain.mean() - np.nan_to_num(confidence_margin(plain)) > _ROUNDING
    if not clear_of_zero or private.mean() < -_ROUNDING:
        return _BLANK, _BLANK, extra
    ratio, low, high = ratio_with_interval(private, plain)
    places = 2 if ratio < 10 else 1 if ratio < 100 else 0
    interval = _BLANK if math.isnan(low) else f"{low:z,.{places}f} to {high:z,.{places}f}"
    return f"{ratio:z,.{places}f}×", interval, extra


def _caption(rows: Sequence[list[str]], unmatched: Sequence[str], records: Sequence[Record]) -> str:
    sentences = []
    if rows:
        sentences.append(
            "Each agent's mean final regret as a multiple of its own without privacy, under the "
            "same seeds. At 1× privacy is free, as it is for an agent that learns nothing anyway."
        )
    if any(row[-3] == _BLANK for row in rows):
        sentences.append(
            "There is no multiple where regret is negative, or where regret without privacy is "
            "not clearly above zero."
        )
    if unmatched:
        who = f" of {', '.join(dict.fromkeys(unmatched))}" if rows else ""
        contexts = any(_context_epsilon(record) < math.inf for record in records)
        advice = "add inf to the sweep's ε" + f" and vary {_CONTEXT_EPSILON} up to inf" * contexts
        if not contexts and any(record.epsilon == math.inf for record in records):
            advice = "let the agent take the sweep's ε, in place of its own"
        sentences.append(
            f"There is no run{who} without privacy to compare with. For one, {advice}."
        )
    return " ".join(sentences)
