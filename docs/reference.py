"""A Sphinx extension that writes the API reference, from the table in `architecture.md`."""

import importlib
import inspect
import re
import textwrap
from pathlib import Path
from types import ModuleType

from numpy.typing import ArrayLike
from sphinx.application import Sphinx
from sphinx.ext.autodoc.mock import mock
from sphinx.util.inspect import signature, stringify_signature
from sphinx.util.typing import stringify_annotation

DOCS = Path(__file__).parent
INTERNAL = "cost, likely_range, randomize, release, release_into"  # how envs call a mechanism
CONSTANTS = {  # which cannot carry docstrings
    "BUNDLED": "The name of each bundled table, with the column that is its label.",
    "TASKS": "The tasks of version 1 of the suite.",
    "VERSION": "The version of the suite that is played by default.",
}


def public_modules() -> list[str]:
    text = (DOCS / "architecture.md").read_text("utf-8")
    return re.findall(r"^\| `(ldp_[\w.]+)` \|", text, flags=re.M)


def formula(agent: type) -> str:
    """An agent's rule, which opens its file. It is shown as it is laid out there."""
    text = inspect.getdoc(inspect.getmodule(agent)) or ""
    return "   .. code-block:: text\n\n" + textwrap.indent(text, 6 * " ")


def reference_page(module: ModuleType, homes: dict[int, str]) -> str:
    """Every name in a module's `__all__`. One that `homes` has on an earlier page gets a link."""
    name = module.__name__
    lines = [name, "=" * len(name), "", f".. automodule:: {name}", ""]
    for member in sorted(module.__all__, key=str.lower):
        value = getattr(module, member)
        home = homes.setdefault(id(value), name) if callable(value) else name
        if inspect.ismodule(value) or home != name:
            target = value.__name__ if inspect.ismodule(value) else f"{home}.{member}"
            lines += [f"`{member}` is :py:obj:`{target}`.", ""]
        elif inspect.isclass(value):
            lines += [f".. autoclass:: {member}", "   :members:", "   :show-inheritance:"]
            if name == "ldp_envs.mechanisms":  # whose base classes have no entries of their own
                lines += ["   :inherited-members: tuple", f"   :exclude-members: {INTERNAL}"]
            lines += ["", formula(value) if name == "ldp_agents" else "", ""]
        elif callable(value):
            lines += [f".. autofunction:: {member}", ""]
        else:
            lines += [f".. py:data:: {member}", "", f"   {CONSTANTS[member]}", ""]
    return "\n".join(lines)


def write_reference(app: Sphinx) -> None:
    (DOCS / "api").mkdir(exist_ok=True)
    homes: dict[int, str] = {}
    for name in public_modules():
        with mock(app.config.autodoc_mock_imports):
            module = importlib.import_module(name)
        (DOCS / "api" / f"{name}.rst").write_text(reference_page(module, homes), "utf-8")


def tidy_signature(
    app: Sphinx, kind: str, name: str, value: object, options: object, text: str, returns: str
) -> tuple[str, str]:
    """Shows a class's `__init__` in place of its `__new__`, and `ArrayLike` by its name."""
    if inspect.isclass(value) and inspect.isfunction(value.__init__):
        arguments = signature(value.__init__, bound_method=True)
        text = stringify_signature(
            arguments, show_return_annotation=False, unqualified_typehints=True
        )
    return text and text.replace(stringify_annotation(ArrayLike, "smart"), "ArrayLike"), returns


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_reference)
    app.connect("autodoc-process-signature", tidy_signature)
