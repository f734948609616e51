"""Runs a lesson or a worked solution as a notebook would, in an empty folder."""

import linecache
import re
import sys
from pathlib import Path

import jupytext
import matplotlib
import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_lesson(tmp_path, monkeypatch):
    """`run_lesson("03", SEEDS=10)` runs lesson 3 with that size and gives its variables.

    They are the keys of a dict. `run_lesson("solutions/03")` runs the lesson's solutions.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(number, **sizes):
        (path,) = EXAMPLES.glob(f"{number}_*.py")
        cells = jupytext.read(path).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        for name, size in sizes.items():
            code, found = re.subn(rf"^{name} = .*", f"{name} = {size!r}", code, flags=re.M)
            assert found == 1, name
        file, names = f"<lesson {number}>", {"__name__": "lesson"}
        # A notebook keeps each cell's source here, where `@compiled` reads it.
        linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
        exec(compile(code, file, "exec"), names)
        if path.parent == EXAMPLES:
            assert cells[-1].cell_type == "markdown" and "## Exercises" in cells[-1].source
            assert list(tmp_path.glob(f"{number}_*.png"))
        return names

    with matplotlib.rc_context():
        yield run
    plt.close("all")
