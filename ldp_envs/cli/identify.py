"""`ldp-envs identify`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from ldp_envs import play
from ldp_envs.cli import console
from ldp_envs.cli.options import with_flag_groups
from ldp_envs.cli.report import print_arms
from ldp_envs.cli.sweep_flags import SweepFlags
from ldp_envs.cli.table_flags import TableFlags
from ldp_envs.reports.formats import csv
from ldp_envs.reports.output import check_output, write_output
from ldp_envs.reports.privacy import NOT_PRIVATE
from ldp_envs.reports.stopping_times import draw_stopping_times
from ldp_envs.sweeps import Cell, arms_of, build_cells
from ldp_envs.usercode import CodeError

AGENTS = ["ttucb", "adap-tt", "dp-se"]
HORIZON = 10_000_000
EPSILONS = [1.0, math.inf]
FILES = ("stopping_times.csv", "stopping_times.png")
FOLDER = Path("results/identify")
_TOO_SHORT = "Undecided runs reached the horizon; raise --horizon to let them finish."
_TOO_FEW_ROWS = "Undecided runs reached the horizon, which on a log cannot pass its rows."


@with_flag_groups
def identify(
    flags: SweepFlags,
    table: TableFlags,
    failure_probability: Annotated[
        float | None, Option(help="The chance of naming a wrong arm; 0.01 by default.")
    ] = None,
    out: Annotated[Path, Option(help="The folder for the results.")] = FOLDER,
    workers: Annotated[int | None, Option(help="Cores to use; all by default.")] = None,
) -> None:
    """Count the pulls that each agent needs to name the best arm.

    With no arguments: ttucb, adap-tt and dp-se at ε = 1 and inf, for up to 10,000,000 pulls.
    A log allows only as many as its rarest action has rows.
    """
    import pandas as pd

    sweep = flags.to_sweep(table, EPSILONS, AGENTS, HORIZON)
    if sweep.measures or any(agent.tuned for agent in sweep.agents):
        raise ValueError("identify takes no measure and tunes no agent; those are for run")
    check_output(out, FILES, sweep.inputs)
    cells, notes, failures = build_cells(sweep)
    if failures:
        raise CodeError(f"{failures[0].agent} failed: {failures[0].reason}")
    for cell in cells:
        play.check_identifies(cell.pairing.env, cell.pairing.factory, cell.record.agent)

    results = []
    with console.progress("Playing") as report:
        for cell in cells:
            found = play.identify(
                cell.pairing.env,
                cell.pairing.factory,
                sweep.seeds,
                failure_probability=failure_probability,
                workers=workers,
            )
            results.append(replace(found, agent=cell.record.agent))
            report(len(results), len(cells))
    print_arms(arms_of(cells))
    _print(cells, results, notes)
    frames = [r.to_frame().assign(**_place(c)) for c, r in zip(cells, results, strict=True)]
    contents = csv(pd.concat(frames)), draw_stopping_times([c.record for c in cells], results)
    console.print_written(write_output(out, dict(zip(FILES, contents, strict=True))))


def _print(cells: list[Cell], results: list[play.Identification], notes: list[str]) -> None:
    import pandas as pd

    places = pd.DataFrame(map(_place, cells)).fillna("")
    places["epsilon"] = [f"{epsilon:g}".replace("inf", "∞") for epsilon in places["epsilon"]]
    places = places.rename(columns={"epsilon": "ε"})
    places = places.drop(columns=["env"] if places["env"].nunique() == 1 else [])
    rows = []
    for place, found in zip(places.astype(str).to_numpy(), results, strict=True):
        counts = found.correct.sum(), found.wrong.sum(), (~found.decided).sum()
        median = np.median(np.where(found.decided, found.stopping_times, math.inf))
        pulls = found.mean_text(), "undecided" if median == math.inf else f"{median:,.0f}"
        rows.append([found.agent, *place, *pulls, *(f"{count:,}" for count in counts)])
    caption = "Pulls until an arm is named; ± is the mean's 95% confidence interval."
    console.out.print(f"{caption} {NOT_PRIVATE}")
    outcomes = ["mean pulls", "median", "correct", "wrong", "undecided"]
    console.print_table(["agent", *places.columns, *outcomes], rows, 1 + len(places.columns))
    if not all(found.decided.all() for found in results):
        on_a_log = any(cell.record.best_reward is not None for cell in cells)
        notes = [*notes, _TOO_FEW_ROWS if on_a_log else _TOO_SHORT]
    sharing: dict[str, dict[str, None]] = {}
    for found in results:
        sharing.setdefault(str(found.guarantee), {})[found.agent] = None
    for line in *(f"{', '.join(names)}: {text}" for text, names in sharing.items()), *notes:
        console.out.print(line)


def _place(cell: Cell) -> dict[str, object]:
    record = cell.record
    return {"env": record.env, **record.varied, "trust": record.trust, "epsilon": record.epsilon}
