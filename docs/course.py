"""A Sphinx extension that makes a page of each lesson in `examples/`.

A lesson is executed once for each state of its code and of the library. The site shows the outputs
of that run, and `tests/lessons` checks its variables. Whichever asks first pays for it.
"""

import hashlib
import logging
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupytext
import nbclient
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from sphinx.application import Sphinx
from traitlets.config import Config

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
RUNS = ROOT / ".lessons_cache"
LESSONS = sorted(ROOT.glob("examples/[0-9]*.py"))
PAGES = {script: DOCS / "lessons" / f"{script.stem}.ipynb" for script in LESSONS}

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"  # a page shows its still twin instead
FIRST_CELL = """
%matplotlib inline
%config InlineBackend.figure_formats = ["retina"]
"""
LAST_CELL = """
import contextlib, pathlib, cloudpickle
_names = %who_ls
_pickled = {}
for _name in _names:
    with contextlib.suppress(Exception):  # a test that wants such a variable gets a KeyError
        _pickled[_name] = cloudpickle.dumps(globals()[_name])
pathlib.Path("variables.pickle").write_bytes(cloudpickle.dumps(_pickled))
"""


def read(script: Path) -> NotebookNode:
    """The notebook that a student gets."""
    notebook = jupytext.read(script)
    notebook.metadata = NotebookNode(kernelspec=KERNEL, language_info={"name": "python"})
    return notebook


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run(script: Path) -> Path:
    """The folder of the lesson's run: `outputs.ipynb`, `variables.pickle`, and what it saved."""
    notebook = read(script)
    notebook.cells = [new_code_cell(FIRST_CELL), *code_cells(notebook), new_code_cell(LAST_CELL)]
    library = sorted([*ROOT.glob("ldp_envs/**/*.py"), *ROOT.glob("agents/**/*.py")])
    code = [cell.source for cell in notebook.cells] + [file.read_text("utf-8") for file in library]
    folder = RUNS / script.stem / hashlib.sha256(repr(code).encode()).hexdigest()[:16]
    if not (folder / "outputs.ipynb").exists():
        print(f"Executing {script.name}", flush=True)
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as sockets:  # two kernels can race for one TCP port
            config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
            nbclient.execute(
                notebook,
                str(folder),
                config=config,
                coalesce_streams=True,
                store_widget_state=False,
            )
        notebook.cells = notebook.cells[1:-1]
        nbformat.write(notebook, folder / "outputs.ipynb")
    return folder


def page(script: Path, executed: bool) -> NotebookNode:
    """The lesson with its outputs, and with its downloads under the title."""
    notebook = read(script)
    if executed:
        outputs = nbformat.read(run(script) / "outputs.ipynb", as_version=4)
        for cell, done in zip(code_cells(notebook), outputs.cells, strict=True):
            cell.outputs = done.outputs
            for output in cell.outputs:
                output.get("data", {}).pop(LIVE_WIDGET, None)
    title, opening = notebook.cells[0].source.split("\n", 1)
    downloads = (
        f"Run it yourself, as {{download}}`a notebook <notebooks/{script.stem}.ipynb>` "
        f"or {{download}}`a script <../../examples/{script.name}>`, "
        "once you have [installed the library](../getting-started.md#install)."
    )
    notebook.cells[0] = new_markdown_cell(f"{title}\n\n{downloads}\n{opening}")
    return notebook


def write_pages(app: Sphinx) -> None:
    folder = DOCS / "lessons"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "notebooks").mkdir(parents=True)
    if app.config.run_lessons:
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # each waits for a kernel of its own
            list(pool.map(run, LESSONS))
    for script in LESSONS:
        nbformat.write(page(script, app.config.run_lessons), PAGES[script])
        nbformat.write(read(script), folder / "notebooks" / f"{script.stem}.ipynb")


def setup(app: Sphinx) -> None:
    logging.getLogger("traitlets").setLevel(logging.WARNING)  # the theme turns on all of its notes
    app.add_config_value("run_lessons", True, "env")
    app.connect("builder-inited", write_pages)
