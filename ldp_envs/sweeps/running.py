"""Plays what the store lacks of a sweep, and keeps each piece as it finishes."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ldp_envs.play import floor_per_step
from ldp_envs.pools import check_workers, cores
from ldp_envs.store import Curves, Manifest, Outcome, Record, RegretTable, Store, versions
from ldp_envs.sweeps.forecast import Forecast
from ldp_envs.sweeps.grid import Cell, Failure, arms_of, build_cells
from ldp_envs.sweeps.schedule import Piece, cut, play_pieces
from ldp_envs.sweeps.settings import Sweep
from ldp_envs.usercode import CodeError, describe_failure, wants_traceback


@dataclass(frozen=True)
class RunOptions:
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


def run_sweep(sweep: Sweep, options: RunOptions, whole: bool = False) -> Outcome:
    """Every cell's curves, from the store where it has them. `whole` is as for `RegretTable`.

    A cell that fails under any seed is left out, since its other seeds are a biased sample.
    """
    cells, notes, failures = build_cells(sweep)
    cells, while_tuning = _tuned(cells, sweep.tune_seeds, options)
    if options.store:
        cells = _with_floors(cells)
    records = tuple(cell.record for cell in cells)
    manifest = Manifest(versions(), tuple(notes), records, sweep.seeds, arms_of(cells))
    table = RegretTable(records, sweep.seeds, whole)
    if options.store and cells:
        options.store.write_manifest(manifest)
    failed, interpreted = _fill(table, cells, options)
    records = tuple(replace(r, engine="python") if r.key in interpreted else r for r in records)

    failures += [*while_tuning, *_failures(records, failed)]
    lines = [*sweep.failures, *_in_words(failures)]
    if not (records := tuple(record for record in records if record.key not in failed)):
        raise CodeError(" ".join(lines))
    manifest = replace(manifest, notes=(*notes, *lines), cells=records)
    return Outcome(manifest, list(table.curves(records)), lines)


def _fill(
    table: RegretTable, cells: Sequence[Cell], options: RunOptions
) -> tuple[dict[str, str], set[str]]:
    """Read or play each of the table's seeds.

    Gives the reason for each failed cell by its key, and the keys of those with interpreted seeds.
    """
    interpreted: set[str] = set()
    store, scheduler, say = options.store, options.scheduler, options.say
    workers, failed = check_workers(options.workers) or cores(), dict[str, str]()
    pieces = _cut_all(_read_store(cells, table, options), say, failed)
    done, total = 0.0, sum(piece.seconds for piece in pieces)
    forecast = Forecast(pieces, 1 if scheduler else min(workers, cores()), say)

    with contextlib.closing(play_pieces(pieces, workers, scheduler, say, failed)) as finished:
        for piece, ending in finished:
            record = piece.cell.record
            if isinstance(ending, str):
                failed.setdefault(record.key, ending)
            else:
                record = replace(record, engine=ending.engine)
                curves = Curves(record, piece.seeds, piece.steps, ending.regret, ending.measures)
                table.add(record.key, piece.seeds, curves.values)
                if ending.engine == "python":
                    interpreted.add(record.key)
                if store:
                    store.write_piece(curves)
            forecast.finish(piece)
            done += piece.seconds
            options.progress(done + 1e-9, total)
    return failed, interpreted


def _tuned(
    cells: list[Cell], seeds: Sequence[int], options: RunOptions
) -> tuple[list[Cell], list[Failure]]:
    """The cells, with only the best of each tuned agent's candidates. If one fails, all do."""
    if not (candidates := [cell for cell in cells if cell.record.tuned]):
        return cells, []
    options.say(f"Tuning: {len(candidates):,} candidates, on {len(seeds):,} seeds of their own.")
    records = [cell.record for cell in candidates]
    table = RegretTable(records, seeds, whole=False)
    failed, _ = _fill(table, candidates, options)
    rivals: dict[str, list[Record]] = {}
    for record in records:
        rivals.setdefault(str(record.place), []).append(record)
    best = [
        min(table.curves(each), key=lambda curves: curves.regret[:, -1].mean()).record
        for each in rivals.values()
        if not any(record.key in failed for record in each)
    ]
    kept = [cell for cell in cells if not cell.record.tuned or any(cell.record is r for r in best)]
    return kept, _failures(records, failed)


def _failures(records: Sequence[Record], failed: Mapping[str, str]) -> list[Failure]:
    return [Failure(r.agent, r.env, r.epsilon, failed[r.key]) for r in records if r.key in failed]


def _read_store(
    cells: Sequence[Cell], table: RegretTable, options: RunOptions
) -> list[tuple[Cell, list[int]]]:
    """Gather what is stored. Gives each distinct cell with the seeds that it lacks."""
    distinct, store = {cell.record.key: cell for cell in cells}, options.store
    for key in distinct:
        for seeds, values in store.read_pieces(key, repair=True) if store else ():
            table.add(key, seeds, values)
    missing = [(cell, table.missing(key)) for key, cell in distinct.items()]
    runs = len(distinct) * len(table.seeds)
    if store and cells:
        sizes = (len(s) * len(c.record.steps) * (1 + len(c.pairing.measures)) for c, s in missing)
        store.check_room(sum(sizes))
        if reused := runs - sum(len(lacking) for _, lacking in missing):
            options.say(f"Reusing {reused:,} of {runs:,} runs from {store.folder}.")
    return missing


def _in_words(failures: Sequence[Failure]) -> list[str]:
    """One sentence for each agent, env and reason."""
    levels: dict[tuple[str, str, str], dict[str, None]] = {}
    for agent, env, epsilon, reason in failures:
        levels.setdefault((agent, env, reason), {})[f"{epsilon:g}"] = None
    return [
        f"{agent} failed on {env} at ε = {', '.join(epsilons)}: {reason}."
        for (agent, env, reason), epsilons in levels.items()
    ]


def _with_floors(cells: Sequence[Cell]) -> list[Cell]:
    """The cells, each with its env's floor for the report to draw."""
    floors: dict[object, float | None] = {}
    marked = []
    for cell in cells:
        problem = cell.record.env, *cell.record.varied.values()
        if problem not in floors:
            floors[problem] = floor_per_step(cell.pairing.env)
        marked.append(replace(cell, record=replace(cell.record, floor_per_step=floors[problem])))
    return marked


def _cut_all(
    missing: Sequence[tuple[Cell, list[int]]], say: Callable[[str], None], failed: dict[str, str]
) -> list[Piece]:
    pieces, start, said = [], time.perf_counter(), False
    for cell, seeds in missing:
        try:
            pieces += cut(cell, seeds) if seeds else []
        except (Exception, SystemExit) as error:  # a user's code can raise anything
            if wants_traceback():
                raise
            failed[cell.record.key] = describe_failure(error, cell.pairing.factory)
        if not said and time.perf_counter() - start > 2 and cell.record.engine == "compiled":
            say("Compiling each agent for each env. Later runs reuse this.")
            said = True
    return pieces
