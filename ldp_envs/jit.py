"""One source, two speeds: lets ordinary classes run compiled. The one place that knows numba.

A class marked `@compilable` gets a *twin*: a named tuple of its annotated attributes that shares
the object's arrays and generators. Numba compiles the class's own methods against the twin, so
the interpreted and the compiled run execute the same lines and draw the same random numbers.

Rules for methods that compiled code calls:

- They read annotated attributes only. A number that changes lives in a one-element array.
- They call other parts' methods and `@helper` or `@kernel` functions, with positional arguments.
- They make no new array and return none, unless the class sets `allocates = True`. That turns
  reference counting on for the whole loop, which makes it slower.
- A method name takes the same number of arguments in every compilable class.
- They use `math`, plain loops and float64: NumPy's sums round differently from numba's.

`bind` compiles a function over parts, and `Pack` hands it many parts of one kind.
This module is internal. Importing it does not import numba.
"""

import functools
import hashlib
import importlib
import inspect
import sys
import threading
from collections import namedtuple
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, ClassVar, TypeVar, cast, get_origin

import numpy as np

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])

_OURS = ("ldp_envs", "ldp_agents")  # only code from these packages is cached on disk
_OPTIONS = {"forceinline": True, "error_model": "numpy"}
_REORDER = {"fastmath": {"reassoc", "contract"}}

_lock = threading.RLock()
_new_functions: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, Any]]] = []
_new_methods: list[str] = []
_signatures: dict[str, inspect.Signature] = {}
_entry_points: dict[Any, Callable[..., Any]] = {}


class NotCompilableError(TypeError):
    """Some part was not written for the compiled loop."""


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
    if not _stamp(cls.__module__):
        name += f"_{id(cls)}"
    twin = cast(Any, namedtuple)(name, fields or ["nothing"], module=cls.__module__)
    twin.__qualname__, twin.owner, twin.kinds = f"{cls.__qualname__}.Twin", cls, fields
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    twin.methods = set(methods)
    for method_name, method in methods.items():
        _declare(method_name, method)
    cls.Twin = twin  # type: ignore[attr-defined]
    return cls


def helper(function: F) -> F:
    """Let compiled code call a plain function. Interpreted code still runs it interpreted."""
    _new_functions.append((function, function, _OPTIONS))
    return function


def compiles_as(stand_in: Callable[..., Any]) -> Callable[[F], F]:
    """Like `helper`, for a function that numba cannot compile: compiled code runs `stand_in`."""

    def declare(function: F) -> F:
        _new_functions.append((function, stand_in, _OPTIONS))
        return function

    return declare


def kernel(function: F) -> F:
    """Compile dense algebra at both speeds. For agents only: an env's `step` loads no numba."""
    options = {"error_model": "numpy", **_REORDER}
    stamp = _stamp(function.__module__)

    @functools.cache
    def compiled() -> Callable[..., Any]:
        return _njit(function, stamp, **options)

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return compiled()(*args)

    _new_functions.append((call, function, options))
    return cast(F, call)


def plain(array: np.ndarray) -> Any:
    """The array for reading in a loop: lists when interpreted, which index several times faster."""
    return array.tolist()


_new_functions.append((plain, lambda array: array, _OPTIONS))


def bind(function: Callable[..., Any], *args: Any) -> Callable[..., Any]:
    """`functools.partial`, compiled. Arguments are parts, arrays, generators or numbers.

    Raises `NotCompilableError` at once if some part has no twin.
    """
    shape: list[Any] = [function]
    bound = [_lower(arg, shape) for arg in args]

    def call(*rest: Any) -> Any:
        full_shape = shape.copy()
        values = (*bound, *[_lower(arg, full_shape) for arg in rest])
        key = tuple(full_shape)
        # Calling the entry point skips numba's typing of nested tuples, which costs 250 µs.
        return (_entry_points.get(key) or _compile(key, values))(values)

    return call


