"""A hash of the code and values that are loaded, which a file on disk need no longer match.

The walk starts at one object and follows all that it can reach: a class's bases and attributes, a
function's instructions, defaults, closure and the globals that it names, a module's contents and an
instance's state. It stops at libraries, which count by name, version and file.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import io
import sys
import threading
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType

import numpy as np

from ldp_envs.usercode.origin import is_installed, package_of

_WRITTEN_IN_C = 1 << 8  # the flag of a type that cannot be changed
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_STATELESS = (type(threading.Lock()), type(threading.RLock()), io.TextIOBase, threading.local)
# What Python and the compiler note on a class or function, often only once it is used.
_BOOKKEEPING = {
    *("__annotations__", "__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__"),
    *("__source__", "__weakref__", "_abc_impl", "__dataclass_fields__"),
}


def fingerprint(root: object, ignoring: object = None) -> str:
    """It is equal for equal code and values, in any process, and new if a value cannot be read."""
    walk, digest = _Walk(root), hashlib.sha256()
    queue, seen = deque([root]), dict[int, tuple[int, object]]()
    while queue:
        if (value := queue.popleft()) is ignoring:
            value = None
        if type(value) in _PLAIN:
            digest.update(value if type(value) is bytes else b"")
            label = f"{len(value)} bytes" if type(value) is bytes else ascii(value)
        elif id(value) in seen:
            label = f"again {seen[id(value)][0]}"
        else:
            if not isinstance(value, tuple | frozenset | CodeType):  # equal ones may be shared
                seen[id(value)] = len(seen), value  # held, so that its id is not used again
            parts = list(walk.parts_of(value))
            label = f"{type(value).__name__} of {len(parts)}"
            queue.extend(parts)
        digest.update(f"{label}\n".encode())
    return digest.hexdigest()[:32]


@functools.cache  # the files may change later; the running code cannot
def source_hash(package: str) -> str:
    """A hash of every source file of an imported package."""
    files = sorted(Path(sys.modules[package].__path__[0]).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@functools.lru_cache(maxsize=4096)
def _steps_of(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


class _Walk:
    """Takes values apart. A part's own package is followed even if it is installed."""

    def __init__(self, root: object) -> None:
        methods = "act", "pull", "release", "privatize"
        is_part = isinstance(root, FunctionType) or any(hasattr(root, name) for name in methods)
        self.home = package_of(root.__module__) if is_part else ""

    def parts_of(self, value: object) -> Iterable[object]:
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, type):
            home = value.__module__ if isinstance(value.__module__, str) else "builtins"
            if value.__flags__ & _WRITTEN_IN_C or self._is_library(home):
                return value.__qualname__, *_library(home)
            return value.__qualname__, type(value), value.__bases__, *_attributes(vars(value))
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_exceptiontable, value.co_consts, *counts, *names
        if isinstance(value, CellType):
            with contextlib.suppress(ValueError):  # it may be empty
                return [value.cell_contents]
            return []
        if isinstance(value, tuple | list) and type(value) in (tuple, list):
            return value
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, Mapping) and type(value) in (dict, MappingProxyType):
            return value.items()
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        return self._instance(value)

    def _is_library(self, module: str) -> bool:
        package = package_of(module)
        if package in ("ldp_agents", "__main__"):
            return False
        file = str(getattr(sys.modules.get(module), "__file__", ""))
        if package == "ldp_envs" or (package in sys.stdlib_module_names and file in ("", "None")):
            return True
        own = package == self.home and package not in sys.stdlib_module_names
        return is_installed(file) and not own

    def _module(self, module: ModuleType) -> Iterable[object]:
        if sys.modules.get(module.__name__) is module and self._is_library(module.__name__):
            return _library(module.__name__)
        if module.__name__ == "ldp_agents":
            return [getattr(module, name) for name in module.__all__]
        return _public(vars(module))

    def _function(self, function: FunctionType) -> Iterator[object]:
        if "__kernel__" in vars(function):  # `@compiled` has wrapped it
            yield vars(function)["__kernel__"]
            return
        space = function.__globals__
        yield function.__closure__
        if self._is_library(module := str(space.get("__name__"))):
            yield function.__qualname__, *_library(module)
            return
        yield function.__code__, function.__defaults__, function.__kwdefaults__
        yield _attributes(vars(function))
        for code in nested_code(function.__code__):
            if {"globals", "eval", "exec"} & set(code.co_names):
                yield _public(space)
            steps = _steps_of(code)
            for i, step in enumerate(steps):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in space:
                    yield space[step.argval] if step.argval != "__name__" else None
                elif step.opname == "IMPORT_NAME":  # its level and its names come just before
                    yield _late_import(step.argval, space, steps[i - 1].argval, steps[i - 2].argval)

    def _instance(self, value: object) -> Iterable[object]:
        kind = type(value)
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, _STATELESS):
            return []
        if self._is_library(kind.__module__) and "__wrapped__" in getattr(value, "__dict__", ()):
            return kind, vars(value)["__wrapped__"]  # such as `functools.cache` or `numba.njit`
        try:
            reduce = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))
            state = reduce(value)
        except Exception:  # pickling can raise anything. When in doubt, compute again.
            return [uuid.uuid4().hex]
        if isinstance(state, str):
            return kind, state, *_library(str(getattr(value, "__module__", "")))
        return kind, *(list(part) if isinstance(part, Iterator) else part for part in state)


def _attributes(space: Mapping[str, object]) -> list[object]:
    return [(name, space[name]) for name in sorted(space) if name not in _BOOKKEEPING]


def _public(space: Mapping[str, object]) -> list[object]:
    return _attributes({name: v for name, v in space.items() if not name.startswith("__")})


def _late_import(name: str, space: dict[str, object], names: tuple[str], level: int) -> object:
    """What an import inside a function will give. The user's own module is imported now."""
    try:
        if not level:
            package = package_of(name)
            found = sys.modules.get(package) or importlib.util.find_spec(package)
            file = getattr(found, "__file__", None) or getattr(found, "origin", None)
            if package in sys.stdlib_module_names or is_installed(str(file)):
                return _file_hash(str(file))
        return __import__(name, space, None, names, level)
    except Exception:  # the function may never reach that line, or may catch this
        return None


def _library(module: str) -> tuple[str, ...]:
    package = package_of(module)
    if package == "ldp_envs" or package in sys.stdlib_module_names:
        return (module,)
    version = getattr(sys.modules.get(package), "__version__", "")
    return module, str(version), _file_hash(str(getattr(sys.modules.get(module), "__file__", "")))


@functools.cache
def _file_hash(file: str) -> str:
    is_source = (file.endswith(".py") or not is_installed(file)) and Path(file).is_file()
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if is_source else ""


source_hash("ldp_envs")  # now, while the files are those that were loaded
