"""A file's bytes, unpacked, and the formats that a library reads whole."""

from __future__ import annotations

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ldp_envs.checks import import_extra
from ldp_envs.datasets._limits import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, TooLarge, check_size
from ldp_envs.datasets._text import listed

if TYPE_CHECKING:
    import pandas as pd

ZIP, GZIP, PARQUET, XLS = b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\xd0\xcf\x11\xe0"  # first bytes


@contextmanager
def failing_as(problem: str) -> Iterator[None]:
    """One message for a damaged file, on which a library may raise anything."""
    try:
        yield
    except TooLarge:
        raise
    except Exception as error:
        raise ValueError(f"{problem}: {' '.join(str(error).split())}") from error


def read_bytes(path: Path) -> bytes:
    """The contents, out of any gzip or zip archive. An xlsx workbook stays the zip that it is."""
    try:
        data = _within_limit(path.open("rb"), path.name, "bytes")
    except OSError as error:
        raise type(error)(f"cannot read {str(path)!r}: {error.strerror}") from error
    with failing_as(f"{path.name} is not a readable workbook or archive"):
        if data.startswith(GZIP):
            packed = gzip.GzipFile(fileobj=io.BytesIO(data))
            data = _within_limit(packed, path.name, "bytes when unpacked")
        if data.startswith(ZIP):
            data = _unzipped(data, path.name)
    if data.startswith(XLS):
        raise ValueError(f"{path.name} is an xls or encrypted workbook; save it as xlsx or CSV")
    return data


def open_text(data: bytes, source: str, encoding: str | None) -> tuple[TextIO, list[str]]:
    """The text of a file, with a note if a legacy encoding was guessed."""
    import chardet

    name = (
        encoding
        or chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,  # among all, it errs more on cp1252
            max_bytes=MAX_FILE_BYTES,
            prefer_superset=False,
        )["encoding"]
    )
    if name is None:
        raise ValueError(
            f"{source} is not a text table; save it as CSV (UTF-8) or xlsx, "
            "or give its encoding= (--encoding)"
        )
    sure = encoding or name.lower().startswith(("utf", "ascii"))
    note = f"Read {source} as {name}; if letters look wrong, give encoding= (--encoding)."
    return io.TextIOWrapper(io.BytesIO(data), name, newline=""), [] if sure else [note]


def parquet_frame(data: bytes, source: str) -> pd.DataFrame:
    import pandas as pd

    parquet = import_extra("pyarrow.parquet", "parquet")
    with failing_as(f"cannot read {source} as Parquet"):
        size = parquet.read_metadata(io.BytesIO(data))
        check_size(source, size.num_rows, MAX_ROWS, "rows")
        check_size(source, size.num_rows * size.num_columns, MAX_CELLS, "cells")
        return pd.read_parquet(io.BytesIO(data))


def arff_frame(text: TextIO, source: str) -> pd.DataFrame:
    """Nominal attributes become columns of dtype "category"."""
    import pandas as pd
    from scipy.io import arff

    with failing_as(f"cannot read {source} as ARFF, so save it as CSV"):
        records, attributes = arff.loadarff(text)
    frame = pd.DataFrame(records)
    for name in frame:
        if attributes[name][0] == "nominal":
            frame[name] = frame[name].str.decode("ascii").replace("?", None).astype("category")
    return frame


def _unzipped(data: bytes, source: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_size(source, unpacked, MAX_FILE_BYTES, "bytes when unpacked")
        names = [n for n in archive.namelist() if not n.endswith(("/", ".DS_Store"))]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if {"[Content_Types].xml", "mimetype"} & set(names):  # a workbook
            return data
        if len(names) != 1:
            raise ValueError(f"it holds {listed(names)}; unpack it, and give the table")
        return archive.read(names[0])


def _within_limit(file: io.BufferedIOBase, source: str, unit: str) -> bytes:
    with file:
        data = file.read(MAX_FILE_BYTES + 1)
    check_size(source, len(data), MAX_FILE_BYTES, unit)
    return data
