"""A sweep's three files for people: `summary.csv`, `regret.png` and `report.html`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ldp_envs.reports import plots, tables
from ldp_envs.reports.pages import page
from ldp_envs.runs.files import csv
from ldp_envs.runs.output import write_output
from ldp_envs.runs.provenance import Json
from ldp_envs.runs.records import Curves, Outcome
from ldp_envs.runs.store import Store

FILES = ("summary.csv", "regret.png", "report.html")


@dataclass(frozen=True)
class Section:
    """One env's part of the page. Its panels are PNG files."""

    title: str
    id: str
    arguments: Mapping[str, Json]
    panels: list[bytes]
    table: tables.Readable
    caption: str
    guarantees: list[str]


def write_report(store: Store, outcome: Outcome, make_latest: bool = False) -> None:
    import filelock

    manifest, cells = outcome.manifest, outcome.cells
    sections = [_section(title, members) for title, members in tables.by_env(cells).items()]
    contents = (
        csv(tables.summary_frame(tables.summarise(cells))),
        plots.overview(cells),
        page("report.html", title="Regret under privacy", sections=sections, sweep=manifest),
    )
    # When two runs share a folder, the lock keeps all the files from the same one.
    with filelock.FileLock(store.root / "lock"):
        if make_latest:
            store.write_manifest(manifest)
        write_output(store.folder, dict(zip(FILES, contents, strict=True)))


def _section(title: str, cells: Sequence[Curves]) -> Section:
    rows, configuration = tables.summarise(cells), cells[0].record.configuration
    arguments = {
        name: value.get("object", value) if isinstance(value, Mapping) else value  # code by name
        for name, value in configuration.arguments.items()
        if name not in cells[0].record.place
    }
    panels = [plots.single(panel) for panel in plots.panels(cells)]
    return Section(
        title,
        configuration.env,
        arguments,
        panels,
        tables.readable(rows),
        tables.caption(rows),
        tables.guarantees(rows),
    )
