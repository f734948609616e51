"""Every public name has a docstring, and a place in the site that `make docs` builds."""

import re
from pathlib import Path

import pytest

pytest.importorskip("sphinx")

from reference import CONSTANTS, public_modules, reference_page

DOCS = Path(__file__).parents[1] / "docs"
MODULES = [
    pytest.param(name, marks=[pytest.mark.slow] if name == "ldp_envs.sb3" else [])  # loads torch
    for name in public_modules()
]


@pytest.mark.parametrize("name", MODULES)
def test_each_public_name_has_a_docstring_and_an_entry(name):
    module = pytest.importorskip(name)
    page = reference_page(module, {})
    assert module.__doc__
    for member in module.__all__:
        text = CONSTANTS.get(member) or getattr(module, member).__doc__
        # A dataclass without a docstring is given its signature as one.
        assert text and not text.startswith(f"{member}("), member
        assert re.search(rf"^(\.\. \S+:: {member}$|`{member}` is )", page, flags=re.M), member


def test_the_first_page_lists_every_other():
    listed = re.findall(r"^- \[.*?\]\((.*?)\)", (DOCS / "index.md").read_text("utf-8"), flags=re.M)
    assert sorted([*listed, "index.md"]) == sorted(page.name for page in DOCS.glob("*.md"))
