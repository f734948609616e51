"""A sweep's three files for people: `summary.csv`, `regret.png` and `report.html`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ldp_envs.reports import plots, tables
from ldp_envs.reports.pages import write_page
from ldp_envs.runs.files import write_atomically, write_csv
from ldp_envs.runs.store import Curves, Store

FILES = ("summary.csv", "regret.png", "report.html")


def write_report(
    store: Store, sweep: Mapping[str, Any], cells: Sequence[Curves], make_latest: bool = False
) -> None:
    import filelock
    import pandas as pd

    sections = []
    for title, members in tables.by_env(cells).items():
        rows = tables.summary(members)
        configuration = members[0].record["configuration"]
        arguments = configuration["arguments"]
        sections.append(
            {
                "title": title,
                "id": configuration["env"],
                "arguments": {k: v for k, v in arguments.items() if k not in ("epsilon", "trust")},
                "panels": [plots.single(panel) for panel in plots.panels(members)],
                "table": tables.readable(rows),
                "caption": tables.caption(rows),
                "guarantees": tables.guarantees(rows),
            }
        )
    overview = plots.overview(cells)
    table, picture, page = (store.folder / name for name in FILES)
    # When two runs share a folder, the lock keeps all the files from the same one.
    with filelock.FileLock(store.root / "lock"):
        if make_latest:
            store.write_sweep(sweep)
        write_csv(table, pd.DataFrame(tables.summary(cells)))
        write_atomically(picture, overview)
        write_page(
            page, "report.html", title="Regret under privacy", sections=sections, sweep=sweep
        )
