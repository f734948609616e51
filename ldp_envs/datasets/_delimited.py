"""From delimited text to rows of cells.

pandas' own reader loses line numbers, and lets a stray quote swallow rows, so this uses `csv`.
"""

import csv
import functools
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import TextIO, TypeVar

from ldp_envs.datasets._limits import MAX_CELLS, MAX_ROWS, check_size
from ldp_envs.datasets._numbers import is_number
from ldp_envs.datasets._options import Reading
from ldp_envs.datasets._text import Row, Rows, clean, has_name, is_position

Cell = TypeVar("Cell")

ONE_COLUMN = "\x1f"  # a separator that no table holds
TOP = 200  # the separator and the header are judged from this many rows


def text_rows(text: TextIO, top: str, source: str, reading: Reading) -> tuple[Rows, str]:
    """The rows of a text that starts with `top`, and the separator between their cells."""
    declared = re.match(r'\ufeff?"?sep=(.)"?[\r\n]', top)  # Excel's way to name the separator
    separator = declared[1] if declared else _find_separator(top, reading)
    rows = collect(_split(text, separator, source), source, clean)
    return rows | {1: ()} if declared else rows, separator


def _split(text: TextIO, separator: str, source: str) -> Iterator[tuple[int, list[str]]]:
    # A byte-order mark before a quote, or spaces after one, would hide it from `csv`.
    trim = re.compile(rf'(?<=") +(?=[{re.escape(separator)}\r\n]|$)').sub
    lines = ((trim("", x) if '" ' in x else x).removeprefix("\ufeff") for x in text)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1  # a quoted cell may span lines
    except csv.Error as error:
        raise ValueError(
            f"{source}, line {line}: cannot split the row ({error}); close or remove its quotes"
        ) from error


def collect(
    numbered: Iterable[tuple[int, Sequence[Cell]]], source: str, as_text: Callable[[Cell], str]
) -> Rows:
    """Clean the cells, and stop as soon as there are too many."""
    shared = functools.lru_cache(2**16, typed=True)(as_text)  # equal cells share their memory
    rows: Rows = {}
    filled = width = 0
    for line, values in numbered:
        cells = list(map(shared, values))
        while cells and not cells[-1]:
            cells.pop()
        rows[line] = tuple(cells)
        filled, width = filled + bool(cells), max(width, len(cells))
        check_size(source, max(filled - 1, len(rows) // 3), MAX_ROWS, "rows")
        check_size(source, (filled - 1) * width, MAX_CELLS, "cells")
    return rows


def _find_separator(top: str, reading: Reading) -> str:
    """The separator that splits most rows alike. `csv.Sniffer` fails on titles and one column."""
    column = reading.column
    lines = [line.strip() for line in top.splitlines()[:TOP] if line.strip()]
    split = {separator: _top_rows(top, separator) for separator in ONE_COLUMN + "\t;|, "}
    for place, separator in product(range(TOP), split):  # a header outweighs the rows below it
        if column and any(map(reading.is_header, split[separator][place : place + 1])):
            return separator
    scores = {}
    for separator, rows in split.items():  # a tie goes to the first: commas also occur in cells
        widths = Counter(len(row) for row in rows if len(row) > 1)
        named = any(len(row) > 1 and has_name(row, column) for row in rows)
        if separator == " " and rows:
            numbers = len(rows[0]) > 2 and all(map(is_number, rows[0]))
            wanted = any(is_position(n) and not has_name(["column 1"], n) for n in reading.names)
            if not ((named or numbers or wanted) and widths[len(rows[0])] == len(rows)):
                continue
        if 2 * widths.total() >= len(rows) > 0 or (named and not has_name(lines, column)):
            scores[separator] = (named, max(widths.values()))
    if not scores:
        return ONE_COLUMN
    best = max(scores, key=scores.__getitem__)
    name_fills_a_line = not scores[best][0] and has_name(lines, column)
    decimals = best not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?", x) for x in lines[1:])
    return ONE_COLUMN if name_fills_a_line or decimals else best


def _top_rows(top: str, separator: str) -> list[Row]:
    lines = [line.strip(" \ufeff\r\n") + "\n" for line in io.StringIO(top, newline="")]
    whole = lines[:-1] if len(top) >= csv.field_size_limit() - 1 else lines
    reader = csv.reader(whole or [top], delimiter=separator, skipinitialspace=True)
    return [tuple(map(clean, row)) for row in islice(reader, TOP) if any(map(str.strip, row))]
