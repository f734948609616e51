"""Sweeps: a grid of envs, agents, ε, trust models and seeds, resumable and distributable."""

import contextlib
import sys
import time
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from ldp_envs.checks import check_choice, check_count
from ldp_envs.reports.report import write_report
from ldp_envs.reports.tables import tidy
from ldp_envs.runs.evaluation import checkpoints, seed_list
from ldp_envs.runs.grid import Cell, build_cells
from ldp_envs.runs.pools import cores
from ldp_envs.runs.provenance import versions
from ldp_envs.runs.schedule import Piece, cut, play
from ldp_envs.runs.store import Curves, Store, read_sweep
from ldp_envs.studies.floor import context_floor

if TYPE_CHECKING:
    import pandas as pd

SETTINGS = ("envs", "agents", "epsilon", "trust", "delta", "horizon", "seeds")
_FLOOR_STEPS = 1000
_LONG = 10.0  # seconds; a job that looks longer is announced


def sweep(
    file: str | Path | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    curves: bool = False,
    **settings: Any,
) -> "pd.DataFrame":
    """Run a grid, and return a row for each env, agent, ε, trust model and seed.

    Args:
        file: A TOML file of settings. Keyword settings replace its values.
        out: A folder for the store and the report. Runs that it already holds are not repeated.
        workers: Cores to use; all by default.
        scheduler: The address of a Dask scheduler to run on.
        curves: Give a row for every checkpoint, not just the last.
        settings: `envs`, `agents`, `epsilon`, `trust`, `delta`, `horizon` and `seeds`.
    """
    settings = (read_settings(file) if file is not None else {}) | settings
    cells, _ = run_sweep(settings, out, workers, scheduler, lambda t: print(t, file=sys.stderr))
    return tidy(cells, curves)


def load_results(folder: str | Path, *, curves: bool = False) -> "pd.DataFrame":
    """The stored results of a sweep, as `sweep` returned them."""
    return tidy(read_sweep(folder)[2], curves)


def read_settings(file: str | Path) -> dict[str, Any]:
    """A TOML file's settings. A data file that lies beside it is found from anywhere."""
    path = Path(file)
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not valid TOML in UTF-8: {error}") from None
    envs = settings.get("envs", [])
    for env in envs if isinstance(envs, list) else [envs]:
        if isinstance(env, dict) and (path.parent / str(env.get("data"))).is_file():
            env["data"] = str(path.parent / env["data"])
    return settings


def run_sweep(
    settings: Mapping[str, Any],
    out: str | Path | None,
    workers: int | None,
    scheduler: str | None,
    say: Callable[[str], None],
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> tuple[list[Curves], list[str]]:
    """Play what the store lacks, and write the report. Gives every cell's curves, and notes."""
    for key in settings:
        check_choice("setting", key, SETTINGS)
    workers = cores() if workers is None else check_count("workers", workers, 1024)
    seeds = list(dict.fromkeys(seed_list(settings.get("seeds", 100))))
    cells, notes = build_cells(settings)
    records = [cell.record for cell in cells]
    if out is not None:
        _add_floors(cells)
    manifest = {"versions": versions(), "notes": notes, "cells": records, "seeds": seeds}
    store = None if out is None else Store(out)
    if store:
        store.write_sweep(manifest)

    rows: dict[str, dict[int, np.ndarray]] = {}
    missing = []
    for cell in cells:
        if (key := cell.record["key"]) not in rows:
            rows[key] = store.read_pieces(key, repair=True)[1] if store else {}
            missing.append((cell, [seed for seed in seeds if seed not in rows[key]]))
    if reused := sum(len(seeds) - len(lacking) for _, lacking in missing):
        say(f"Reusing {reused:,} of {len(missing) * len(seeds):,} runs from {out}.")
    pieces, start, said = [], time.perf_counter(), False
    for cell, lacking in missing:
        pieces += cut(cell, lacking) if lacking else []
        if not said and time.perf_counter() - start > 2 and cell.record["engine"] == "compiled":
            say("Compiling each agent for each env. Later runs reuse this.")
            said = True
    done, total = 0.0, sum(piece.seconds for piece in pieces)
    _announce(pieces, total, 1 if scheduler else min(workers, cores(), len(pieces)), say)

    with contextlib.closing(play(pieces, workers, scheduler)) as finished:
        for piece, regret in finished:
            if store:
                store.write_piece(Curves(piece.cell.record, piece.seeds, piece.steps, regret))
            rows[piece.cell.record["key"]].update(zip(piece.seeds, regret, strict=True))
            done += piece.seconds
            progress(done + 1e-9, total)
    results = [
        Curves(r, seeds, checkpoints(r["horizon"]), np.array([rows[r["key"]][s] for s in seeds]))
        for r in records
    ]
    if store:
        write_report(store, manifest, results, make_latest=True)
    return results, notes


def _add_floors(cells: list[Cell]) -> None:
    """Note beside each cell with noised contexts the regret that no agent can avoid.

    Every step adds the same expected amount, so a short run gives the slope of the whole line.
    """
    for title in {cell.record["env"] for cell in cells}:
        members = [cell for cell in cells if cell.record["env"] == title]
        spec = members[0].env.spec
        if spec and "context_epsilon" in spec.kwargs:
            floor = context_floor(gym.make(spec, horizon=_FLOOR_STEPS))
            if floor is not None:
                for cell in members:
                    cell.record["floor_per_step"] = float(floor.mean[-1]) / _FLOOR_STEPS


def _announce(pieces: list[Piece], seconds: float, cores: int, say: Callable[[str], None]) -> None:
    if pieces and (seconds := seconds / cores) > _LONG:
        unit, size = next(u for u in (("h", 3600), ("min", 60), ("s", 0.5)) if seconds > 2 * u[1])
        runs = sum(len(piece.seeds) for piece in pieces)
        say(
            f"Estimated time: about {seconds / max(size, 1):,.0f} {unit} for {runs:,} runs "
            f"on {cores} core{'s' * (cores > 1)}."
        )
