"""The tables that come with the library, and the one way from any `data` to a table.

Credit and licences are in data/CREDITS.md.
"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias

from ldp_envs.checks import check_choice, import_extra
from ldp_envs.datasets._options import Reading
from ldp_envs.datasets._read import file_table, frame_table
from ldp_envs.datasets._table import Table

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | Path | pd.DataFrame"

FOLDER = Path(__file__).parent / "data"
# Each name with its default label.
BUNDLED = MappingProxyType(
    {
        "penguins": "species",
        "anes96": "vote",
        "digits": "digit",
        "adult": "income",
        "mushroom": "class",
    }
)


def bundled_name(data: Data) -> str | None:
    """The bundled table that `data` names, if it is no DataFrame and no file of the user's."""
    is_name = isinstance(data, str) and data.isalnum() and not Path(data).is_file()
    return check_choice("data", data, BUNDLED) if is_name else None


def open_table(data: Data, reading: Reading) -> Table:
    """From a bundled name, a path or a DataFrame."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return frame_table(data, reading)
    if not isinstance(data, str | os.PathLike):
        kind = type(data).__name__
        raise ValueError(f"data must be a bundled name, a path or a DataFrame, got a {kind}")
    name = bundled_name(data)
    return bundled_table(name, reading) if name else file_table(Path(data), reading)


def bundled_table(name: str, reading: Reading) -> Table:
    reading = replace(reading, header=1, decimal=".", encoding="utf-8")
    if name == "penguins":
        reading = replace(reading, codes=(*reading.codes, "NA"))
    if name == "digits":
        digits = import_extra("sklearn.datasets", "sklearn").load_digits(as_frame=True)
        return frame_table(digits.frame.rename(columns={"target": "digit"}), reading, name)
    return replace(file_table(next(FOLDER.glob(f"{name}.csv*")), reading), name=name, learned=())
