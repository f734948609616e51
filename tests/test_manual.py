"""Every lesson, and every example in the README and the docs, runs in an empty folder."""

import linecache
import re
import shlex
import sys
import tomllib
from pathlib import Path

import jupytext
import matplotlib
import matplotlib.pyplot as plt
import pytest

from ldp_envs.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LESSONS = sorted((ROOT / "examples").glob("[0-9]*.py"))

# Smaller sizes for the slower lessons, and what each lesson's prose says of its output.
SHORTER = {
    "03": {"HORIZON": 40_000, "SEEDS": 40},
    "04": {"HORIZON": 30_000, "SEEDS": 10},
    "05": {"HORIZON": 4000},
    "06": {"SEEDS": 15},
    "07": {"SURVEYS": 200},
    "08": {"DRAWS": 8000},
    "09": {"HORIZON": 512, "TRAINING_STEPS": 2048, "TESTS": 3},
}
CLAIMS = {
    "01": "results['Thompson'].mean[-1] == min(r.mean[-1] for r in results.values())",
    "02": "np.allclose(accuracy['randomised response'], cap, atol=0.01)",
    "03": "final[0.5] > final[1] > final[2] > final[math.inf] and naive.mean[-1] > aware.mean[-1]",
    "04": "final['local'] > final['shuffle'] > 2 * final['central'] > final['secure']",
    "05": "final['no noise'] < final['noise on the parameters'] < final['noise on the input']",
    "06": "shares[-1] < 0.6 < shares[0] and rates['warm private'].max() > 3 * rates['cold'].max()",
    "07": "min(simulated, key=simulated.get) == 'WeightedOptimal'",
    "08": "[audit.violated for audit in audits.values()] == [True] * 5 + [False]",
    "09": "learning['PPO'].mean[-1] > 2 * learning['Thompson'].mean[-1]",
}


def run(code, names):
    """As a notebook runs a cell, whose source `@compiled` can then read."""
    name = f"<cell {hash(code)}>"
    linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
    exec(compile(code, name, "exec"), names)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(plt, "show", lambda: None)
    with matplotlib.rc_context():
        yield
    plt.close("all")


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_lesson_runs_as_a_notebook_and_shows_what_it_says(lesson, tmp_path):
    number, cells = lesson.name[:2], jupytext.read(lesson).cells
    assert cells[-1].cell_type == "markdown" and "## Exercises" in cells[-1].source
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    for name, size in SHORTER.get(number, {}).items():
        code, found = re.subn(rf"^{name} = .*", f"{name} = {size}", code, flags=re.M)
        assert found == 1
    names = {"__name__": "lesson"}
    run(code, names)
    assert eval(CLAIMS[number], names)
    assert list(tmp_path.glob(f"{number}_*.png"))


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_pages_examples_run(page):
    names = {"__name__": "page"}
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, flags=re.M | re.S):
        if language == "python":
            run(block, names)
        elif language == "bash":
            for line in block.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "ldp-envs" and main(arguments) == 0
        elif language == "toml":
            assert tomllib.loads(block)
        else:  # a diagram, or the make commands that run these tests
            assert language == "text" or all(x.startswith("make ") for x in block.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_public_names_are_those_that_the_manual_lists():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(ldp_[\w.]+)` \| (.*) \|$", text, flags=re.M)
    assert len(rows) > 10
    for module, names in rows:
        assert sorted(pytest.importorskip(module).__all__) == sorted(names.split(", "))
