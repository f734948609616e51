"""Which columns of a table become features, and how they are scaled into the unit ball."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs.checks import MAX_DIM
from ldp_envs.datasets._limits import MAX_FEATURE_VALUES, check_size
from ldp_envs.datasets._table import Column, Table
from ldp_envs.datasets._text import NO_CATEGORY, counted, listed

if TYPE_CHECKING:
    import pandas as pd

Range = tuple[float, float]

MAX_LEVELS = 100  # text with more different values than this is not a category
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|#|unnamed: \d+)|.*[a-z]I[dD]")


def read_feature(table: Table, name: str, ranged: bool) -> Column | str:
    """A column as numbers or categories, or the reason to leave it out.

    A `ranged` column is one that the user named in `bounds`, and so must hold numbers.
    """
    if ranged:
        return table.numbers(name)
    declared = name in table.categorical
    if not declared and _ID_NAME.fullmatch(name) and _mostly_different(table.column(name)):
        return "identifiers"
    column: Column
    if table.is_numeric(name):
        column = table.numbers(name)
        if _counts_rows(column):
            return "row numbers"
    else:
        column = table.column(name, NO_CATEGORY)
        if not declared and _is_free_text(column):
            return "identifiers, dates or free text"
    return "mostly empty" if column.missing > len(column.values) else column


def _mostly_different(column: Column[str]) -> bool:
    return 2 * len(set(column.values)) > len(column.values)


def _is_free_text(column: Column[str]) -> bool:
    levels = len(set(column.values))
    all_different = levels == len(column.values) > 4
    return levels > MAX_LEVELS or all_different or (levels > 10 and _mostly_different(column))


def _counts_rows(column: Column[float]) -> bool:
    values = column.values
    return len(values) >= 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def encode(
    frame: pd.DataFrame, ranges: Mapping[str, Range], source: str
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """The feature matrix, its column names, and notes on clipping.

    A number is mapped to [-1, 1] and a category to a one-hot block, so each of the k columns
    adds at most 1 to a row's squared norm. Dividing by √k needs nothing from the data.
    """
    levels = {name: sorted(set(frame[name])) for name in frame if frame[name].dtype != float}
    width = sum(len(levels.get(name, [name])) for name in frame)
    check_size(source, width, MAX_DIM, "features")
    check_size(source, width * len(frame), MAX_FEATURE_VALUES, "feature values (rows × features)")

    blocks, names, notes = [], [], []
    for name in frame:
        values = frame[name].to_numpy()
        if name in levels:
            blocks += [values == level for level in levels[name]]
            names += [f"{name}={level}" for level in levels[name]]
            if with_digits := [level for level in levels[name] if re.match(r"\W*\d", level)]:
                notes.append(f"Read {name!r} as categories, such as {listed(with_digits, 3)}.")
            continue
        low, high = ranges.get(name) or (float(values.min()), float(values.max()))
        if math.isinf(high - low):
            raise ValueError(f"{source}, column {name!r}: the numbers are too large; give bounds")
        if outside := int(((values < low) | (values > high)).sum()):
            notes.append(f"Clipped {counted(outside, 'value')} of {name!r} to [{low:g}, {high:g}].")
        blocks.append((values.clip(low, high) - low) / (high - low) * 2 - 1)
        names.append(name)
    divisor = math.sqrt(frame.shape[1]) * (1 + 1e-12)  # rounding must not lift a norm above 1
    return np.ascontiguousarray(np.column_stack(blocks) / divisor), tuple(names), notes
