"""Compiles functions over marked parts, and caches the result on disk."""

import functools
import hashlib
import importlib
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

import numpy as np

from ldp_envs.checks import check_choice
from ldp_envs.jit.marks import F, new_functions, new_methods, signatures, stamp_of

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_REORDER = {"fastmath": {"reassoc", "contract"}}
_SCALARS = {np.random.Generator, int, float, bool}
_LAYOUT = 0x0403  # NumPy's flags for writeable, C order and Fortran order

lock = threading.RLock()
_entry_points: dict[Any, Callable[..., Any]] = {}


class NotCompilableError(TypeError):
    """Some part was not written for the compiled loop."""


def kernel(function: F) -> F:
    """Compile dense algebra at both speeds. For agents only: an env's `step` loads no numba."""
    stamp = stamp_of(function.__module__)

    @functools.cache
    def compiled() -> Callable[..., Any]:
        return _njit(function, stamp, **_OPTIONS, **_REORDER)

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return compiled()(*args)

    new_functions.append((call, function, {**_REORDER, "forceinline": False}))
    return cast(F, call)


def bind(function: Callable[..., Any], *args: Any) -> Callable[..., Any]:
    """`functools.partial`, compiled. Arguments are parts, arrays, generators or numbers.

    Raises `NotCompilableError` at once if some part has no twin.
    """
    shape: list[Any] = [function]
    bound = [lower(arg, shape) for arg in args]

    def call(*rest: Any) -> Any:
        full_shape = shape.copy()
        values = (*bound, *[lower(arg, full_shape) for arg in rest])
        key = tuple(full_shape)
        # Calling the entry point skips numba's typing of nested tuples, which costs 250 µs.
        return (_entry_points.get(key) or entry_point(key, values))(values)

    return call


def choose_engine(engine: str, check: Callable[[], Any]) -> str:
    """Settle an `engine` argument. `check` raises `NotCompilableError` if some part has no twin."""
    if check_choice("engine", engine, ("auto", "compiled", "python")) != "python":
        try:
            check()
            return "compiled"
        except NotCompilableError as error:
            if engine == "compiled":
                raise ValueError(f'{error}; use engine="python"') from None
    return "python"


def lower(value: Any, shape: list[Any]) -> Any:
    """The value as compiled code sees it. All that decides its numba type goes into `shape`."""
    kind = type(value)
    if kind is np.ndarray:
        shape.append((value.dtype.char, value.ndim, value.flags.num & _LAYOUT))
        return value
    if kind in _SCALARS:
        shape.append(kind)
        return value
    twin = kind.__dict__.get("Twin")
    if twin is None and hasattr(kind, "lowered"):  # a pack
        return value.lowered(shape)
    if twin is None or not twin.methods.isdisjoint(value.__dict__):
        raise NotCompilableError(f"{kind.__name__} is not written for the compiled loop")
    shape.append(twin)
    fields = []
    for name, number in twin.kinds.items():
        field = getattr(value, name)
        fields.append(number(field) if number else lower(field, shape))
    return tuple.__new__(twin, fields or [0])


def _spread(values: tuple[Any, ...]) -> Any:
    return function(*values)  # type: ignore[name-defined]  # noqa: F821 (set by entry_point)


def entry_point(key: tuple[Any, ...], values: tuple[Any, ...]) -> Callable[..., Any]:
    with lock:
        if key not in _entry_points:
            function, *shape = key
            owners = [item.owner for item in shape if hasattr(item, "owner")]
            stamps = [stamp_of(item.__module__) for item in (function, *owners)]
            stamp = repr((function.__qualname__, stamps, shape)) if all(stamps) else ""
            # The outer function owns the arguments, so the inner one need count no references.
            counted = any(getattr(owner, "allocates", False) for owner in owners)
            inner = _njit(function, "", _nrt=counted, **_INNER | {"forceinline": False})
            caller = FunctionType(_spread.__code__, {"__name__": __name__, "function": inner})
            outer = _njit(caller, stamp, nogil=True, **_OPTIONS)
            _entry_points[key] = outer.compile((load_numba().typeof(values),))
        return _entry_points[key]


def _njit(function: Any, stamp: str, **options: Any) -> Any:
    """Compile under a name, and so a cache file, that changes whenever our source does."""
    if not stamp:
        return load_numba().njit(function, **options)
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"
    try:
        return load_numba().njit(copy, cache=True, **options)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return load_numba().njit(copy, **options)


def load_numba() -> Any:
    """Import numba and tell it of the methods and functions declared since the last call."""
    numba, extending = map(importlib.import_module, ("numba", "numba.extending"))
    with lock:
        while new_methods:
            name = new_methods.pop()

            def method(self: Any, *args: Any, name: str = name) -> Any:
                return getattr(getattr(self.instance_class, "owner", None), name, None)

            method.__signature__ = signatures[name]  # type: ignore[attr-defined]
            twins = numba.types.BaseNamedTuple
            extending.overload_method(twins, name, strict=False, jit_options=_INNER)(method)
        while new_functions:
            public, source, options = new_functions.pop()
            options = _INNER | options
            extending.overload(public, strict=False, jit_options=options)(lambda *_, f=source: f)
    return numba
