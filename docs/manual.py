"""Runs the examples of the manual's pages. `make pictures` keeps the pictures that they draw.

A page's `python` and `bash` blocks run in order, in one empty folder. A `toml` block that starts
with a file's name in a comment is saved there. The picture `pictures/PAGE/NAME.png` is the file
NAME.png that the examples of PAGE.md write.
"""

import contextlib
import linecache
import re
import shlex
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt

from ldp_envs.cli import main

DOCS = Path(__file__).parent


def run_examples(page: Path) -> None:
    """In the current folder."""
    names: dict[str, object] = {"__name__": "page"}
    blocks = re.findall(r"^```(\S*)\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S)
    for language, block in blocks:
        if language == "python":
            run_as_a_cell(block, names)
        elif language == "bash":
            for line in block.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program != "ldp-envs" or main(arguments):
                    raise RuntimeError(f"this command of {page.name} failed: {line}")
        elif language == "toml":
            tomllib.loads(block)
            if named := re.match(r"# (\w+\.toml)\n", block):
                Path(named[1]).write_text(block, "utf-8")
        elif language not in ("text", "sh", "{arguments}"):
            raise ValueError(f"{page.name} has a block of {language!r}, which nothing would run")


def run_as_a_cell(code: str, names: dict[str, object]) -> None:
    """A notebook keeps each cell's source where `@compiled` can read it, and so does this."""
    name = f"<cell {hash(code)}>"
    linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
    exec(compile(code, name, "exec"), names)


def pictures_of(page: Path) -> list[Path]:
    shown = re.findall(rf"\]\((pictures/{page.stem}/.*?)\)", page.read_text("utf-8"))
    return [DOCS / path for path in shown]


def as_drawn(picture: Path) -> Path:
    """The one file of that name that the examples left under the current folder."""
    (found,) = Path().rglob(picture.name)
    return found


def redraw(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), matplotlib.rc_context():
        run_examples(page)
        for picture in pictures_of(page):
            picture.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(as_drawn(picture), picture)
    plt.close("all")


if __name__ == "__main__":
    for page in [DOCS / f"{name}.md" for name in sys.argv[1:]] or sorted(DOCS.glob("*.md")):
        if pictures_of(page):
            redraw(page)
