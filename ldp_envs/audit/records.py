"""Turns all that an agent is shown, however it is nested, into named columns of numbers."""

import dataclasses
import numbers
import zlib
from array import array
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

Fields = dict[str, np.ndarray]  # one entry a draw; NaN where a draw lacks the field
_Slot = str | tuple[str, int]  # a number's name, or an array's name and size

MAX_FIELDS = 500
_TOO_MANY = f"cannot audit more than {MAX_FIELDS} different numbers a draw"


class Recorder:
    """Call `note` on each part of a draw and then `end_draw`. Values are copied at once."""

    def __init__(self) -> None:
        self._layout: list[_Slot] = []
        self._values: list[float] = []
        self._groups: dict[tuple[_Slot, ...], tuple[array[int], array[float]]] = {}
        self._draws = 0

    def note(self, name: str, value: Any) -> None:
        kind = type(value)
        if kind is float or kind is bool:
            self._layout.append(name)
            self._values.append(value)
        elif kind is np.ndarray and value.dtype.kind in "biuf":
            self._layout.append((name, value.size))
            self._values += value.ravel().tolist()
        elif kind is dict or isinstance(value, Mapping):
            for key, item in value.items():
                self.note(f"{name}[{key!r}]", item)
        elif isinstance(value, numbers.Real | np.bool_):
            self.note(name, float(value))
        elif isinstance(value, list | tuple):
            self.note(name, dict(enumerate(value)))
        elif hasattr(value, "tolist"):  # a tensor, or an array of text or objects
            self.note(name, value.tolist())
        elif dataclasses.is_dataclass(value):
            self.note(name, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        else:  # text and the like can still repeat exactly
            self.note(f"the checksum of {name}", float(zlib.crc32(ascii(value).encode())))

    def end_draw(self) -> None:
        layout = tuple(self._layout)
        group = self._groups.get(layout)
        if group is None:
            if len(self._values) > MAX_FIELDS:
                raise ValueError(_TOO_MANY)
            group = self._groups[layout] = array("q"), array("d")
        group[0].append(self._draws)
        group[1].fromlist(self._values)
        self._layout, self._values = [], []
        self._draws += 1

    def fields(self) -> Fields:
        fields: Fields = {}
        for layout, (draws, values) in self._groups.items():
            rows, table = np.asarray(draws), np.asarray(values).reshape(len(draws), -1)
            for name, column in zip(_names(layout), table.T, strict=True):
                if name not in fields:
                    if len(fields) == MAX_FIELDS:
                        raise ValueError(_TOO_MANY)
                    fields[name] = np.full(self._draws, np.nan)
                fields[name][rows] = column
        return fields


def _names(layout: tuple[_Slot, ...]) -> Iterator[str]:
    for part in layout:
        if isinstance(part, str):
            yield part
        else:
            yield from (f"{part[0]}[{i}]" for i in range(part[1]))


def as_table(first: Fields, second: Fields) -> tuple[list[str], np.ndarray]:
    """The fields that vary, as names and a finite array of shape (fields, 2 secrets, draws)."""
    draws = max((len(column) for column in (*first.values(), *second.values())), default=0)
    absent, columns = np.full(draws, np.nan), {}
    for name in first | second:
        both = np.stack([first.get(name, absent), second.get(name, absent)])
        finite = np.nan_to_num(both, nan=0.0).clip(-1e100, 1e100)
        for key, column in ((name, finite), (f"is_missing_or_nan({name})", np.isnan(both) * 1.0)):
            if np.ptp(column):
                columns[key] = column
    return list(columns), np.array(list(columns.values())).reshape(len(columns), 2, draws)
