"""The directive `arguments`, which turns a docstring or a command's help into a table.

Its body is what you would type to see the same text, so the page also reads well as Markdown:

    help(ldp_envs.evaluate)
    help(gym.spec("PrivateBandit-v0").entry_point)
    ldp-envs run --help
"""

import inspect
import pkgutil
import re
from collections.abc import Callable

import gymnasium as gym
import typer
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from ldp_envs.cli import app

Row = tuple[str, str, str]  # a name, its default and its meaning


class Arguments(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return self.parse_text_to_nodes(table(rows_of(self.content[0])))


def rows_of(asked: str) -> list[Row]:
    if command := re.fullmatch(r"ldp-envs (.*) --help", asked):
        return options(command[1])
    if env := re.fullmatch(r'help\(gym\.spec\("(.*)"\)\.entry_point\)', asked):
        return arguments(gym.spec(env[1]).entry_point.problem)
    return arguments(pkgutil.resolve_name(asked.removeprefix("help(").removesuffix(")")))


def arguments(function: Callable[..., object]) -> list[Row]:
    """A row for each entry under "Args:", or else under "Attributes:", which have no defaults."""
    text = inspect.getdoc(function) or ""
    heading = "Args" if "\nArgs:\n" in text else "Attributes"
    if not (section := re.search(rf"^{heading}:\n((?: .*\n?)+)", text, re.M)):
        raise ValueError(f"the docstring of {function} has no Args and no Attributes")
    parameters = inspect.signature(function).parameters if heading == "Args" else {}
    rows = []
    for listed, meaning in re.findall(r"^ {4}(\w.*?): (.*(?:\n {8}.*)*)", section[1], re.M):
        names = listed.split(", ")
        defaults = [parameters[name].default for name in names if name in parameters]
        shown = [repr(each) for each in defaults if each not in (None, inspect.Parameter.empty)]
        rows.append((code(names), code(shown), meaning))
    return rows


def options(name: str) -> list[Row]:
    """The flags on tables are left out, since the pages on tables and logs have them."""
    rows = []
    for flag in typer.main.get_command(app).commands[name].params:
        if not getattr(flag, "rich_help_panel", None):
            default = [] if flag.default is None or flag.default is False else [str(flag.default)]
            if flag.default is True:
                rows.append((code([*flag.opts, *flag.secondary_opts]), "", flag.help))
            else:
                rows.append((code(flag.opts), code(default), flag.help))
    return rows


def code(texts: list[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)


def table(rows: list[Row]) -> str:
    """As Markdown. A default follows its name, so that two columns fit a phone."""
    lines = ["| name | meaning |", "|---|---|"]
    for name, default, meaning in rows:
        text = " ".join(meaning.split()).replace("|", r"\|")
        lines.append(f"| {name}{f' = {default}' if default else ''} | {text} |")
    return "\n".join(lines)


def setup(app: Sphinx) -> None:
    app.add_directive("arguments", Arguments)
