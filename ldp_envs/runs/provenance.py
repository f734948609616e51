"""Which code and data stand behind a result, and how to carry a user's code to a worker."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import site
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import cloudpickle
import numpy as np

from ldp_envs.jit.marks import OUR_PACKAGES, source_hash

Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | float | None"

_INSTALLED = tuple({sysconfig.get_path("stdlib"), *site.getsitepackages()})


@functools.cache
def versions() -> dict[str, str]:
    """The packages that decide the numbers. A source hash tells an edited copy from a release."""
    found = {name: metadata.version(name) for name in ("gymnasium", "numba", "numpy", "scipy")}
    return {"ldp-envs": f"{metadata.version('ldp-envs')}+{source_hash('ldp_envs')[:12]}", **found}


def describe(value: object) -> Json:
    """A setting as JSON that changes whenever the setting, or the code behind it, does."""
    if isinstance(value, np.ndarray | np.generic):
        return describe(value.tolist())
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if np.isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, functools.partial):
        return describe([value.func, value.args, value.keywords])
    code: Any = value if inspect.isclass(value) or inspect.isfunction(value) else type(value)
    name = f"{code.__module__}:{code.__qualname__}"
    on_disk = code is value and code.__module__ != "__main__" and "<" not in name
    return {"object": name, "source": _source_of(code), "state": "" if on_disk else _state(value)}


def digest(*chunks: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in chunks)).hexdigest()[:32]


def portable(*objects: object) -> bytes:
    """A pickle with the user's own modules inside, so that a worker needs none of their files."""
    own = [module for name, module in list(sys.modules.items()) if _is_users(name, module)]
    added = [m for m in own if m.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(objects))
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


@functools.cache  # a file can be edited later; the class that was loaded from it cannot
def _source_of(code: Callable[..., object]) -> str:
    """A hash of the files that define `code`, and of the user's files that those import."""
    names = [part.__module__ for part in getattr(code, "__mro__", [code])]
    sources: dict[str, bytes] = {}
    while names:
        name = names.pop()
        package, file = name.partition(".")[0], _file_of(name)
        if package in OUR_PACKAGES:
            sources[package] = source_hash(importlib.import_module(package).__name__).encode()
        elif file and name not in sources and name != "__main__" and package not in versions():
            sources[name] = Path(file).read_bytes()
            home = name if Path(file).stem == "__init__" else name.rpartition(".")[0]
            names += [n for n in _imports(sources[name], home) if _is_followed(n, package)]
    return digest(*(sources[name] for name in sorted(sources)))


def _imports(source: bytes, package: str) -> list[str]:
    names: list[str] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


def _is_followed(name: str, package: str) -> bool:
    top = name.partition(".")[0]
    return top in (*OUR_PACKAGES, package) or not _is_installed(_file_of(top))


def _file_of(name: str) -> str:
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None:  # imported inside a function that has not run yet
        with contextlib.suppress(ImportError, ValueError, AttributeError):
            file = getattr(importlib.util.find_spec(name), "origin", None)
    return file if isinstance(file, str) and file.endswith(".py") else ""


def _is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED) or "-packages" in file


def _is_users(name: str, module: object) -> bool:
    if not isinstance(module, ModuleType):
        return False
    file = vars(module).get("__file__")
    if not isinstance(file, str) or not file.endswith(".py") or module.__name__ != name:
        return False
    return not _is_installed(file) and name.partition(".")[0] not in (*OUR_PACKAGES, "__main__")


def _state(value: object) -> str:
    """A hash of an instance, a closure or a notebook's class, with the user's code that it uses."""
    pickled = portable(value)
    # cloudpickle tags each class with a random id, which would make every run look new.
    for tag in list(getattr(cloudpickle.cloudpickle, "_DYNAMIC_CLASS_TRACKER_BY_ID", ())):
        pickled = pickled.replace(tag.encode(), b"")
    return digest(pickled)
