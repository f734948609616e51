"""A sweep's files for people: tables, figures and a page."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ldp_envs.reports import latex, plots, tables
from ldp_envs.reports.arms import arms_caption, arms_table
from ldp_envs.reports.costs import Costs, costs_of_privacy
from ldp_envs.reports.formats import records_csv
from ldp_envs.reports.output import write_output
from ldp_envs.reports.pages import page
from ldp_envs.reports.panels import Look, Panels
from ldp_envs.reports.privacy import meanings
from ldp_envs.store import Arms, Curves, Json, Outcome, Store

FILES = ("summary.csv", "regret.png", "report.html")
USUAL_FORMATS = ("csv", "png", "html")  # those of FILES
FORMATS = (*USUAL_FORMATS, "pdf", "tex")


@dataclass(frozen=True)
class Section:
    """One env's part of the page. Its panels are PNG files."""

    title: str
    id: str
    arguments: Mapping[str, Json]
    arms: list[tuple[str, tables.Readable]]  # with a caption each
    meanings: list[str]  # of ε, for each kind of guarantee
    panels: list[bytes]
    crowded: bool
    table: tables.Readable
    caption: str
    costs: Costs | None
    guarantees: list[str]


def write_report(store: Store, outcome: Outcome, make_latest: bool = False) -> None:
    """What a sweep leaves beside its store."""
    import filelock

    files = report_files(outcome, USUAL_FORMATS, Look())
    # When two runs share a folder, the lock keeps all the files from the same one.
    with filelock.FileLock(store.root / "lock"):
        if make_latest:
            store.write_manifest(outcome.manifest)
        write_output(store.folder, files)


def report_files(outcome: Outcome, formats: Collection[str], look: Look) -> dict[str, bytes]:
    """Each file by its name. PDFs and LaTeX are for one env each, numbered from the second."""
    cells, files = outcome.cells, {}
    envs = tables.by_env(cells)
    on_screen = plots.panels_by_env(cells, look)
    pictures = plots.for_screen(on_screen) if "png" in formats or "html" in formats else {}
    in_print = plots.panels_by_env(cells, replace(look, paper=True)) if "pdf" in formats else {}
    if "csv" in formats:
        files["summary.csv"] = records_csv(tables.summary_records(tables.summarise(cells)))
    if "png" in formats:
        files["regret.png"] = plots.overview(pictures)
    if "html" in formats:
        sections = [
            _section(title, envs[title], on_screen[title], pictures[title], outcome.manifest.arms)
            for title in envs
        ]
        files["report.html"] = page(
            "report.html", title="Regret under privacy", sections=sections, sweep=outcome.manifest
        )
    for number, title in enumerate(envs, 1):
        suffix = f"-{number}" if number > 1 else ""
        if "pdf" in formats:
            for name, content in plots.for_paper(in_print[title]).items():
                files[f"{name}{suffix}.pdf"] = content
        if "tex" in formats:
            files[f"summary{suffix}.tex"] = latex.table(tables.summarise(envs[title]))
    return files


def _section(
    title: str,
    cells: Sequence[Curves],
    panels: Panels,
    pictures: Sequence[plots.Picture],
    arms: Sequence[Arms],
) -> Section:
    rows, configuration = tables.summarise(cells), cells[0].record.configuration
    arguments = {
        name: value.get("object", value) if isinstance(value, Mapping) else value  # code by name
        for name, value in configuration.arguments.items()
        if name not in cells[0].record.place
    }
    return Section(
        title,
        configuration.env,
        arguments,
        [(arms_caption(each), arms_table(each)) for each in arms if each.env == title],
        meanings(panels.records),
        plots.for_page(panels, pictures),
        panels.crowded,
        tables.readable(rows),
        tables.caption(rows) + plots.left_out(cells),
        costs_of_privacy(cells),
        tables.guarantees(rows),
    )
