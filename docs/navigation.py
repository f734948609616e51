"""A Sphinx extension for the site's menu, and for links that lead out of `docs/`.

Pages link to files as they lie in the repository, so that they can be read there too.
"""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx

from course import DOCS, PAGES
from reference import public_modules

ITEM = r"^- \[(.*?)\]\(([\w-]+)\.md\)"
LINK = r"\[([^][]*)\]\((?!\w+:)([^)#\s]+)(#[^)]*)?\)"


def menu(pages: list[str], options: str) -> str:
    return "\n".join(["", "```{toctree}", options, "", *pages, "```", ""]) if pages else ""


def add_menus(app: Sphinx, page: str, source: list[str]) -> None:
    """The sidebar follows the first page's headings and links. The lessons come second in it."""
    if page == "index":
        sections = [
            (title, [f"{text} <{file}>" for text, file in re.findall(ITEM, body, flags=re.M)])
            for title, body in re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", source[0], flags=re.M)
        ]
        sections = [(title, pages) for title, pages in sections if pages]
        sections.insert(1, ("Lessons", [f"lessons/{path.stem}" for path in PAGES.values()]))
        for title, pages in sections:
            source[0] += menu(pages, f":caption: {title}\n:hidden:")
    elif page == "api":
        source[0] += menu([f"api/{name}" for name in public_modules()], ":maxdepth: 1")


def site_links(text: str, page: Path) -> str:
    """A link to a lesson leads to its page, and one to any other file outside is a download.

    The worked solutions stay off the site, so a link to one becomes plain text.
    """

    def rewrite(link: re.Match[str]) -> str:
        label, file, anchor = link.groups("")
        target = (page.parent / file).resolve()
        if not target.exists():  # no link, or one that Sphinx will report
            return link[0]
        if target.parent.name == "solutions" or target.stem == "solution":
            return label
        target = PAGES.get(target, target)
        path = Path(os.path.relpath(target, page.parent)).as_posix()
        return f"[{label}]({path}{anchor})" if DOCS in target.parents else f"[{label}](path:{path})"

    return re.sub(LINK, rewrite, text)


def rewrite_links(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = site_links(source[0], Path(app.env.doc2path(page)))


def setup(app: Sphinx) -> None:
    app.connect("source-read", rewrite_links)
    app.connect("source-read", add_menus)
