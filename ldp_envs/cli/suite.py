"""`ldp-envs suite`."""

from pathlib import Path
from typing import Annotated

import typer

from ldp_envs.cli import console
from ldp_envs.runs.output import check_output
from ldp_envs.studies.suite import run_suite, write_report
from ldp_envs.studies.suite.report import FILES


def suite(
    agent: Annotated[str, typer.Option(help="A name, module:Class or file.py:Class.")],
    tasks: Annotated[
        str | None, typer.Option(help="Only these tasks, such as local,cold-start.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Cores to use.")] = None,
    out: Annotated[Path, typer.Option(help="Folder for the report.")] = Path("results/suite"),
) -> None:
    """Score an agent on a fixed set of tasks. The exit status is 1 if it fails any."""
    check_output(out, FILES)
    with console.progress("playing") as report:
        card = run_suite(agent, tasks, workers=workers, progress=report)
    console.out.print(f"{card.agent} on suite v{card.version}: {card.tally}")
    console.print_table(
        ["task", "privacy", "score", "best reference", "by"],
        [
            (r.task.name, r.task.privacy, str(r.score or r.status), str(r.best[1]), r.best[0])
            for r in card.rows
        ],
        text_columns=2,
    )
    console.out.print("A score is 1 − regret/uniform regret, ± its 95% interval.")
    for status, names, reason in card.problems():
        console.out.print(f"{status} {names}: {reason}")
    console.out.print(f"Wrote {write_report(card, out)}")
    if any(row.status == "failed" for row in card.rows):
        raise typer.Exit(1)
