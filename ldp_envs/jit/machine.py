"""Hands translated functions to numba."""

import ast
import copy
import functools
import warnings
from collections.abc import Callable
from types import FunctionType
from typing import cast

import numba
from numba import types
from numba.core import errors
from numba.core.base import BaseContext
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from ldp_envs.jit import cache, stand_ins
from ldp_envs.jit.explain import explain
from ldp_envs.jit.inner import INNER, NO_WRAPPERS
from ldp_envs.jit.plainer import STAND_IN
from ldp_envs.jit.rewrite import Translation, translate

_OUTER = {"error_model": "numpy", "no_cfunc_wrapper": True}
_REORDER = {"fastmath": {"reassoc", "contract"}}
_STAND_INS = {STAND_IN + name: value for name, value in vars(stand_ins).items()}

dispatchers: dict[tuple[object, ...], Dispatcher] = {}


def inner(code: Translation, checked: bool) -> Dispatcher:
    """The function for other compiled code to call. It compiles when they do."""
    return _dispatcher(code, checked, **(NO_WRAPPERS if code.reorders else INNER))


def outer(code: Translation, checked: bool) -> Dispatcher:
    """The function for Python to call. It releases the GIL, and is cached on disk."""
    return _dispatcher(code, checked, nogil=True, **_OUTER)


@functools.cache
def entry(function: Dispatcher | FunctionType, kinds: tuple[types.Type, ...]) -> Dispatcher:
    """Compile for these types. The result takes its arguments unchecked, and so quickly."""
    if isinstance(function, FunctionType):  # one of this package's own
        function = numba.njit(function, **_OUTER)
        function._cache = _Cache(function.__name__)
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        warnings.simplefilter("ignore", errors.NumbaDeprecationWarning)
        warnings.simplefilter("ignore", errors.NumbaPendingDeprecationWarning)
        return function.compile(kinds)


def kernel(function: FunctionType) -> Callable[..., object]:
    """What Python calls for a function that is marked `@compiled`."""
    code = translate(function, reorders=True)
    if not code.users_files:
        return outer(code, checked=False)
    if not all(map(callable, code.scope.values())):
        return function  # compiled, it would miss later changes to the user's constants and helpers
    dispatcher = outer(code, checked=True)

    def call(*args: object, **keywords: object) -> object:
        try:
            return dispatcher(*args, **keywords)
        except (errors.NumbaError, NotImplementedError) as error:  # old numbas raise the second
            raise explain(error, code.users_files) from error

    return call


def _dispatcher(code: Translation, checked: bool, **options: object) -> Dispatcher:
    key = code.digest, code.place, checked, *options
    if key not in dispatchers:
        scope: dict[str, object] = {"__name__": __name__, **_STAND_INS}
        for name, value in code.scope.items():
            scope[name] = (
                inner(value, checked) if isinstance(value, Translation) else copy.copy(value)
            )
        exec(compile(ast.Module([code.tree], []), code.place.file, "exec"), scope)
        function = cast(FunctionType, scope[code.tree.name])
        # Machine code is linked by name, also when it comes from the cache.
        function.__qualname__ += f"_{code.digest}_{checked}"
        options |= {"boundscheck": checked} | (_REORDER if code.reorders else {})
        dispatchers[key] = numba.njit(function, **options)
        if "nogil" in options:
            dispatchers[key]._cache = _Cache(code.digest, checked)
    return dispatchers[key]


class _Cache(NullCache):
    """Our cache, in the form that one dispatcher asks for. Numba's own needs a file to key on."""

    def __init__(self, *key: object) -> None:
        self.key = key

    def load_overload(self, kinds: tuple[types.Type, ...], target: BaseContext) -> CompileResult:
        target.refresh()
        saved = cache.load((self.key, str(kinds)))
        return CompileResult._rebuild(target, *saved) if isinstance(saved, tuple) else None

    def save_overload(self, kinds: tuple[types.Type, ...], result: CompileResult) -> None:
        for environment in result._find_referenced_environments():  # inner functions could not
            result.codegen.set_env(environment.env_name, environment)
        if not result.library.has_dynamic_globals:  # such as a global array of over 1 MB
            cache.save((self.key, str(kinds)), result._reduce())
