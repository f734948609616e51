"""From an xlsx workbook to rows of cells, through openpyxl."""

import io
import warnings
from itertools import chain, islice
from typing import TYPE_CHECKING

from ldp_envs.datasets._delimited import TOP, collect
from ldp_envs.datasets._files import failing_as
from ldp_envs.datasets._options import Reading
from ldp_envs.datasets._text import Rows, has_name, listed, stored_text

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet


def sheet_rows(data: bytes, source: str, reading: Reading) -> tuple[Rows, list[str], bool]:
    """The largest visible sheet that names the wanted column, notes, and if there was a choice."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def as_text(value: object) -> str:
        return stored_text(unescape(value) if isinstance(value, str) else value, reading.decimal)

    def rank(title: str) -> tuple[bool, int]:
        rows = sheets[title].values()
        return any(has_name(row, reading.column) for row in islice(rows, TOP)), sum(map(len, rows))

    problem = f"{source} is not a readable workbook, so save it as xlsx or CSV"
    with failing_as(problem), warnings.catch_warnings(action="ignore"):  # about unread styles
        values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
        for sheet in (*values, *formulas):
            sheet.reset_dimensions()  # some programs record a wrong size
        visible = (sheet for sheet in values if sheet.sheet_state == "visible")
        sheets = {s.title: collect(enumerate(s.values, 1), source, as_text) for s in visible}
        sheets = {title: rows for title, rows in sheets.items() if any(rows.values())}
        if not sheets:
            return {}, [], False
        best = max(sheets, key=rank)
        gap = _first_empty_formula(formulas[best], sheets[best])
        unsaved = gap and values[best][gap].data_type == "n"  # a saved "" has the type of text
    rows = sheets.pop(best)
    notes = [f"Read the sheet {best!r} and left out {listed(sheets)}."] if sheets else []
    if unsaved:
        notes.append(
            f"Formulas such as that in {gap} have no saved values, and were read as empty; "
            "open the workbook in a spreadsheet program and save it."
        )
    return rows, notes, bool(sheets)


def _first_empty_formula(formulas: "Worksheet", rows: Rows) -> str | None:
    """Its place, such as "B2". Reading a sheet is slow, so this stops after the last gap."""
    width = max(map(len, rows.values()))
    gaps = [line for line, row in rows.items() if sum(map(bool, row)) < width]
    for cell in chain.from_iterable(formulas.iter_rows(max_row=max([TOP, *gaps]))):
        if cell.data_type == "f" and not any(rows[cell.row][cell.column - 1 : cell.column]):
            return cell.coordinate
    return None
