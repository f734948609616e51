"""The variables that a lesson or a worked solution ends with."""

import pickle
import runpy
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
EXTRAS = {"05": "tenseal", "10": "stable_baselines3"}


class Variables:
    def __init__(self, folder):
        self.pickled = pickle.loads((folder / "variables.pickle").read_bytes())

    def __getitem__(self, name):
        return pickle.loads(self.pickled[name])


@pytest.fixture
def lesson_variables():
    """`lesson_variables("04")["results"]` comes from the run of lesson 4 that the site shows.

    That run must also have saved a picture, and shown no warning, repr or path.
    """
    pytest.importorskip("myst_nb")
    import course

    def variables(number):
        if number in EXTRAS:
            pytest.importorskip(EXTRAS[number])
        (script,) = EXAMPLES.glob(f"{number}_*.py")
        folder = course.run(script)
        assert list(folder.glob(f"{number}_*.png"))
        for cell in course.code_cells(course.page(script, executed=True)):
            for output in cell.outputs:
                text = output.get("text", "")
                assert "Warning" not in text and "\r" not in text
                assert str(course.ROOT) not in str(output) and sys.prefix not in str(output)
                assert list(output.get("data", {})) != ["text/plain"], "print it"
        return Variables(folder)

    return variables


@pytest.fixture
def run_solutions(tmp_path, monkeypatch):
    """`run_solutions("04")` runs that lesson's solutions as a script, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(number):
        (script,) = EXAMPLES.glob(f"solutions/{number}_*.py")
        return runpy.run_path(str(script))

    with matplotlib.rc_context():
        yield run
    plt.close("all")
