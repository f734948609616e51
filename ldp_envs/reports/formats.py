"""Tables and figures as the contents of files. Commands write them through `output`."""

import io
from collections.abc import Iterable, Mapping, Sequence
from csv import writer
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs._style import RC

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def csv(frame: "pd.DataFrame") -> bytes:
    return _csv([frame.columns, *frame.to_numpy(object, na_value=None)])


def records_csv(records: Sequence[Mapping[str, object]]) -> bytes:
    """A column for each key that any record has. It spares a command the loading of pandas."""
    names = list(dict.fromkeys(name for record in records for name in record))
    return _csv([names, *(map(record.get, names) for record in records)])


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. NaN is blank."""

    def inert(cell: object) -> object:
        if isinstance(cell, float | np.floating) and np.isnan(cell):
            return None
        risky = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the byte-order mark, Excel misreads ε


def pdf(figure: "Figure") -> bytes:
    """Without a date, so that the same results give the same file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="pdf", metadata={"CreationDate": None})
    return buffer.getvalue()


def png(figure: "Figure") -> bytes:
    return png_of(pixels(figure))


def pixels(figure: "Figure") -> np.ndarray:
    """`savefig` would lay the figure out twice, and that takes longer than to draw it."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure.set_dpi(RC["savefig.dpi"])
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :, :3]


def png_of(picture: np.ndarray) -> bytes:
    """Of rows of RGB pixels."""
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG", compress_level=3, dpi=(RC["savefig.dpi"],) * 2)
    return buffer.getvalue()