class Pack:
    """Many parts of one kind, as a single argument for `bind`. Code reads them with `pick`.

    Each twin is laid out once, as a row of addresses and numbers, so a call costs the same for any
    number of parts. The pack keeps alive all that the rows point to. It cannot be copied.
    """

    def __init__(self, parts: Sequence[Any]) -> None:
        shapes: list[list[Any]] = [[] for _ in parts]
        self._twins = [_lower(part, shape) for part, shape in zip(parts, shapes, strict=True)]
        self.shape = shapes[0]
        if any(shape != self.shape for shape in shapes):
            raise NotCompilableError("the parts of a pack must all be of one kind")
        self.kind = _numba().typeof(self._twins[0])
        target = importlib.import_module("numba.core.registry").cpu_target.target_context
        target.refresh()
        words = -(-target.get_abi_sizeof(target.get_value_type(self.kind)) // 8)
        self.rows = np.zeros((len(parts), words), np.int64)
        for twin, row in zip(self._twins, self.rows, strict=True):
            _compile((_fill, *self.shape), (row, twin))((row, twin))

    def __reduce__(self) -> Any:
        raise TypeError("a pack holds addresses, which a copy would leave dangling")


def pick(parts: Any, index: int) -> Any:
    """`parts[index]`: of a list when interpreted, and of a `Pack` when compiled."""
    return parts[index]


def _fill(row: np.ndarray, twin: Any) -> None:
    _intrinsics.store(row, twin)


_intrinsics = ModuleType("intrinsics")  # `_numba` fills it; compiled code can look into a module
_new_functions.append((pick, lambda pack, i: _intrinsics.load(pack[0], pack[1][i]), _OPTIONS))


def _lower(value: Any, shape: list[Any]) -> Any:
    """The value as compiled code sees it. All that decides its numba type goes into `shape`."""
    kind = type(value)
    if kind is np.ndarray:
        flags = value.flags
        shape.append((value.dtype, value.ndim, flags.c_contiguous, flags.writeable))
        return value
    if kind in (np.random.Generator, int, float, bool):
        shape.append(kind)
        return value
    if kind is Pack:
        shape += [Pack, *value.shape]
        return value.kind, value.rows
    twin = vars(kind).get("Twin")
    if twin is None or not twin.methods.isdisjoint(vars(value)):
        raise NotCompilableError(f"{kind.__name__} is not written for the compiled loop")
    shape.append(twin)
    fields = [
        number(getattr(value, name)) if number else _lower(getattr(value, name), shape)
        for name, number in twin.kinds.items()
    ]
    return twin._make(fields or [0])


def _spread(values: tuple[Any, ...]) -> Any:
    return function(*values)  # type: ignore[name-defined]  # noqa: F821 (set by _compile)


def _compile(key: tuple[Any, ...], values: tuple[Any, ...]) -> Callable[..., Any]:
    with _lock:
        if key not in _entry_points:
            function, *shape = key
            owners = [item.owner for item in shape if hasattr(item, "owner")]
            stamps = [_stamp(item.__module__) for item in (function, *owners)]
            stamp = repr((function.__qualname__, stamps, shape)) if all(stamps) else ""
            # The outer function owns the arguments, so the inner one need count no references.
            counted = any(getattr(owner, "allocates", False) for owner in owners)
            inner = _njit(function, "", _nrt=counted, error_model="numpy")
            caller = FunctionType(_spread.__code__, {"__name__": __name__, "function": inner})
            outer = _njit(caller, stamp, nogil=True)
            _entry_points[key] = outer.compile((_numba().typeof(values),))
        return _entry_points[key]


def _njit(function: Any, stamp: str, **options: Any) -> Any:
    """Compile under a name, and so a cache file, that changes whenever our source does."""
    if not stamp:
        return _numba().njit(function, **options)
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"
    try:
        return _numba().njit(copy, cache=True, **options)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return _numba().njit(copy, **options)


def _stamp(module: str) -> str:
    """A hash of the source behind one of our modules, or "" for anyone else's."""
    package = module.partition(".")[0]
    return source_hash("ldp_envs") + source_hash(package) if package in _OURS else ""


@functools.cache  # first called on import: the files may change later, the running code cannot
def source_hash(package: str) -> str:
    """A hash of every source file of an imported package."""
    files = sorted(Path(sys.modules[package].__path__[0]).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _declare(name: str, method: Callable[..., Any]) -> None:
    code = method.__code__
    if name.startswith("__") or method.__module__.startswith("gymnasium") or code.co_kwonlyargcount:
        return
    if name not in _signatures:
        _signatures[name] = inspect.signature(method)
        _new_methods.append(name)
    elif len(_signatures[name].parameters) != code.co_argcount:
        raise TypeError(f"{method.__qualname__} must take {_signatures[name]}, or have a new name")


def _numba() -> Any:
    """Import numba and tell it of the methods and functions declared since the last call."""
    numba, extending = map(importlib.import_module, ("numba", "numba.extending"))
    with _lock:
        if not hasattr(_intrinsics, "load"):
            vars(_intrinsics).update(
                store=extending.intrinsic(_store), load=extending.intrinsic(_load)
            )
        while _new_methods:
            name = _new_methods.pop()

            def method(self: Any, *args: Any, name: str = name) -> Any:
                return getattr(getattr(self.instance_class, "owner", None), name, None)

            method.__signature__ = _signatures[name]  # type: ignore[attr-defined]
            twins = numba.types.BaseNamedTuple
            extending.overload_method(twins, name, strict=False, jit_options=_OPTIONS)(method)
        while _new_functions:
            public, source, options = _new_functions.pop()
            extending.overload(public, strict=False, jit_options=options)(lambda *_, f=source: f)
    return numba


def _store(_: Any, row: Any, twin: Any) -> Any:
    """Machine code that writes a twin into a row, without its reference counts."""
    types = _numba().types

    def borrowed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            for i, member in enumerate(kind):
                field = borrowed(context, builder, member, builder.extract_value(value, i))
                value = builder.insert_value(value, field, i)
        elif isinstance(kind, types.Array | types.NumPyRandomGeneratorType):
            # The count dies with this call. Numba skips a null one, and the pack owns the memory.
            fields = context.make_helper(builder, kind, value)
            fields.meminfo = fields.meminfo.type(None)
            value = fields._getvalue()
        return value

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = borrowed(context, builder, twin, args[1])
        data = context.make_array(row)(context, builder, args[0]).data
        builder.store(value, builder.bitcast(data, value.type.as_pointer()))
        return context.get_dummy_value()

    return types.none(row, twin), build


def _load(_: Any, kind: Any, row: Any) -> Any:
    """Machine code that reads a twin back from its row."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(row)(context, builder, args[1]).data
        layout = context.get_value_type(kind.instance_type)
        return builder.load(builder.bitcast(data, layout.as_pointer()), typ=layout)

    return kind.instance_type(kind, row), build
