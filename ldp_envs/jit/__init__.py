"""One source, two speeds: lets ordinary classes run compiled. The one place that knows numba.

A class marked `@compilable` gets a *twin*: a named tuple of its annotated attributes that shares
the object's arrays and generators. Numba compiles the class's own methods against the twin, so
the interpreted and the compiled run execute the same lines and draw the same random numbers.

Rules for methods that compiled code calls:

- They read annotated attributes only. A number that changes lives in a one-element array.
- They call other parts' methods and `@helper` or `@kernel` functions, with positional arguments.
- They make no new array and return none, unless the class sets `allocates = True`. That turns
  reference counting on for the whole loop, which makes it slower.
- A method name takes the same number of arguments in every compilable class, and is no field's.
- They use `math`, plain loops and float64: NumPy's sums round differently from numba's.

`bind` compiles a function over parts, and `Pack` hands it many parts of one kind.
This package is internal. Importing it does not import numba.
"""

from ldp_envs.jit.compiler import NotCompilableError, bind, choose_engine, kernel
from ldp_envs.jit.marks import compilable, compiles_as, helper, plain
from ldp_envs.jit.packs import Pack, pick

compiled = compilable

__all__ = [
    "NotCompilableError",
    "Pack",
    "bind",
    "choose_engine",
    "compilable",
    "compiled",
    "compiles_as",
    "helper",
    "kernel",
    "pick",
    "plain",
]
