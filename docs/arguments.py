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

Row = tuple[list[str], str]  # some names with any defaults, and their meaning


class Arguments(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return self.parse_text_to_nodes(table(self.content[0]))


def table(asked: str) -> str:
    """As Markdown. A default follows its name, so that two columns fit a phone."""
    if command := re.fullmatch(r"ldp-envs (.*) --help", asked):
        kind, rows = "option", options(command[1])
    elif env := re.fullmatch(r'help\(gym\.spec\("(.*)"\)\.entry_point\)', asked):
        kind, rows = entries(gym.spec(env[1]).entry_point.problem)
    else:
        kind, rows = entries(pkgutil.resolve_name(asked.removeprefix("help(").removesuffix(")")))
    lines = [f"| {kind} | meaning |", "|---|---|"]
    for names, meaning in rows:
        text = " ".join(meaning.split()).replace("|", r"\|")
        lines.append(f"| {', '.join(f'`{name}`' for name in names)} | {text} |")
    return "\n".join(lines)


def entries(function: Callable[..., object]) -> tuple[str, list[Row]]:
    """Those under "Args:" in its docstring, or else under "Attributes:"."""
    text = inspect.getdoc(function) or ""
    heading, kind = ("Args", "argument") if "\nArgs:\n" in text else ("Attributes", "field")
    if not (section := re.search(rf"^{heading}:\n((?: .*\n?)+)", text, re.M)):
        raise ValueError(f"the docstring of {function} has no Args and no Attributes")
    with_default = {
        name: f"{name}={each.default!r}".replace("'", '"')
        for name, each in inspect.signature(function).parameters.items()
        if heading == "Args" and each.default not in (None, each.empty)
    }
    found = re.findall(r"^ {4}(\w.*?): (.*(?:\n {8}.*)*)", section[1], re.M)
    return kind, [
        ([with_default.get(name, name) for name in names.split(", ")], meaning)
        for names, meaning in found
    ]


def options(command: str) -> list[Row]:
    """The flags on tables are left out, since the pages on tables and logs have them."""
    rows = []
    for flag in typer.main.get_command(app).commands[command].params:
        names = [*flag.opts, *flag.secondary_opts]
        if flag.default is not None and not isinstance(flag.default, bool):
            names = [f"{names[0]} {flag.default}"]
        if not getattr(flag, "rich_help_panel", None):
            rows.append((names, flag.help))
    return rows


def setup(app: Sphinx) -> None:
    app.add_directive("arguments", Arguments)
