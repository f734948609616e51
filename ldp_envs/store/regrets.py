"""A sweep's regret in bounded memory. The store keeps the checkpoints that are left out here."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ldp_envs.checks import check_memory
from ldp_envs.store.records import Curves, Record

_NUMBERS_HELD = 20_000_000  # 160 MB; a larger sweep's curves are drawn through fewer checkpoints
_FEWEST_CHECKPOINTS = 10
_BYTES_FOR_A_ROW = 100  # of a frame, with the copies that are made while it is built


class RegretTable:
    """The regret and the measures of each cell under each seed, so far.

    Args:
        whole: Hold every checkpoint, however large the sweep is.
    """

    def __init__(self, records: Sequence[Record], seeds: Sequence[int], whole: bool) -> None:
        runs = len(records) * len(seeds)
        curves = 1 + max((len(record.configuration.measures) for record in records), default=0)
        most = max((len(record.steps) for record in records), default=1)
        if whole:
            size, advice = runs * most * _BYTES_FOR_A_ROW, "leave out curves=True"
        else:
            most = min(most, max(_FEWEST_CHECKPOINTS, _NUMBERS_HELD // max(runs * curves, 1)))
            size, advice = runs * (8 * curves * most + _BYTES_FOR_A_ROW), "split the sweep"
        check_memory(size, f"{runs:,} runs", f"use fewer seeds, or {advice}")
        self.seeds, self.row_of = seeds, {seed: row for row, seed in enumerate(seeds)}
        self.cells = {record.key: _Rows(len(seeds), record, most) for record in records}

    def add(self, key: str, seeds: Sequence[int], values: Mapping[str, np.ndarray]) -> None:
        """A stored piece may also hold seeds that this sweep does not ask for."""
        cell, rows = self.cells[key], np.array([self.row_of.get(seed, -1) for seed in seeds], int)
        wanted = rows >= 0
        for name, held in cell.values.items():
            held[rows[wanted]] = values[name][np.ix_(wanted, cell.columns)]
        cell.finished[rows[wanted]] = True

    def missing(self, key: str) -> list[int]:
        return list(itertools.compress(self.seeds, ~self.cells[key].finished))

    def curves(self, records: Sequence[Record]) -> Iterator[Curves]:
        """Those of the cells that have finished seeds."""
        for record in records:
            cell = self.cells[record.key]
            seeds, values = self.seeds, dict(cell.values)
            if not cell.finished.all():
                seeds = list(itertools.compress(seeds, cell.finished))
                values = {name: held[cell.finished] for name, held in values.items()}
            if seeds:
                yield Curves(record, seeds, cell.steps, values.pop("regret"), values)


class _Rows:
    """One cell, at no more than `most` of its checkpoints. The first and the last are kept."""

    def __init__(self, seeds: int, record: Record, most: int) -> None:
        steps, names = record.steps, ("regret", *record.configuration.measures)
        self.columns = np.linspace(0, len(steps) - 1, min(most, len(steps))).round().astype(int)
        self.steps = steps[self.columns]
        self.values = {name: np.zeros((seeds, len(self.steps))) for name in names}
        self.finished = np.zeros(seeds, bool)
