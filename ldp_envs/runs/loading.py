"""Imports a user's code from a path such as "module:name" or "folder/file.py:name"."""

import contextlib
import functools
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any


def import_object(path: str) -> Any:
    """What the path names."""
    module, name = import_module_of(path), path.rpartition(":")[2]
    with _loading(path):
        return functools.reduce(getattr, name.split("."), module)


def import_module_of(path: str) -> ModuleType:
    """The module before the path's colon. The current folder is searched last."""
    module, folder = path.rpartition(":")[0], Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    with _loading(path):
        return importlib.import_module(module)


def imported(value: object) -> Any:
    """The object behind a path. Anything else, such as a name of ours, stays as it is."""
    return import_object(value) if isinstance(value, str) and ":" in value else value


@contextlib.contextmanager
def _loading(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # importing runs the user's code, which can raise anything
        raise ValueError(f"cannot load {path!r}: {type(error).__name__}: {error}") from error
