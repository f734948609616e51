"""Finding the table among the rows: its header, and the titles and totals around it."""

import re
from collections import Counter
from itertools import islice

from ldp_envs.datasets._files import TOP
from ldp_envs.datasets._numbers import is_number
from ldp_envs.datasets._text import Rows, counted, has_name, listed

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totale|totaal):?", re.I)
_MEAN = re.compile(r"(average|mean):?", re.I)
_RULE = re.compile(r"[-=_]{3,}|```\w*")


def find_table(rows: Rows, source: str, column: str | None) -> tuple[list[str], Rows, list[str]]:
    """The column names, the rows of data, and notes on what else the file held."""
    rows = {  # without empty rows and ruled lines
        line: row
        for line, row in rows.items()
        if not all(_RULE.fullmatch(cell) for cell in row if cell)
    }
    if not rows:
        raise ValueError(f"{source} is empty")
    start = _header_line(dict(islice(rows.items(), TOP)), column)
    names = rows[start]
    body = {line: row for line, row in rows.items() if line > start}
    notes = []
    if not has_name(names, column) and _looks_like_data(names):
        body = {start: names} | body
        names = [f"column {place + 1}" for place in range(max(map(len, body.values())))]
        notes.append(f"Line {start} holds numbers, so it was read as data and not as a header.")

    extras = {
        "above the table": [line for line in rows if line < start],
        "repeating the header": [line for line, row in body.items() if row == names and row[1:]],
        "of totals or remarks below the table": _footer(body) if len(names) > 1 else [],
    }
    for reason, lines in extras.items():
        if lines:
            notes.append(f"Left out {counted(len(lines), 'row')} {reason} (line {listed(lines)}).")
        for line in lines:
            body.pop(line, None)

    if not body:
        raise ValueError(f"{source} has no rows of data below its header on line {start}")
    for line, row in body.items():
        if len(row) > len(names):
            raise ValueError(
                f"{source}, line {line}: {listed(row[-1:])} lies beyond the header on line "
                f"{start}; name its column, or put quotes around cells that hold the separator"
            )
    return names, body, notes


def _header_line(top: Rows, column: str | None) -> int:
    """The first row that is about as wide as the table, or the one that names `column`."""
    used = Counter(place for row in top.values() for place, cell in enumerate(row) if cell)
    width = sum(2 * count >= max(used.values()) for count in used.values())
    filled = {line: sum(map(bool, row)) for line, row in top.items()}
    if named := [line for line, row in top.items() if has_name(row, column)]:
        return next((line for line in named if 2 * filled[line] > width), named[0])

    wide = [line for line in top if 2 * filled[line] > width and not top[line][0].startswith("# ")]
    if not wide:
        return next(iter(top))
    first = wide[0]
    if len(wide) > 1 and filled[first] < width <= filled[wide[1]]:
        # Names of groups may stand above the header. A header that starts with a gap is
        # that of a table saved with its index.
        below = top[wide[1]]
        if top[first][0] and not _looks_like_data(below):
            return wide[1]
    return first


def _looks_like_data(row: list[str]) -> bool:
    """Whether a row holds numbers, other than names that count up such as 2023, 2024."""
    numbers = [cell for cell in row if is_number(cell)]
    if len(numbers) > 1 and numbers[0].isdecimal():
        return numbers != [str(int(numbers[0]) + step) for step in range(len(numbers))]
    return bool(numbers)


def _footer(body: Rows) -> list[int]:
    """The last lines, while they are totals or lone remarks set off by an empty row."""
    footer: list[int] = []
    remarks: list[int] = []
    for line in reversed(body):
        first, *rest = filter(None, body[line])
        # "Average" beside a single number may be a category with its weight.
        summary = _TOTAL.fullmatch(first) or (_MEAN.fullmatch(first) and len(rest) > 1)
        if summary and rest and all(map(is_number, rest)):
            footer += [*remarks, line]
            remarks = []
        elif not rest:
            remarks.append(line)
            if line - 1 not in body and " " in first:
                footer += remarks
                remarks = []
        else:
            break
    # A word that also occurs higher up in its column is a category, not a total.
    above = {row[0] for line, row in body.items() if line not in footer} if footer else set()
    return sorted(line for line in footer if not (body[line][0] and body[line][0] in above))
