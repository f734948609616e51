"""Keeps an agent with far more regret than the rest from flattening their lines.

Against time its curve leaves the top of the picture, where a note says how it ends. Final regret
goes on a logarithmic scale, which has room for all.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.lines import Line2D

Name = TypeVar("Name", bound=Hashable)

HEADROOM = 1.25  # over the highest of the other lines, for the note
_FAR = 2  # times the next line's height
_MOST_NAMED = 3
_SHORT = 10  # letters of a name that shares its line in the narrowest panel


def far_above(heights: Mapping[Name, float]) -> list[Name]:
    """The lines that would flatten the others. They are at most half, and leave at least two.

    >>> far_above({"uniform": 5000, "ucb": 800, "thompson": 170})
    ['uniform']
    """
    order = sorted(heights, key=heights.__getitem__, reverse=True)
    for count in range(min(len(order) // 2, len(order) - 2), 0, -1):
        far = _FAR if 2 * count < len(order) else 3 * _FAR  # half of all lines are hardly outliers
        if heights[order[count - 1]] > far * heights[order[count]] > 0:
            return order[:count]
    return []


def name_lines_above(axes: "Axes", lines: Sequence["Line2D"]) -> None:
    """Say how the lines that leave the top end. The note follows any later change of the limits."""
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
    note = axes.text(
        0.99, 0.99, "", transform=axes.transAxes, ha="right", va="top", size="small", bbox=backing
    )
    note.set(in_layout=False, zorder=6)  # over a legend

    def rewrite(axes: "Axes") -> None:
        values = {line.get_label(): np.asarray(line.get_ydata()) for line in lines}
        ends = {name: y[-1] for name, y in values.items() if y.max() > max(axes.get_ylim())}
        gap = " " if all(len(str(name)) <= _SHORT for name in ends) else "\n"
        texts = [f"↑ {name}{gap}ends at {_rounded(end)}" for name, end in ends.items()]
        if len(texts) > _MOST_NAMED:
            texts = [f"↑ {len(ends)} lines end at up to {_rounded(max(ends.values()))}"]
        note.set_text("\n".join(texts))

    rewrite(axes)
    axes.callbacks.connect("ylim_changed", rewrite)


def plain_log_ticks(axis: "Axis") -> None:
    """Label a logarithmic axis 30, 100, 300, and not with powers of ten."""
    from matplotlib.ticker import LogLocator, NullLocator

    low, high = axis.get_view_interval()
    if axis.get_scale() == "log":
        steps = (1, 2, 3, 5, 7) if high < 10 * low else (1, 3) if high < 1e4 * low else (1,)
        axis.set_major_locator(LogLocator(subs=steps))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:,.10g}")


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
