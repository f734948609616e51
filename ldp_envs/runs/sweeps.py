"""Plays what the store lacks of a sweep, and keeps each piece as it finishes."""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ldp_envs.checks import check_count
from ldp_envs.runs.floor import floor_per_step
from ldp_envs.runs.grid import Cell, build_cells
from ldp_envs.runs.pools import cores
from ldp_envs.runs.provenance import versions
from ldp_envs.runs.records import Curves, Manifest, Outcome
from ldp_envs.runs.schedule import Piece, cut, play
from ldp_envs.runs.settings import Sweep
from ldp_envs.runs.store import Store

_LONG = 10.0  # seconds; a job that looks longer is announced


@dataclass(frozen=True)
class Running:
    """How a sweep is run. None of this changes its numbers.

    Attributes:
        workers: Cores to use; all by default.
        scheduler: The address of a Dask scheduler to run on.
        say: Hears each message for the user.
        progress: Hears `(done, total)` after each piece.
    """

    store: Store | None = None
    workers: int | None = None
    scheduler: str | None = None
    say: Callable[[str], None] = lambda text: None
    progress: Callable[[float, float], None] = lambda done, total: None


def run_sweep(sweep: Sweep, how: Running) -> Outcome:
    """Every cell's curves, from the store where it has them."""
    store, seeds = how.store, sweep.seeds
    workers = cores() if how.workers is None else check_count("workers", how.workers, 1024)
    cells, notes = build_cells(sweep)
    if store:
        cells = _with_floors(cells)
    manifest = Manifest(versions(), tuple(notes), tuple(cell.record for cell in cells), seeds)
    if store:
        store.write_manifest(manifest)

    distinct = {cell.record.key: cell for cell in cells}
    rows = {key: store.read_pieces(key, repair=True)[1] if store else {} for key in distinct}
    missing = [(cell, [s for s in seeds if s not in rows[key]]) for key, cell in distinct.items()]
    if store and (reused := sum(len(seeds) - len(lacking) for _, lacking in missing)):
        how.say(f"Reusing {reused:,} of {len(missing) * len(seeds):,} runs from {store.folder}.")
    pieces = _cut_all(missing, how.say)
    done, total = 0.0, sum(piece.seconds for piece in pieces)
    _announce(pieces, total, 1 if how.scheduler else min(workers, cores(), len(pieces)), how.say)

    with contextlib.closing(play(pieces, workers, how.scheduler)) as finished:
        for piece, regret in finished:
            if store:
                store.write_piece(Curves(piece.cell.record, piece.seeds, piece.steps, regret))
            rows[piece.cell.record.key].update(zip(piece.seeds, regret, strict=True))
            done += piece.seconds
            how.progress(done + 1e-9, total)
    curves = [
        Curves(r, seeds, r.steps, np.array([rows[r.key][s] for s in seeds])) for r in manifest.cells
    ]
    return Outcome(manifest, curves)


def _with_floors(cells: Sequence[Cell]) -> list[Cell]:
    """The cells, each with its env's floor for the report to draw."""
    floors: dict[object, float | None] = {}
    marked = []
    for cell in cells:
        problem = cell.record.env, *cell.record.varied.values()
        if problem not in floors:
            floors[problem] = floor_per_step(cell.env)
        marked.append(replace(cell, record=replace(cell.record, floor_per_step=floors[problem])))
    return marked


def _cut_all(missing: Sequence[tuple[Cell, list[int]]], say: Callable[[str], None]) -> list[Piece]:
    pieces, start, said = [], time.perf_counter(), False
    for cell, seeds in missing:
        pieces += cut(cell, seeds) if seeds else []
        if not said and time.perf_counter() - start > 2 and cell.record.engine == "compiled":
            say("Compiling each agent for each env. Later runs reuse this.")
            said = True
    return pieces


def _announce(pieces: list[Piece], seconds: float, cores: int, say: Callable[[str], None]) -> None:
    if pieces and (seconds := seconds / cores) > _LONG:
        unit, size = next(u for u in (("h", 3600), ("min", 60), ("s", 0.5)) if seconds > 2 * u[1])
        runs = sum(len(piece.seeds) for piece in pieces)
        say(
            f"Estimated time: about {seconds / max(size, 1):,.0f} {unit} for {runs:,} runs "
            f"on {cores} core{'s' * (cores > 1)}."
        )
