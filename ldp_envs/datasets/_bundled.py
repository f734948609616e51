"""The tables that come with the library. Credit and licences are in data/CREDITS.md."""

from dataclasses import replace
from importlib import resources
from types import MappingProxyType

from ldp_envs.checks import import_extra
from ldp_envs.datasets._read import frame_table, read_table
from ldp_envs.datasets._table import Table

# Each name with its default label.
BUNDLED = MappingProxyType({"penguins": "species", "anes96": "vote", "digits": "digit"})


def bundled_table(name: str) -> Table:
    """One of the tables in `BUNDLED`."""
    if name == "digits":
        digits = import_extra("sklearn.datasets", "sklearn").load_digits(as_frame=True)
        return frame_table(digits.frame.rename(columns={"target": "digit"}), name)
    with resources.as_file(resources.files("ldp_envs.datasets") / "data" / f"{name}.csv") as path:
        return replace(read_table(path), name=name)
