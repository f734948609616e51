"""The two ways to a `Table`: from a file and from a DataFrame."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from ldp_envs.datasets._files import TOP, decode, sheet_rows, text_rows
from ldp_envs.datasets._layout import find_table
from ldp_envs.datasets._limits import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, check_size
from ldp_envs.datasets._numbers import is_number, proven_marks
from ldp_envs.datasets._table import Table
from ldp_envs.datasets._text import Rows, clean, counted, listed

if TYPE_CHECKING:
    import pandas as pd


def read_table(path: str | Path, column: str | None = None) -> Table:
    """Read a CSV, TSV or xlsx file as text cells.

    Give the name of a `column` that you will ask for: it settles which sheet, which separator
    and which row is the header where the layout alone does not.
    """
    import pandas as pd

    path = Path(path).expanduser()
    data = _read_bytes(path)
    if data.startswith(b"PK\x03\x04"):  # a zip archive, whatever the file is called
        rows, notes = sheet_rows(data, path.name, column)
        separator = None
    else:
        text, notes = decode(data, path.name)
        rows, separator = text_rows(text, path.name, column)
    names, body, layout_notes = find_table(rows, path.name, column)
    notes += layout_notes

    lines = list(body)
    if sum(map(bool, names)) == 1:  # in a single column, an empty line is an empty cell
        empty = [line for line, row in rows.items() if not row and lines[0] < line < lines[-1]]
        lines = sorted(lines + empty)
    padded = [row + [""] * (len(names) - len(row)) for row in body.values()]
    cells = pd.DataFrame(padded, index=list(body), dtype=object).reindex(lines, fill_value="")
    cells, name_notes = _named(cells, names, path.name)
    return Table(path.name, cells, (*notes, *name_notes), _decimal_mark(body, separator))


def frame_table(frame: pd.DataFrame, name: str = "DataFrame") -> Table:
    """A DataFrame as text cells, so that it follows the same rules as a file."""
    check_size(name, len(frame), MAX_ROWS, "rows")
    check_size(name, frame.size, MAX_CELLS, "cells")
    if frame.empty:
        raise ValueError(f"{name} is empty")
    names = [clean(column) for column in frame.columns]
    cells = frame.astype(object).where(frame.notna(), "").map(clean).reset_index(drop=True)
    cells, notes = _named(cells, names, name)
    categorical = (n for n, dtype in zip(names, frame.dtypes, strict=True) if dtype == "category")
    return Table(name, cells, notes, ".", "row", frozenset(categorical))


def _read_bytes(path: Path) -> bytes:
    try:
        check_size(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise type(error)(f"cannot read {str(path)!r}: {error.strerror}") from error
    check_size(path.name, len(data), MAX_FILE_BYTES, "bytes")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"{path.name} is an xls or encrypted workbook; save it as xlsx or CSV")
    return data


def _named(
    cells: pd.DataFrame, names: list[str], source: str
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Give the columns their names, and leave out those that have none."""
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(f"{source} has several columns named {listed(twice)}; rename them")
    cells = cells.set_axis(names, axis="columns")
    nameless = [i + 1 for i, name in enumerate(names) if not name and cells.iloc[:, i].ne("").any()]
    note = f"Left out {counted(len(nameless), 'column')} with no name (number {listed(nameless)})."
    return cells.loc[:, cells.columns != ""], (note,) if nameless else ()


def _decimal_mark(body: Rows, separator: str | None) -> str | None:
    """The mark for columns such as 1,234 that do not prove their own. None if nothing tells."""
    if separator is None:  # a workbook stores numbers with a point, however it shows them
        return "."
    cells = [cell for row in list(body.values())[:TOP] for cell in row]
    if len(marks := proven_marks(cells)) == 1:
        return marks.pop()
    # Semicolons and commas inside cells are the signs of a country that writes 1.234 for 1234.
    doubtful = separator == ";" or any("," in cell and is_number(cell) for cell in cells)
    return None if marks or (doubtful and separator != ",") else "."
