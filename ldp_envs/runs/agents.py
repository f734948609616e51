"""Finds an agent by name. Ours come through the same entry-point group as anyone's."""

import functools
import importlib
import sys
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from ldp_envs.checks import check_choice

Factory = Callable[..., Any]


@functools.cache
def installed_agents() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="ldp_envs.agents")}


def find_agent(agent: Any) -> Factory:
    """A `factory(env, seed=...)` from a name, a "module:Class" or the factory itself."""
    if callable(agent):
        return agent
    if not isinstance(agent, str):
        raise TypeError(f"agent must be a name, a class or a factory(env, seed=...), got {agent!r}")
    if ":" in agent:
        return import_object(agent)
    known = installed_agents()
    names = {_squeeze(name): name for name in known}
    return known[check_choice("agent", names.get(_squeeze(agent), agent), known)].load()


def import_object(path: str) -> Any:
    """Import "module:name" or "folder/file.py:name". The current folder is searched last."""
    module, _, name = path.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        return functools.reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:  # importing runs the user's code, which can raise anything
        raise ValueError(f"cannot load {path!r}: {type(error).__name__}: {error}") from error


def agent_name(factory: Any) -> str:
    """What tables and legends call the agent."""
    if isinstance(factory, functools.partial):
        settings = ", ".join(f"{key}={value}" for key, value in factory.keywords.items())
        return agent_name(factory.func) + (f"({settings})" if settings else "")
    return str(getattr(factory, "__name__", type(factory).__name__))


def _squeeze(name: str) -> str:
    return name.strip().lower().replace("-", "").replace("_", "")
