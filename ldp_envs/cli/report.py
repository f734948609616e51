"""`ldp-envs report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ldp_envs.cli.console import out, print_table, print_written
from ldp_envs.reports import tables
from ldp_envs.reports.report import FILES, write_report
from ldp_envs.runs.records import Outcome
from ldp_envs.runs.store import read_sweep


def report(
    folder: Annotated[Path, Argument(help="A run's folder, or one of its store/sweeps files.")],
) -> None:
    """Redraw a run's table, picture and page from its store, without playing anything."""
    store, outcome = read_sweep(folder)
    print_results(outcome)
    write_report(store, outcome)
    print_written(store.folder / name for name in FILES)


def print_results(outcome: Outcome) -> None:
    for title, members in tables.by_env(outcome.cells).items():
        rows = tables.summarise(members)
        out.print(f"{title}. {tables.caption(rows)}")
        print_table(*tables.readable(rows))
        out.print("\n".join(tables.guarantees(rows)) + "\n")
    for note in outcome.manifest.notes:
        if note not in outcome.failures:  # those come last, as the error
            out.print(note)
