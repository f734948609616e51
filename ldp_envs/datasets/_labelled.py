"""A table with a label column, as the arrays that a contextual bandit needs."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ldp_envs.checks import MAX_ARMS, MAX_DIM, check_bounds, check_choice
from ldp_envs.datasets._bundled import BUNDLED, bundled_table
from ldp_envs.datasets._features import Range, encode, read_feature
from ldp_envs.datasets._limits import check_size
from ldp_envs.datasets._read import frame_table, read_table
from ldp_envs.datasets._table import Column, Table
from ldp_envs.datasets._text import NO_CATEGORY, clean, counted, listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Features in the unit ball and a label for each row."""

    name: str
    label: str
    features: np.ndarray  # float64, rows × features
    labels: np.ndarray  # int64 positions in label_names
    label_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    notes: tuple[str, ...]  # what was left out or guessed, as sentences
    learned_scaling: bool  # whether a range or a list of categories came from the data


def load_labelled(
    data: str | Path | pd.DataFrame,
    label: str | None = None,
    bounds: Mapping[str, Range] | Range | None = None,
) -> LabelledTable:
    """Load a bundled name, a file or a DataFrame, with `label` as the column to predict.

    `bounds` is `{column: (low, high)}`, or one `(low, high)` for every numeric column. Values
    outside are clipped. A column without bounds is scaled by its own smallest and largest value.

    >>> penguins = load_labelled("penguins")
    >>> penguins.features.shape, penguins.label_names
    ((333, 10), ('Adelie', 'Chinstrap', 'Gentoo'))
    """
    table, label = _open(data, label)
    check_size(table.name, len(table.columns) - 1, 2 * MAX_DIM, "columns")
    target = table.column(label, NO_CATEGORY)
    ranges = _ranges(table, label, bounds)
    named = ranges if isinstance(bounds, Mapping) else {}

    columns: list[Column] = [target]
    left_out: dict[str, list[str]] = {}
    for name in table.columns:
        if name != label:
            feature = read_feature(table, name, ranged=name in named)
            if isinstance(feature, str):
                left_out.setdefault(feature, []).append(name)
            else:
                columns.append(feature)
    frame, row_notes = _complete_rows(table, columns)
    labels, label_names = _codes(frame.pop(label), table.name)

    # Bounds fix a column's place in the features, whatever the data holds.
    bounded = [name for name in frame if name in ranges and frame[name].dtype == float]
    if constant := [name for name in frame if name not in bounded and frame[name].nunique() == 1]:
        left_out["constant"] = constant
        frame = frame.drop(columns=constant)
    column_notes = [
        f"Left out {counted(len(names), 'column')} ({reason}): {listed(names, 10)}."
        for reason, names in left_out.items()
    ]
    if frame.columns.empty:
        raise ValueError(
            " ".join([f"{table.name} has no features besides {label!r}.", *column_notes])
        )

    features, feature_names, scaling_notes = encode(frame, ranges, table.name)
    reading_notes = [note for column in columns for note in column.notes]
    notes = (*table.notes, *row_notes, *column_notes, *reading_notes, *scaling_notes)
    learned = len(bounded) < len(frame.columns)
    return LabelledTable(
        table.name, label, features, labels, label_names, feature_names, notes, learned
    )


def _open(data: Any, label: str | None) -> tuple[Table, str]:
    """The table, and its own spelling of the label."""
    import pandas as pd

    label = None if label is None else clean(label)  # a DataFrame's names may be integers
    if isinstance(data, pd.DataFrame):
        table = frame_table(data)
    elif not isinstance(data, str | os.PathLike):
        kind = type(data).__name__
        raise ValueError(f"data must be a bundled name, a path or a DataFrame, got a {kind}")
    elif isinstance(data, str) and data.isalnum() and (data in BUNDLED or not Path(data).exists()):
        table = bundled_table(check_choice("data", data, BUNDLED))
        label = BUNDLED[data] if label is None else label
    else:
        table = read_table(Path(data), label)
    if label is None:
        raise ValueError(
            f"{table.name} needs a label, the column to predict; "
            f"choose from {listed(table.columns, 30)}"
        )
    return table, table.find(label)


def _ranges(table: Table, label: str, bounds: Any) -> dict[str, Range]:
    """The given bounds, checked, under the table's own column names."""
    if bounds is None:
        return {}
    if not isinstance(bounds, Mapping):
        return dict.fromkeys(table.columns, _range("bounds", bounds))
    ranges = {table.find(name): _range(f"bounds of {name!r}", bounds[name]) for name in bounds}
    if label in ranges:
        raise ValueError(f"bounds are for features, but {label!r} is the label")
    return ranges


def _range(what: str, pair: Any) -> Range:
    try:
        return check_bounds(*pair)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{what} must be two finite numbers (low, high) with low below high, got {pair!r}"
        ) from error


def _complete_rows(table: Table, columns: list[Column]) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have a value in every column, and a note on the others."""
    import pandas as pd

    series = {column.name: pd.Series(column.values, column.lines) for column in columns}
    frame = pd.DataFrame(series, index=table.cells.index)
    gaps = frame.isna()
    incomplete = gaps.any(axis="columns")
    if not incomplete.any():
        return frame, []
    where = listed(frame.columns[gaps.any()])
    if incomplete.all():
        raise ValueError(f"every row of {table.name} has a missing cell; fill or remove {where}")
    cells = table.cells[frame.columns].to_numpy()[gaps.to_numpy()]
    words = sorted(set(cells) - {""})
    return frame[~incomplete].copy(), [
        f"Left out {incomplete.sum():,} of {counted(len(frame), 'row')} for a missing cell"
        f"{f' ({listed(words)})' if words else ''} in {where}: "
        f"{table.position} {listed(frame.index[incomplete].tolist())}."
    ]


def _codes(values: pd.Series, source: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's label as a position in the sorted names. Whole numbers sort by value."""
    names = sorted(set(values))
    if all(re.fullmatch(r"-?\d+([.,]00?)?", name) for name in names):
        values = values.str.replace(r"[.,]0+$", "", regex=True)  # 1.0 is the label 1
        names = sorted(set(values), key=lambda name: (float(name), name))
    what = f"{source}, column {values.name!r}"
    check_size(what, len(names), MAX_ARMS, "different labels")
    if len(names) < 2:
        raise ValueError(f"{what}: every usable row says {listed(names)}; a bandit needs 2 labels")
    if len(names) > max(20, len(values) / 2):
        raise ValueError(
            f"{what}: {len(names):,} different labels in {len(values):,} rows; "
            "choose a column of categories as the label"
        )
    codes = values.map({name: code for code, name in enumerate(names)})
    return codes.to_numpy(dtype=np.int64), tuple(names)
