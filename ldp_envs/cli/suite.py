"""`ldp-envs suite`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from ldp_envs.cli import console
from ldp_envs.experiments.suite import Ranking, Scorecard, rank_agents, run_suite, write_report
from ldp_envs.experiments.suite.report import FILES
from ldp_envs.reports.output import check_output


def suite(
    agent: Annotated[
        list[str],
        typer.Option(
            help="A name, module:Class, file.py:Class or model.zip. "
            "Several, with commas, are ranked."
        ),
    ],
    version: Annotated[
        int | None,
        typer.Option(
            help="2 measures exploration, on 6 long tasks; 1 has 13 short ones; "
            "3 is the homework's. By default that of --tasks, or else 2."
        ),
    ] = None,
    tasks: Annotated[
        str | None, typer.Option(help="Only these tasks, such as rival,crowd.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="How many instances of each task.")] = None,
    seed: Annotated[int | None, typer.Option(help="A secret number, for fresh instances.")] = None,
    timeout: Annotated[
        float | None, typer.Option(help="Seconds for one agent on one task, after which it fails.")
    ] = None,
    observation: Annotated[
        str | None, typer.Option(help="On K-armed tasks: summary, unclipped or last.")
    ] = None,
    resume: Annotated[bool, typer.Option(help="Keep finished tasks, and reuse them.")] = True,
    workers: Annotated[int | None, typer.Option(help="Cores to use.")] = None,
    out: Annotated[Path, typer.Option(help="Folder for the report.")] = Path("results/suite"),
) -> None:
    """Score agents on a fixed set of tasks. The exit status is 1 if any fails one."""
    check_output(out, FILES)
    names = ",".join(agent).strip()
    if version in (None, 2) and seeds is None and tasks is None:
        console.errors.print(
            "Version 2 is 54 million steps, which take a plain Python agent many minutes. "
            "Mark it @ldp_envs.compiled, or take a first look with --seeds 3."
        )
    scores: Scorecard | Ranking
    with console.progress("playing") as report:
        options: dict[str, Any] = {
            "version": version,
            "seeds": seeds,
            "seed": seed,
            "observation": observation,
            "timeout": timeout,
            "store": out if resume else None,
            "workers": workers,
            "progress": report,
        }
        if "," in names:
            scores = rank_agents(names, tasks, **options)
        else:
            card = run_suite(names, tasks, **options)
            scores = card if card.version == 1 else replace(card, agent=names)
    rows = [r for c in (scores.cards if isinstance(scores, Ranking) else [scores]) for r in c.rows]
    if reused := sum(row.engine == "stored" for row in rows):
        console.errors.print(
            f"Reused {reused} of {len(rows)} results from {out}; --no-resume plays anew."
        )
    _print(scores)
    console.out.print(f"Wrote {write_report(scores, out)}")
    if any(row.status == "failed" for row in rows):
        raise typer.Exit(1)


def _print(scores: Scorecard | Ranking) -> None:
    console.out.print(scores.title)
    console.print_table(*scores.table(), text_columns=2)
    console.out.print(scores.legend)
    if scores.version == 1:
        console.out.print("Nearly greedy play scores well here; --version 2 measures exploration.")
    for status, names, reason in scores.problems():
        console.out.print(f"{status} {names}: {reason}")
    if any(reason.startswith("timed out") for *_, reason in scores.problems()):
        console.out.print("An agent is slow unless it is marked @ldp_envs.compiled, and compiles.")
