"""The one look of every picture. Importing this module does not import matplotlib."""

import contextlib
import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
    "dpse": (RED, "--"),
    "dpucb": (INDIGO, ":"),
    "adapucb": (GREEN, "-."),
    "adapklucb": (ORANGE, ":"),
    "adacucb": (BLUE, "-."),
    "imed": (OLIVE, "-"),
    "followtheleader": (WINE, "-"),
    "exp3": (PURPLE, "-."),
    "tsallisinf": (INDIGO, "-."),
    "dptsallisinf": (RED, "-."),
    "ppo": (BLACK, "-"),
}
_DASHES = ("-", "--", ":", "-.")
_MARKERS = tuple("os^DvPX*<>p")

RC: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "grid.color": "#E6E6E6",
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 3.2,  # long enough to show the dashes
    "lines.linewidth": 1.8,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # TrueType; publishers refuse the default, Type 3
    "ps.fonttype": 42,
    "savefig.dpi": 130,
}
_OWN_FIGURES: dict[Any, Any] = {"axes.titley": 1.0}  # else each title measures all the ticks
_PAPER: dict[Any, Any] = {
    "axes.linewidth": 0.6,
    "axes.titlesize": 8,
    "font.size": 8,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}


def agent_line(name: str) -> LineStyle:
    """The colour and dash that an agent has wherever no other line has them."""
    key = _family(name)
    colour, dash = _AGENTS.get(key) or (PALETTE[zlib.crc32(key.encode()) % len(PALETTE)], "-.")
    return {"color": colour, "linestyle": dash}


def distinct_line(
    name: str, taken: Sequence[LineStyle], fixed: LineStyle | None = None, marked: bool = False
) -> LineStyle:
    """A colour, dash and marker that no line in `taken` has, keeping what `fixed` gives of them.

    One of our agents keeps its colour while it can, and any other takes the least used. There is
    a marker if `marked` asks for one, or if all the colours and dashes are gone.
    """
    usual, fixed = agent_line(name) | (fixed or {}), fixed or {}
    colours = [usual["color"], *(() if "color" in fixed else PALETTE)]
    dashes = [usual["linestyle"], *(() if "linestyle" in fixed else _DASHES)]
    pairs = Counter((line["color"], line["linestyle"]) for line in taken)
    uses = Counter(line["color"] for line in taken)
    if _family(name) in _AGENTS:
        uses[usual["color"]] = -1
    strokes = Counter(line["linestyle"] for line in taken)
    options = [(colour, dash) for colour in colours for dash in dashes]
    if _family(name) in _AGENTS and not pairs[options[0]]:
        options = options[:1]
    colour, dash = min(options, key=lambda pair: (pairs[pair], uses[pair[0]], strokes[pair[1]]))

    twins = [x.get("marker", "") for x in taken if (x["color"], x["linestyle"]) == (colour, dash)]
    shapes = Counter(line.get("marker") for line in taken)
    free = [marker for marker in _MARKERS if marker not in twins] or [f"${len(twins)}$"]
    marker = min(free, key=shapes.__getitem__) if marked or twins else ""
    return {"color": colour, "linestyle": dash, "marker": marker}


def distinct_lines(
    names: Sequence[str], reserved: Sequence[LineStyle] = (), marked: bool = False
) -> list[LineStyle]:
    """A style for each name, no two alike. The first of each of our agents chooses first."""
    families = [_family(name) for name in names]
    leads = [f in _AGENTS and families.index(f) == i for i, f in enumerate(families)]
    lines: dict[int, LineStyle] = {}
    for i in sorted(range(len(names)), key=lambda i: not leads[i]):
        lines[i] = distinct_line(names[i], [*reserved, *lines.values()], marked=marked)
    return [lines[i] for i in range(len(names))]


def use_style() -> None:
    """Give your own matplotlib figures the library's colour-blind-safe style."""
    import matplotlib

    matplotlib.rcParams.update(RC)


@contextlib.contextmanager
def figure(width: float = 7.0, height: float = 4.2, paper: bool = False) -> Iterator["Figure"]:
    """A styled figure that needs no screen. Draw and save it inside the `with` block."""
    import matplotlib
    from matplotlib.figure import Figure

    style = RC | _OWN_FIGURES | (_PAPER if paper else {})
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in users' labels
        yield Figure(figsize=(width, height))


def literal(text: str, limit: int = 40) -> str:
    """A user's text as a label: shortened, and never read as mathematics."""
    return (text if len(text) <= limit else text[: limit - 1] + "…").replace("$", r"\$")


def legend_labels(names: Iterable[str], limit: int = 48) -> list[str]:
    """Users' names as labels, which stay apart when shortened. Parameters end a name, and stay."""
    labels, seen = [], Counter[str]()
    for name in names:
        if len(name := " ".join(name.split())) > limit:
            name = f"{name[: limit // 3]}…{name[limit // 3 + 1 - limit :]}"
        seen[name] += 1
        label = literal(name, limit) + (f" [{seen[name]}]" if seen[name] > 1 else "")
        labels.append(f" {label}" if label[:1] in "_" else label)  # a legend skips "_Agent"
    return labels


def _family(name: str) -> str:
    return squeeze(name.partition("(")[0])
