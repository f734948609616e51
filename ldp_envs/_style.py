"""The one look of every picture. Importing this module does not import matplotlib."""

import contextlib
import warnings
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ldp_envs.core.registry import squeeze

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LineStyle = dict[str, Any]  # keywords for matplotlib's `plot`

# Okabe and Ito's colours without the pale yellow, then three of Paul Tol's muted ones.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#777777"
INDIGO, OLIVE, WINE = "#332288", "#999933", "#882255"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, INDIGO, OLIVE, WINE)

# Those that often meet in one picture differ in colour or dash. Any other's comes from its name.
_AGENTS = {
    "uniform": (GREY, ":"),
    "greedy": (RED, "-"),
    "epsilongreedy": (ORANGE, "-"),
    "ucb": (GREEN, "-"),
    "klucb": (SKY, "-"),
    "thompson": (BLUE, "-"),
    "linucb": (PURPLE, "-"),
    "lints": (INDIGO, "-"),
    "jointlinucb": (PURPLE, "--"),
    "locallinucb": (GREEN, "--"),
    "ldpsgd": (ORANGE, "--"),
    "dpklucb": (SKY, "--"),
    "dpimed": (WINE, "--"),
    "lazydpts": (BLUE, "--"),
    "successiveelimination": (OLIVE, "--"),
    "followtheleader": (WINE, "-"),
    "ppo": (BLACK, "-"),
}

RC: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "savefig.dpi": 130,
}


def agent_line(name: str) -> LineStyle:
    """The colour and dash of an agent, the same in every picture."""
    key = squeeze(name.partition("(")[0])
    colour, dash = _AGENTS.get(key) or (PALETTE[zlib.crc32(key.encode()) % len(PALETTE)], "-.")
    return {"color": colour, "linestyle": dash}


def rc_params() -> dict[Any, Any]:
    """The style, for `matplotlib.rcParams`."""
    from matplotlib import cycler  # type: ignore[attr-defined]

    return {**RC, "axes.prop_cycle": cycler(color=PALETTE)}


def use_style() -> None:
    """Give your own matplotlib figures the library's colour-blind-safe style."""
    import matplotlib

    matplotlib.rcParams.update(rc_params())


@contextlib.contextmanager
def figure(width: float = 7.0, height: float = 4.2) -> Iterator["Figure"]:
    """A styled figure that needs no screen. Draw and save it inside the `with` block."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(rc_params()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in users' labels
        yield Figure(figsize=(width, height))


def literal(text: str, limit: int = 40) -> str:
    """A user's text as a label: shortened, and never read as mathematics."""
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")
