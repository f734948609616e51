"""Marks code as compilable. It only takes notes, which `compiler` passes to numba later."""

import functools
import hashlib
import inspect
import sys
from collections import namedtuple
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast, get_origin

import numpy as np

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])

OUR_PACKAGES = ("ldp_envs", "ldp_agents")  # only their code is cached on disk

new_functions: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, Any]]] = []
new_methods: list[str] = []
signatures: dict[str, inspect.Signature] = {}
_field_names: set[str] = set()


def compilable(cls: C) -> C:
    """Give a class its twin. Subclasses do not inherit it: they would run the parent's code."""
    fields = {
        name: kind if kind in (float, int, bool) else None
        for base in reversed(cls.__mro__)
        if not base.__module__.startswith("gymnasium")
        for name, kind in inspect.get_annotations(base).items()
        if not name.startswith("_") and get_origin(kind) is not ClassVar
    }
    # Numba's symbols carry this name, so two classes that shared one would share their code.
    name = f"{cls.__module__}_{cls.__name__}".replace(".", "_")
    if not stamp_of(cls.__module__):
        name += f"_{id(cls)}"
    twin = cast(Any, namedtuple)(name, fields or ["nothing"], module=cls.__module__)
    twin.__qualname__, twin.owner, twin.kinds = f"{cls.__qualname__}.Twin", cls, fields
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    twin.methods = set(methods)
    for method_name, method in methods.items():
        _declare(method_name, method)
    _field_names.update(fields)
    if clash := _field_names & signatures.keys():  # numba would find the method, not the field
        raise TypeError(
            f"{cls.__name__} makes {sorted(clash)} both a method and a field; rename one"
        )
    cls.Twin = twin  # type: ignore[attr-defined]
    return cls


def helper(function: F) -> F:
    """Let compiled code call a plain function. Interpreted code still runs it interpreted."""
    return compiles_as(function)(function)


def compiles_as(stand_in: Callable[..., Any]) -> Callable[[F], F]:
    """Like `helper`, for a function that numba cannot compile: compiled code runs `stand_in`."""

    def declare(function: F) -> F:
        new_functions.append((function, stand_in, {}))
        return function

    return declare


@compiles_as(lambda array: array)
def plain(array: np.ndarray) -> Any:
    """The array for reading in a loop: lists when interpreted, which index several times faster."""
    return array.tolist()


def stamp_of(module: str) -> str:
    """A hash of the source behind one of our modules, or "" for anyone else's."""
    package = module.partition(".")[0]
    return source_hash("ldp_envs") + source_hash(package) if package in OUR_PACKAGES else ""


@functools.cache  # first called on import: the files may change later, the running code cannot
def source_hash(package: str) -> str:
    """A hash of every source file of an imported package."""
    files = sorted(Path(sys.modules[package].__path__[0]).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _declare(name: str, method: Callable[..., Any]) -> None:
    code = method.__code__
    if name.startswith("__") or method.__module__.startswith("gymnasium") or code.co_kwonlyargcount:
        return
    if name not in signatures:
        signatures[name] = inspect.signature(method)
        new_methods.append(name)
    elif len(signatures[name].parameters) != code.co_argcount:
        raise TypeError(f"{method.__qualname__} must take {signatures[name]}, or have a new name")
