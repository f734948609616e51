"""How large a table may be. The limits on arms and dimensions are in `ldp_envs.checks`."""

MAX_FILE_BYTES = 250_000_000  # as stored, and again when unpacked
MAX_ROWS = 2_000_000
MAX_CELLS = 40_000_000
MAX_FEATURE_VALUES = 50_000_000  # rows × features, 400 MB as float64


class TooLarge(ValueError):
    """A table is past one of the limits."""


def check_size(source: str, count: int, most: int, unit: str) -> None:
    """Refuse a table that has grown past a limit."""
    if count > most:
        raise TooLarge(f"{source} is past the limit of {most:,} {unit}; use a part of it")
