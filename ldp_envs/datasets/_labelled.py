"""A table with a label column, as the arrays that a contextual bandit needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ldp_envs.checks import MAX_DIM
from ldp_envs.datasets._bundled import BUNDLED, Data, bundled_name, open_table
from ldp_envs.datasets._columns import Field, category_field, numbered, usable_rows
from ldp_envs.datasets._features import encode, guess_feature, read_feature
from ldp_envs.datasets._limits import check_size
from ldp_envs.datasets._options import Bounds, Columns, Header, Kind, Missing, Reading
from ldp_envs.datasets._table import Table, refusal
from ldp_envs.datasets._text import counted, listed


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
    learned: tuple[str, ...] = ()  # all that came from the data, as the guarantee names it
    declared: bool = False  # whether it is bundled, or `columns` gives the label and all features


def load_labelled(
    data: Data,
    label: str | None = None,
    bounds: Bounds = None,
    *,
    header: Header = None,
    columns: Columns = None,
    missing: Missing = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> LabelledTable:
    """Load a bundled name, a file or a DataFrame, with `label` as the column to predict.

    Args:
        bounds: `{column: (low, high)}`, or one `(low, high)` for every numeric column. Values
            outside are clipped. Any other column is scaled by its smallest and largest value.
        columns: The features: a list of names, or a dict from each to "number", "category",
            "auto", `(low, high)` or a list of categories. The name "*" adds all other columns.
        missing: "drop" or "keep" the rows that lack a feature. A list may add codes for a missing
            cell, as in `["keep", "-999"]`. By default up to a quarter of the rows are dropped.
        header: Whether the first row names the columns, or the number of such rows.
        decimal: The decimal mark, "." or ",".
        encoding: That of a file that is not UTF-8, such as "cp1252".

    >>> penguins = load_labelled("penguins")
    >>> penguins.features.shape, penguins.label_names
    ((333, 10), ('Adelie', 'Chinstrap', 'Gentoo'))
    """
    if (bundled := bundled_name(data)) and label is None:
        label = BUNDLED[bundled]
    reading, pair = Reading.of(header, columns, missing, decimal, encoding).with_bounds(bounds)
    table = open_table(data, reading.needing(label))
    if label is None:
        raise ValueError(
            f"{table.name} needs a label, the column to predict; "
            f"choose from {listed(table.columns, 30)}. The log of an A/B test needs --action and "
            "--reward instead, or PrivateLoggedBandit-v0"
        )
    label = table.find(label)
    check_size(table.name, len(table.columns) - 1, 2 * MAX_DIM, "columns")
    kinds = {table.find(name): kind for name, kind in reading.columns.items()}
    if (label_kind := kinds.pop(label, Kind())).holds == "number":
        raise ValueError(
            f"ranges are for features, but {label!r} is the label; "
            "its categories go in columns as text, such as ['0', '1']"
        )
    target = category_field(table, label, label_kind)
    if reading.of_others != Kind():
        kinds = {
            name: kinds.get(name, reading.of_others) for name in table.columns if name != label
        }

    fields: list[Field] = []
    left_out: dict[str, list[str]] = {}
    for name in table.columns:
        if name in kinds:
            fields.append(read_feature(table, name, kinds[name], pair))
        elif name != label:
            feature = guess_feature(table, name, pair)
            if isinstance(feature, str):
                left_out.setdefault(feature, []).append(name)
            else:
                fields.append(feature)
    needed = [target] if reading.missing == "keep" else [target, *fields]
    usable, row_notes = usable_rows(table, needed, reading, most=1 / 4)
    labels, label_names = numbered(target, usable, table.name, "label")
    reading_notes = [note for field in (target, *fields) for note in field.notes]

    # A name or a range fixes a column's place in the features, whatever the data holds.
    guessed = [field for field in fields if field.name not in kinds and not field.kind.range]
    if constant := [field.name for field in guessed if _is_constant(field, usable)]:
        left_out["constant"] = constant
        fields = [field for field in fields if field.name not in constant]
    column_notes = [
        f"Left out {counted(len(names), 'column')} ({reason}): {listed(names, 10)}."
        for reason, names in left_out.items()
    ]
    if not fields:
        problem = f"{table.name} has no features besides {label!r}; name some in columns"
        raise refusal(table, problem, *column_notes)

    features, feature_names, scaling_notes = encode(fields, usable, table.name)
    notes = (*table.notes, *row_notes, *column_notes, *reading_notes, *scaling_notes)
    learned = _learned(table, target, fields, kinds, reading.others)
    declared = bool(bundled) or not {"label names", "choice of columns", "scaling"} & {*learned}
    facts = notes, "scaling" in learned, learned, declared
    return LabelledTable(table.name, label, features, labels, label_names, feature_names, *facts)


def _is_constant(field: Field, usable: np.ndarray) -> bool:
    """A missing category differs from any other, but a missing number is the middle one."""
    return bool(field.values[usable].nunique(dropna=field.kind.holds == "number") <= 1)


def _learned(
    table: Table, target: Field, fields: Sequence[Field], kinds: Mapping[str, Kind], others: bool
) -> tuple[str, ...]:
    """Every way in which one row can change what is shown of another."""
    sorted_by_cells = others or any(kind.holds == "auto" for kind in kinds.values())
    has_numbers = sorted_by_cells or any(field.kind.holds == "number" for field in fields)
    applies = {
        "number of usable rows": True,
        "label names": not target.kind.is_declared,
        "choice of columns": others,
        "columns' types": sorted_by_cells,
        "scaling": not all(field.kind.is_declared for field in fields),
        "number format": has_numbers and not table.decimal_is_given,
    }
    return (*filter(applies.get, applies), *table.learned)
