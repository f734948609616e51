"""Functions that only other compiled code calls.

Numba optimises every function and makes machine code for it, and then does both again for each
caller that takes it in. Ours are left as they were lowered, for the outermost function to finish.
"""

from collections.abc import Callable
from types import FunctionType, SimpleNamespace

import numba
import numpy as np
from llvmlite import binding
from numba import extending
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult

Function = Callable[..., object]


class _Unfinished(JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # `machine` does it later

    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Compiler(Compiler):
    def compile_extra(self, function: FunctionType) -> CompileResult:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


NO_WRAPPERS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
INNER = NO_WRAPPERS | {"forceinline": True, "pipeline_class": _Compiler}
inner = numba.njit(**INNER)
shared = numba.njit(**INNER | {"forceinline": False})  # too long to copy into every caller


def by_type(choose: Callable[..., Function]) -> Callable[..., np.ndarray]:
    """An inner function whose body `choose` picks, from the types of the arguments."""

    def chosen(*args: object) -> np.ndarray:
        raise NotImplementedError("only compiled code can call this")

    extending.overload(chosen, strict=False, jit_options=INNER)(choose)
    return chosen
