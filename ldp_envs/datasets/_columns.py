"""Columns as the user declared them, or as their cells suggest, and the rows that have them all."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs.checks import MAX_ARMS
from ldp_envs.datasets._limits import check_size
from ldp_envs.datasets._options import Kind, Range, Reading, check_range
from ldp_envs.datasets._table import Table, refusal
from ldp_envs.datasets._text import NO_CATEGORY, category_key, clean, counted, listed, name_key

if TYPE_CHECKING:
    import pandas as pd

Bounds = Mapping[str, Range] | Range | None

_WHOLE = re.compile(r"(-?\d+)(?:[.,]00?)?")


@dataclass(frozen=True, eq=False)
class Field:
    """One column's floats or categories by line, with NaN for a missing cell."""

    name: str
    values: pd.Series
    kind: Kind
    notes: tuple[str, ...] = ()


def with_bounds(reading: Reading, bounds: Bounds) -> tuple[Reading, Range | None]:
    """`bounds` by column become part of `columns`. One pair for all is returned beside them."""
    if not isinstance(bounds, Mapping):
        pair = None if bounds is None else check_range("bounds", bounds)
        numbers = [n for n, kind in reading.columns.items() if pair and kind == Kind("number")]
        ranged = dict.fromkeys(numbers, Kind("number", pair))
        return replace(reading, columns={**reading.columns, **ranged}), pair
    columns = dict(reading.columns)
    spellings = {name_key(name): name for name in columns}
    for given, pair in bounds.items():
        name = spellings.get(name_key(clean(given)), clean(given))
        if columns.get(name, Kind()) not in (Kind(), Kind("number")):
            raise ValueError(f"columns and bounds both describe {name!r}; give one")
        columns[name] = Kind("number", check_range(f"bounds of {given!r}", pair))
    return replace(reading, columns=columns), None


def number_field(table: Table, name: str, kind: Kind, otherwise: str = "") -> Field:
    meanings, notes = table.number_meanings(name, otherwise)
    values = table.cells[name].map(meanings).astype(float)
    return Field(name, values, replace(kind, holds="number"), notes)


def category_field(table: Table, name: str, kind: Kind) -> Field:
    """With declared categories, each cell's meaning depends on that cell alone."""
    if kind.categories is None:
        meanings, notes = table.category_meanings(name, NO_CATEGORY)
    else:
        known = {_declared_key(category): category for category in kind.categories}
        meanings, notes = {}, ()
        for cell in table.cells[name].unique():
            if _declared_key(cell) in known:
                meanings[cell] = known[_declared_key(cell)]
            elif cell.lower() not in NO_CATEGORY:
                problem = f"is not among {listed(kind.categories, 10)}; add it to columns"
                raise table.error(name, cell, f"{problem}, or to missing")
    values = table.cells[name].map(meanings).astype(object)
    return Field(name, values, replace(kind, holds="category"), notes)


def usable_rows(table: Table, fields: Sequence[Field], keeps: bool) -> tuple[np.ndarray, list[str]]:
    """Which rows have a value in all these fields, and a note on the others.

    `keeps` says whether `missing="keep"` would save some of them.
    """
    gaps = {field.name: field.values.isna().to_numpy() for field in fields}
    gaps = {name: gap for name, gap in gaps.items() if gap.any()}
    if not gaps:
        return np.ones(len(table.cells), bool), []
    incomplete = np.logical_or.reduce(list(gaps.values()))
    fix = "give missing='keep' (--missing keep)"
    if incomplete.all():
        problem = f"every row of {table.name} has a missing cell; fill or remove {listed(gaps)}"
        raise refusal(table, f"{problem}, or {fix}" if keeps else problem)
    words = sorted({cell for name, gap in gaps.items() for cell in table.cells[name][gap]} - {""})
    note = (
        f"Left out {incomplete.sum():,} of {counted(len(incomplete), 'row')} for a missing cell"
        f"{f' ({listed(words)})' if words else ''} in {listed(gaps)}: "
        f"{table.position} {listed(table.cells.index[incomplete].tolist())}."
    )
    if keeps and incomplete.mean() > 1 / 4:
        warnings.warn(f"{table.name}: {note} To keep them, {fix}.", stacklevel=3)
    return ~incomplete, [note]


def number_categories(field: Field, usable: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each usable row's place among the names: as declared, or sorted, whole numbers by value."""
    values = field.values[usable]
    spellings = {name: name for name in field.kind.categories or sorted(values.unique())}
    names = list(spellings)
    if not field.kind.categories and all(map(_WHOLE.fullmatch, names)):
        spellings = {name: _declared_key(name) for name in names}  # 1.0 is the category 1
        names = sorted(set(spellings.values()), key=lambda name: (float(name), name))
    places = {name: place for place, name in enumerate(names)}
    codes = values.map({cell: places[name] for cell, name in spellings.items()})
    return codes.to_numpy(dtype=np.int64), tuple(names)


def number_arms(
    table: Table, field: Field, usable: np.ndarray, noun: str
) -> tuple[np.ndarray, tuple[str, ...]]:
    """`number_categories` for the column whose values are the arms: a "label" or an "action"."""
    codes, names = number_categories(field, usable)
    what = f"{table.name}, column {field.name!r}"
    check_size(what, len(names), MAX_ARMS, f"different {noun}s")
    if len(names) < 2:
        raise ValueError(f"{what}: every usable row says {listed(names)}; a bandit needs 2 {noun}s")
    if len(names) > max(20, len(codes) / 2) and not field.kind.categories:
        raise ValueError(
            f"{what}: {len(names):,} different {noun}s in {len(codes):,} rows; "
            f"choose a column of categories as the {noun}"
        )
    return codes, names


def clipped(name: str, values: np.ndarray, low: float, high: float) -> tuple[np.ndarray, list[str]]:
    outside = int(((values < low) | (values > high)).sum())
    note = f"Clipped {counted(outside, 'value')} of {name!r} to [{low:g}, {high:g}]."
    return values.clip(low, high), [note] if outside else []


def _declared_key(cell: str) -> str:
    return whole[1] if (whole := _WHOLE.fullmatch(cell)) else category_key(cell)
