"""`ldp-envs report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument

from ldp_envs.cli.console import out, print_table
from ldp_envs.reports import tables
from ldp_envs.reports.report import FILES, write_report
from ldp_envs.runs.store import Curves, read_sweep


def report(
    folder: Annotated[Path, Argument(help="A run's folder, or one of its store/sweeps files.")],
) -> None:
    """Redraw a run's table, picture and page from its store, without playing anything."""
    store, sweep, cells = read_sweep(folder)
    write_report(store, sweep, cells)
    print_results(cells, sweep["notes"], store.folder)


def print_results(cells: Sequence[Curves], notes: Sequence[str], folder: Path) -> None:
    for title, members in tables.by_env(cells).items():
        rows = tables.summary(members)
        out.print(f"{title}. {tables.caption(rows)}")
        print_table(*tables.readable(rows))
        out.print("\n".join(tables.guarantees(rows)) + "\n")
    for note in notes:
        out.print(note)
    out.print(f"Wrote {', '.join(str(folder / name) for name in FILES)}")
