"""From the bytes of a file to rows of text cells.

pandas' own readers pad or reject ragged rows, lose line numbers and read to the end before a
size can be checked, so the cells come from the parsers underneath it: `csv` and openpyxl.
"""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from ldp_envs.datasets._limits import MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES, TooLarge, check_size
from ldp_envs.datasets._text import Rows, clean, has_name, listed

ONE_COLUMN = "\x1f"  # a separator that no table holds
TOP = 200  # the separator and the header are judged from this many rows


def decode(data: bytes, source: str) -> tuple[str, list[str]]:
    """The text of a file, with a note if its encoding is a guess."""
    from charset_normalizer import from_bytes

    with suppress(UnicodeDecodeError):  # valid UTF-8 needs no guess, and the guess can be wrong
        if b"\0" not in data[:4]:  # except UTF-16, which starts with a zero byte or two
            return data.decode("utf-8-sig"), []
    matches = from_bytes(data)
    if (best := matches.best()) is None:
        raise ValueError(f"{source} is not a text table; save it as CSV (UTF-8) or xlsx")
    # A few accents fit many code pages equally well. Excel's Western one is then the likeliest.
    western = (m for m in matches if "cp1252" in m.could_be_from_charset and m.chaos <= best.chaos)
    encoding = "cp1252" if any(western) else best.encoding
    note = f"Read {source} as {encoding}; if letters look wrong, save it as UTF-8."
    return data.decode(encoding).removeprefix("\ufeff"), [] if "utf" in encoding else [note]


def text_rows(text: str, source: str, column: str | None) -> tuple[Rows, str]:
    """The rows of a delimited text, and the separator between their cells."""
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's way to name the separator
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text, column)
    text = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|$)', '"', text)  # spaces after a quote
    reader = _reader(text, separator, strict=True)
    line = 1

    def numbered() -> Iterable[tuple[int, list[str]]]:
        nonlocal line
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1  # a quoted cell may span lines

    try:
        return _collect(numbered(), source), separator
    except csv.Error as error:
        raise ValueError(
            f"{source}, line {line}: cannot split the row ({error}); close or remove its quotes"
        ) from error


def sheet_rows(data: bytes, source: str, column: str | None) -> tuple[Rows, list[str]]:
    """The rows of a workbook's largest visible sheet, among those that name `column`."""
    sheets = _sheets(data, source)

    def rank(title: str) -> tuple[bool, int]:
        rows = sheets[title].values()
        return any(has_name(row, column) for row in islice(rows, TOP)), sum(map(len, rows))

    if not sheets:
        return {}, []
    best = max(sheets, key=rank)
    rows = sheets.pop(best)
    return rows, [f"Read the sheet {best!r} and left out {listed(sheets)}."] if sheets else []


def _sheets(data: bytes, source: str) -> dict[str, Rows]:
    import openpyxl

    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(source, unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
                sheet.reset_dimensions()  # some programs record a wrong size
                if sheet.sheet_state == "visible":
                    sheets[sheet.title] = _collect(enumerate(sheet.values, 1), source)
    except TooLarge:
        raise
    except Exception as error:  # a damaged workbook fails in zip, zlib, XML or openpyxl
        raise ValueError(f"{source} is not a readable workbook; save it as xlsx or CSV") from error
    return {title: rows for title, rows in sheets.items() if any(rows.values())}


def _collect(numbered: Iterable[tuple[int, Sequence[Any]]], source: str) -> Rows:
    """Clean the cells, and stop as soon as there are too many."""
    rows: Rows = {}
    filled = width = 0
    for line, values in numbered:
        cells = [clean(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        rows[line] = cells
        filled += bool(cells)
        width = max(width, len(cells))
        check_size(source, filled - 1, MAX_ROWS, "rows")
        check_size(source, len(rows) - filled, 2 * MAX_ROWS, "empty rows")
        check_size(source, (filled - 1) * width, MAX_CELLS, "cells")
    return rows


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(text: str, column: str | None) -> str:
    """The separator that splits most rows alike. `csv.Sniffer` fails on titles and one column."""
    top = text[: csv.field_size_limit() - 1]
    lines = [line.strip() for line in top.splitlines()[:TOP] if line.strip()]
    scores = {}
    for separator in "\t;|, ":  # a tie goes to the first: commas also occur inside cells
        rows = [row for row in islice(_reader(top, separator), TOP) if any(map(str.strip, row))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        named = any(len(row) > 1 and has_name(row, column) for row in rows)
        if separator == " " and not (named and widths[len(rows[0])] == len(rows)):
            continue
        if 2 * widths.total() >= len(rows) > 0 or (named and not has_name(lines, column)):
            scores[separator] = (named, max(widths.values()))
    if not scores:
        return ONE_COLUMN
    best = max(scores, key=scores.__getitem__)
    name_fills_a_line = not scores[best][0] and has_name(lines, column)
    decimals = best not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?", x) for x in lines[1:])
    return ONE_COLUMN if name_fills_a_line or decimals else best
