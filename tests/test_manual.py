"""Every example in the README and the docs runs in an empty folder."""

import importlib
import re
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

from manual import as_drawn, pictures_of, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(plt, "show", lambda: None)
    with matplotlib.rc_context():
        yield
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_pages_examples_run_and_draw_its_pictures(page):
    run_examples(page)
    for picture in pictures_of(page):
        kept, drawn = plt.imread(picture), plt.imread(as_drawn(picture))
        assert kept.shape[:2] == drawn.shape[:2], f"run make pictures ARGS={page.stem}"


def test_each_guide_opens_with_a_picture_from_its_own_example():
    guides = (ROOT / "docs/index.md").read_text("utf-8").partition("## Reference")[0]
    for name in re.findall(r"^- \[.*?\]\(([\w-]+\.md)\)", guides, flags=re.M):
        page = ROOT / "docs" / name
        opening = page.read_text("utf-8").partition("\n## ")[0]
        assert f"](pictures/{page.stem}/" in opening, name


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


PUBLIC = dict(
    re.findall(
        r"^\| `(ldp_[\w.]+)` \| (.*) \|$", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M
    )
)
LOADS_TORCH = pytest.param("ldp_envs.sb3", marks=pytest.mark.slow)


@pytest.mark.parametrize("module", [*sorted(PUBLIC.keys() - {"ldp_envs.sb3"}), LOADS_TORCH])
def test_the_public_names_are_those_that_the_manual_lists(module):
    assert sorted(importlib.import_module(module).__all__) == sorted(PUBLIC[module].split(", "))
