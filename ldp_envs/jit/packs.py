"""Hands compiled code many parts of one kind at the cost of one."""

import functools
import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from ldp_envs.jit.compiler import NotCompilableError, entry_point, load_numba, lock, lower
from ldp_envs.jit.marks import compiles_as

_intrinsics = ModuleType("intrinsics")  # filled on first use; compiled code can look into a module


class Pack:
    """Many parts of one kind, as a single argument for `bind`. Code reads them with `pick`.

    Each twin is laid out once, as a row of addresses and numbers, so a call costs the same for any
    number of parts. The pack keeps alive all that the rows point to. It cannot be copied.
    """

    def __init__(self, parts: Sequence[Any]) -> None:
        shapes: list[list[Any]] = [[] for _ in parts]
        self._twins = [lower(part, shape) for part, shape in zip(parts, shapes, strict=True)]
        self.shape = shapes[0]
        if any(shape != self.shape for shape in shapes):
            raise NotCompilableError("the parts of a pack must all be of one kind")
        with lock:  # another thread may be compiling
            _define_intrinsics()
            self.kind = load_numba().typeof(self._twins[0])
            target = importlib.import_module("numba.core.registry").cpu_target.target_context
            target.refresh()
            words = -(-target.get_abi_sizeof(target.get_value_type(self.kind)) // 8)
        self.rows = np.zeros((len(parts), words), np.int64)
        for twin, row in zip(self._twins, self.rows, strict=True):
            entry_point((_fill, *self.shape), (row, twin))((row, twin))

    def lowered(self, shape: list[Any]) -> Any:
        shape += [Pack, *self.shape]
        return self.kind, self.rows

    def __reduce__(self) -> Any:
        raise TypeError("a pack holds addresses, which a copy would leave dangling")


@compiles_as(lambda pack, index: _intrinsics.load(pack[0], pack[1][index]))
def pick(parts: Any, index: int) -> Any:
    """`parts[index]`: of a list when interpreted, and of a `Pack` when compiled."""
    return parts[index]


def _fill(row: np.ndarray, twin: Any) -> None:
    _intrinsics.store(row, twin)


@functools.cache
def _define_intrinsics() -> None:
    intrinsic = load_numba().extending.intrinsic
    vars(_intrinsics).update(store=intrinsic(_store), load=intrinsic(_load))


def _store(_: Any, row: Any, twin: Any) -> Any:
    """Machine code that writes a twin into a row, without its reference counts."""
    types = load_numba().types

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
