"""Plays the seeds that a sweep still lacks, in pieces of about a second."""

import math
import pickle
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ldp_envs.runs.engines import Played, play_compiled, play_python
from ldp_envs.runs.grid import Cell
from ldp_envs.runs.pools import Finished, in_processes, in_threads, on_dask
from ldp_envs.runs.provenance import portable, versions

_ENGINES = {"compiled": play_compiled, "python": play_python}
_PIECE_SECONDS = 1.0
_WORTH_PROCESSES = 5.0  # seconds of interpreted work; starting a process takes about one


@dataclass(frozen=True)
class Piece:
    """Some seeds of one cell, and an estimate of the time that they take on one core."""

    cell: Cell
    seeds: Sequence[int]
    seconds: float

    @property
    def steps(self) -> np.ndarray:
        return self.cell.record.steps


def cut(cell: Cell, seeds: Sequence[int]) -> list[Piece]:
    """Time the start of one episode, compiling it if need be, and size the pieces by that."""
    engine, horizon = cell.record.engine, cell.record.horizon

    def seconds_for(steps: int) -> float:
        start = time.perf_counter()
        _ENGINES[engine](cell.env, cell.factory, seeds[:1], np.array([steps]))
        return time.perf_counter() - start

    seconds_for(1)
    steps, overhead = 1, seconds_for(1)
    elapsed = overhead
    while steps < horizon and elapsed < 0.01 + 2 * overhead:
        steps = min(8 * steps, horizon)
        elapsed = seconds_for(steps)
    each = 2e-4 + max(elapsed - overhead, 0) * horizon / steps
    size = max(1, int(_PIECE_SECONDS / each))
    shares = [seeds[i : i + size] for i in range(0, len(seeds), size)]
    return [Piece(cell, share, each * len(share)) for share in shares]


def play(
    pieces: Sequence[Piece], workers: int, scheduler: str | None
) -> Generator[tuple[Piece, np.ndarray], None, None]:
    """Each piece with its regret, in the order in which they finish."""
    if scheduler and pieces:
        yield from _paired(pieces, on_dask(_play_packed, _packed(pieces), scheduler))
        return
    compiled = [piece for piece in pieces if piece.cell.record.engine == "compiled"]
    yield from _paired(compiled, in_threads(play_compiled, _plain(compiled), workers))
    rest = [piece for piece in pieces if piece.cell.record.engine == "python"]
    if workers > 1 and math.fsum(piece.seconds for piece in rest) > _WORTH_PROCESSES:
        yield from _paired(rest, in_processes(_play_packed, _packed(rest), workers))
    else:
        yield from _paired(rest, in_processes(play_python, _plain(rest), 1))


def _paired(
    pieces: Sequence[Piece], results: Finished[Played]
) -> Iterator[tuple[Piece, np.ndarray]]:
    try:
        for index, played in results:
            yield pieces[index], played.regret
    finally:
        results.close()  # stops the workers now, if the caller gave up


def _plain(pieces: Sequence[Piece]) -> list[tuple[object, ...]]:
    return [(p.cell.env, p.cell.factory, p.seeds, p.steps) for p in pieces]


def _packed(pieces: Sequence[Piece]) -> list[tuple[object, ...]]:
    """Tasks that carry their own data and user code, since a worker may share no files."""
    cells = {id(piece.cell): piece.cell for piece in pieces}
    packs = {key: portable(cell.env, cell.factory) for key, cell in cells.items()}
    return [
        (packs[id(p.cell)], p.cell.record.engine, list(p.seeds), p.steps, versions())
        for p in pieces
    ]


def _play_packed(
    pack: bytes, engine: str, seeds: Sequence[int], steps: np.ndarray, expected: dict[str, str]
) -> Played:
    for package, version in versions().items():
        if version != expected[package]:
            raise ValueError(
                f"a worker has {package} {version} where this machine has {expected[package]}, "
                "so its numbers could differ; install the same on both"
            )
    env, factory = pickle.loads(pack)
    return _ENGINES[engine](env, factory, seeds, steps)
