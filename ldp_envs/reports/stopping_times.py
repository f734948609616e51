"""The picture of `ldp-envs identify`: how many runs have named an arm after so many pulls."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs._style import LineStyle, distinct_lines, legend_labels, literal
from ldp_envs.play import Identification
from ldp_envs.reports import places
from ldp_envs.reports.formats import png_of
from ldp_envs.reports.plots import MOST_PANELS, Sheet, picture
from ldp_envs.reports.privacy import privacy_note, trust_labels
from ldp_envs.store import Record

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Lines = list[tuple[Identification, LineStyle]]


def draw_stopping_times(records: Sequence[Record], results: Sequence[Identification]) -> bytes:
    """A PNG with a panel for each env and setting."""
    by_trust, labelled = places.needs_trust(records), trust_labels(records)
    names = [
        f"{r.agent}, {r.trust}" if by_trust else labelled.get(r.agent, r.agent) for r in records
    ]
    distinct = list(dict.fromkeys(names))
    labels = zip(distinct, distinct_lines(distinct), legend_labels(distinct), strict=True)
    styles = {name: line | {"label": label} for name, line, label in labels}
    several_envs, panels = len({record.env for record in records}) > 1, dict[str, Lines]()
    for record, name, found in zip(records, names, results, strict=True):
        title = f"{record.env}, " * several_envs + places.setting_text(places.setting_of(record))
        panels.setdefault(title, []).append((found, styles[name]))
    times = np.concatenate([found.stopping_times for found in results])
    limits = times.min() / 1.5, times.max() * 1.5
    drawn = [functools.partial(_draw, title, lines, limits) for title, lines in panels.items()]
    columns, note = min(len(drawn), 3), privacy_note(records)
    legend = list(styles.values())
    sheet = Sheet(drawn[:MOST_PANELS], legend, note, columns, 4.5 * columns, 3.5)
    return png_of(picture(sheet).whole)


def _draw(title: str, lines: Lines, limits: tuple[float, float], axes: "Axes") -> None:
    from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

    for found, line in lines:
        times, last = np.sort(found.stopping_times[found.decided]), found.stopping_times.max()
        shares = np.arange(len(times) + 1) / len(found.seeds)
        axes.step([limits[0], *times, last], [*shares, shares[-1]], where="post", **line)
    axes.set(title=literal(title), xlabel="pulls", xscale="log", xlim=limits)
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if limits[1] < 100 * limits[0] else (1,))
    )
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
    axes.set(ylabel="share of runs that have named an arm", ylim=(-0.02, 1.02))
