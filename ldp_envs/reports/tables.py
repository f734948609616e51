"""A sweep's results as tables."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ldp_envs.runs.result import confidence_margin
from ldp_envs.runs.store import Curves

if TYPE_CHECKING:
    import pandas as pd


def tidy(cells: Sequence[Curves], curves: bool) -> "pd.DataFrame":
    """A row for each cell and seed, at the horizon or at every checkpoint."""
    import pandas as pd

    frames = []
    for cell in cells:
        kept = slice(None) if curves else slice(-1, None)
        steps = cell.steps[kept]
        columns = {
            "seed": np.repeat(cell.seeds, len(steps)),
            "step": np.tile(steps, len(cell.seeds)),
            "regret": cell.regret[:, kept].ravel(),
        }
        frames.append(pd.DataFrame(_axes(cell) | columns))
    return pd.concat(frames, ignore_index=True)


def summary(cells: Sequence[Curves]) -> list[dict[str, Any]]:
    """A row for each cell: final regret, its 95% interval and spread, and the guarantee."""
    rows = []
    for cell in cells:
        final = cell.regret[:, -1]
        mean, margin = float(final.mean()), float(confidence_margin(final))
        p10, median, p90 = np.percentile(final, [10, 50, 90]).tolist()
        rows.append(
            _axes(cell)
            | {
                "horizon": cell.record["horizon"],
                "seeds": len(final),
                "regret_mean": mean,
                "regret_ci_low": mean - margin,
                "regret_ci_high": mean + margin,
                "regret_median": median,
                "regret_p10": p10,
                "regret_p90": p90,
                "engine": cell.record["engine"],
                "guarantee_epsilon": float(cell.record["guarantee_epsilon"]),
                "guarantee_delta": cell.record["guarantee_delta"],
                "guarantee": cell.record["guarantee"],
            }
        )
    return rows


def readable(rows: Sequence[dict[str, Any]]) -> tuple[list[str], list[list[str]], int]:
    """One env's summary for people: the header, the rows, and how many columns are text."""
    words = ["agent", "trust"] if several_trusts(rows) else ["agent"]
    body = []
    for row in rows:
        margin = row["regret_ci_high"] - row["regret_mean"]
        mean = f"{row['regret_mean']:,.1f}" + ("" if math.isnan(margin) else f" ± {margin:,.1f}")
        spread = f"{row['regret_p10']:,.0f} to {row['regret_p90']:,.0f}"
        numbers = [epsilon_text(row["epsilon"]), mean, f"{row['regret_median']:,.1f}", spread]
        body.append([*(row[word] for word in words), *numbers])
    return [*words, "ε", "mean regret", "median", "middle 80%"], body, len(words)


def caption(rows: Sequence[dict[str, Any]]) -> str:
    """What `readable`'s numbers are."""
    seeds = " to ".join(f"{n:,}" for n in sorted({f(r["seeds"] for r in rows) for f in (min, max)}))
    if seeds == "1":
        return f"Regret after {rows[0]['horizon']:,} steps, from one seed, so with no interval."
    return (
        f"Regret after {rows[0]['horizon']:,} steps over {seeds} seeds; "
        "± is the mean's 95% confidence interval."
    )


def guarantees(rows: Sequence[dict[str, Any]]) -> list[str]:
    """Each distinct guarantee once, with the rows that it is true of."""
    lines = []
    for epsilon in dict.fromkeys(row["epsilon"] for row in rows):
        agents: dict[str, list[str]] = {}
        for row in rows:
            if row["epsilon"] == epsilon:
                agents.setdefault(row["guarantee"], []).append(row["agent"])
        for text, names in agents.items():
            who = f" ({', '.join(dict.fromkeys(names))})" if len(agents) > 1 else ""
            lines.append(f"At ε = {epsilon_text(epsilon)}{who}: {text}")
    return lines


def by_env(cells: Sequence[Curves]) -> dict[str, list[Curves]]:
    groups: dict[str, list[Curves]] = {}
    for cell in cells:
        groups.setdefault(cell.record["env"], []).append(cell)
    return groups


def several_trusts(rows: Sequence[Any]) -> bool:
    return len({row["trust"] for row in rows} - {"none"}) > 1


def epsilon_text(epsilon: float) -> str:
    return "∞" if epsilon == math.inf else f"{epsilon:g}"


def _axes(cell: Curves) -> dict[str, Any]:
    axes = {name: cell.record[name] for name in ("env", "agent", "epsilon", "trust")}
    return axes | {"epsilon": float(axes["epsilon"])}
