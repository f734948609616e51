"""The flags that say how to read a table, and the arguments that they stand for."""

import csv
from typing import Annotated, TypedDict

from typer import Option

from ldp_envs.datasets._options import Range


def _flag(text: str) -> object:
    return Option(help=text, rich_help_panel="Tables")


Label = Annotated[str | None, _flag("The column of --data to predict.")]
Action = Annotated[str | None, _flag("The column of a log that says what each user was given.")]
Reward = Annotated[str | None, _flag("The column of a log that says what that earned.")]
Segment = Annotated[str | None, _flag("A column of a log that the agent sees.")]
Rewards = Annotated[str | None, _flag("One column of rewards for each arm, with commas, or *.")]
Header = Annotated[str | None, _flag("yes, no, or the number of header rows.")]
Columns = Annotated[str | None, _flag('Columns to use, as in "age=0..99,sex=f|m,zip=category,*".')]
Missing = Annotated[str | None, _flag("drop or keep rows with gaps; add codes as in keep,-999.")]
Decimal = Annotated[str | None, _flag("The decimal mark: a point or a comma.")]
Encoding = Annotated[str | None, _flag("Such as utf-8 or cp1252.")]

_HEADERS = {"yes": 1, "true": 1, "no": 0, "none": 0, "false": 0}
_MARKS = {"point": ".", "comma": ","}


class ReaderArguments(TypedDict, total=False):
    header: int
    columns: dict[str, str | Range | list[str]]
    missing: str | list[str]
    decimal: str
    encoding: str


def role_arguments(
    label: Label, action: Action, reward: Reward, segment: Segment, rewards: Rewards
) -> dict[str, str | list[str]]:
    """The columns that were given a role."""
    arms = None if rewards is None else split(rewards)
    roles = {
        "label": label,
        "action": action,
        "reward": reward,
        "segment": segment,
        "rewards": arms,
    }
    given = {role: names for role, names in roles.items() if names is not None}
    if label is not None and len(given) > 1:
        raise ValueError("give --label for a labelled table, or --action and --reward for a log")
    return given


def reader_arguments(
    header: Header, columns: Columns, missing: Missing, decimal: Decimal, encoding: Encoding
) -> ReaderArguments:
    """Only those that were given.

    >>> reader_arguments("no", "age=0..99,sex=f|m,*", None, None, None)
    {'header': 0, 'columns': {'age': (0.0, 99.0), 'sex': ['f', 'm'], '*': 'auto'}}
    """
    given = ReaderArguments()
    if header is not None:
        if not header.isdecimal() and header.lower() not in _HEADERS:
            raise ValueError(f"--header takes yes, no or a number of rows, got {header!r}")
        given["header"] = int(_HEADERS.get(header.lower(), header))
    if columns is not None:
        given["columns"] = dict(map(_column, split(columns)))
    if missing is not None:
        given["missing"] = split(missing) if "," in missing else missing
    if decimal is not None:
        given["decimal"] = _MARKS.get(decimal, decimal)
    if encoding is not None:
        given["encoding"] = encoding
    return given


def split(text: str) -> list[str]:
    """At commas, but for those inside double quotes."""
    return [item for item in next(csv.reader([text], skipinitialspace=True), []) if item.strip()]


def _column(item: str) -> tuple[str, str | Range | list[str]]:
    name, _, said = (part.strip() for part in item.partition("="))
    if "|" in said:
        return name, said.split("|")
    if said in ("", "auto", "number", "category"):
        return name, said or "auto"
    try:
        low, high = map(float, said.split(".."))
    except ValueError:
        raise ValueError(
            "--columns takes NAME, NAME=number, NAME=category, NAME=LOW..HIGH or NAME=A|B|C, "
            f"got {item!r}"
        ) from None
    return name, (low, high)
