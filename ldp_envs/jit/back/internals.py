"""All that we take from numba's private modules, or reach by a private name.

A release of numba may move any of it, so pyproject.toml bounds numba's version. If this file cannot
be imported, or fails `functions.check_numba`, runs are interpreted.
"""

import ctypes
import functools
import operator
import traceback
from collections.abc import Callable, Sequence
from types import FunctionType, SimpleNamespace
from typing import Literal, NamedTuple

import numpy as np
from llvmlite import binding, ir
from llvmlite.ir import IRBuilder, Value
from numba import _helperlib, types
from numba.core import caching, cgutils, codegen, compiler_machinery, errors, lowering, typed_passes
from numba.core import ir as steps
from numba.core.base import BaseContext as Target
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.typing import Context, Signature
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.np.random._constants import ki_double, wi_double

Kinds = tuple[types.Type, ...]
Values = Sequence[Value]
Intrinsic = tuple[Signature, Callable[[Target, IRBuilder, Signature, Values], Value]]

PROCESSOR = cpu_target.target_context.codegen().magic_tuple()
LAYER_LIMITS, LAYER_WIDTHS = ki_double, wi_double  # of NumPy's ziggurat
REFUSALS = errors.NumbaError, NotImplementedError  # old numbas raise the second
WARNINGS = (
    errors.NumbaWarning,
    errors.NumbaDeprecationWarning,
    errors.NumbaPendingDeprecationWarning,
)
forget_list = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(
    _helperlib.c_helpers["reset_pyobject_private_data"]
)


class _Unfinished(codegen.JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # `set_cache` does it later

    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        """Lightly. That leaves a third of the instructions for each caller to take in."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                level = binding.create_pipeline_tuning_options(speed_level=1)
                passes = binding.create_pass_builder(self._codegen._tm, level)
                passes.getFunctionPassManager().run(function, passes)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class InnerCompiler(Compiler):
    """Neither optimises nor makes machine code (see `inner`)."""

    def compile_extra(self, function: FunctionType) -> CompileResult:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class Operation(NamedTuple):
    """An operator, a function or a method's name, with the types of its operands and result.

    `origins` says of each operand whether Python would hold it as its own number or as NumPy's,
    where that is sure. A whole expression over arrays is one operation, with its last operator.
    """

    what: object
    kinds: Kinds
    origins: tuple[Literal["python", "numpy"] | None, ...]
    result: types.Type
    in_place: bool


def guarding_compilers(
    guard_for: Callable[[Operation], Dispatcher | None],
    on_error: Callable[[Target, IRBuilder, str, int], None],
) -> tuple[type, type]:
    """A compiler and an inner one that call a guard before each operation.

    It is done once the types are known, so that expressions over arrays stay fused. `on_error`
    adds to each exit by an error, given the function's name and the line.
    """

    class Lower(_ReadingLower):
        def lower_inst(self, inst: steps.Inst) -> None:
            first, known = self.builder.block, len(self.function.blocks)
            operation, operands = self.operation_of(inst)
            if operation and (guard := guard_for(operation)):
                kinds = operation.kinds[: guard.__code__.co_argcount]
                values = list(map(self.value_of, operands, kinds))
                call(self.context, self.builder, guard, kinds, values)
            super().lower_inst(inst)
            for block in first, *self.function.blocks[known:]:
                if isinstance(block.terminator, ir.Ret) and not isinstance(inst, steps.Return):
                    builder = IRBuilder(block)
                    builder.position_before(block.terminator)
                    name = self.func_ir.func_id.func_qualname
                    on_error(self.context, builder, name, inst.loc.line)

    @compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
    class Lowering(typed_passes.NativeLowering):
        _name, lowering_class = "ldp_envs_lowering", Lower

    class Guarding(Compiler):
        def define_pipelines(self) -> list[compiler_machinery.PassManager]:
            (pipeline,) = super().define_pipelines()
            place = [each for each, _ in pipeline.passes].index(typed_passes.NativeLowering)
            pipeline.passes[place] = Lowering, "guarded lowering"
            pipeline.finalize()
            return [pipeline]

    return Guarding, type("InnerGuarding", (Guarding, InnerCompiler), {})


class _ReadingLower(lowering.Lower):
    """Reads an `Operation` off an instruction of numba's."""

    @functools.cached_property
    def sources(self) -> dict[str, object]:
        """What each variable is assigned; None if that happens in several places."""
        found: dict[str, object] = {}
        for block in self.blocks.values():
            for inst in block.find_insts(steps.Assign):
                found[inst.target.name] = None if inst.target.name in found else inst.value
        return found

    def operation_of(self, inst: steps.Inst) -> tuple[Operation | None, list[steps.Var]]:
        what: object
        result, in_place = types.none, False
        if isinstance(inst, steps.SetItem | steps.StaticSetItem):
            index = inst.index if isinstance(inst, steps.SetItem) else inst.index_var
            what, operands = operator.setitem, [inst.target, index, inst.value]
        elif isinstance(inst, steps.Assign) and isinstance(inst.value, steps.Expr):
            what, operands = self.parts_of(inst.value)
            result, in_place = self.typeof(inst.target.name), inst.value.op == "inplace_binop"
        else:
            return None, []
        if what is None or not all(operands):
            return None, []
        kinds = tuple(types.unliteral(self.typeof(each.name)) for each in operands)
        kinds = tuple(kind.type if isinstance(kind, types.Optional) else kind for kind in kinds)
        origins = tuple(map(self.origin_of, operands))
        return Operation(what, kinds, origins, result, in_place), operands

    def value_of(self, variable: steps.Var, kind: types.Type) -> Value:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def parts_of(self, expr: steps.Expr) -> tuple[object, list[steps.Var]]:
        if expr.op in ("binop", "inplace_binop"):
            return expr.fn if expr.op == "binop" else expr.immutable_fn, [expr.lhs, expr.rhs]
        if expr.op == "unary":
            return expr.fn, [expr.value]
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            return operator.getitem, [expr.value, index]
        if expr.op == "arrayexpr":
            return expr.expr[0], expr.list_vars()
        if expr.op == "call":
            called = self.sources.get(expr.func.name)
            operands = [*expr.args, *(value for _, value in expr.kws)]
            if isinstance(called, steps.Global):
                return called.value, operands
            if isinstance(called, steps.Expr) and called.op == "getattr":
                return called.attr, [called.value, *operands]
        return None, []

    def origin_of(self, variable: steps.Var) -> Literal["python", "numpy"] | None:
        source = self.sources.get(variable.name)
        if isinstance(source, steps.Var):
            return self.origin_of(source)
        if not isinstance(source, steps.Expr):
            return "python" if isinstance(source, steps.Const) else None
        what, operands = self.parts_of(source)
        if what in (bool, operator.not_) or getattr(what, "__name__", "") in ("all_of", "any_of"):
            return "python"
        if source.op in ("binop", "unary"):
            return "numpy" if "numpy" in map(self.origin_of, operands) else None
        from_array = what in (operator.getitem, "sum", "mean", "max", "min", "std", "var")
        if from_array and isinstance(self.typeof(operands[0].name), types.Array):
            return "numpy"
        return "numpy" if isinstance(what, np.ufunc) else None


def set_cache(
    function: Dispatcher, key: object, load: Callable[..., object], save: Callable[..., None]
) -> Dispatcher:
    """Have numba load and save a function's machine code, by the key and its arguments' types."""

    class Cache(caching.NullCache):
        def load_overload(self, kinds: object, target: Target) -> CompileResult | None:
            saved = load((key, str(kinds)))
            if not isinstance(saved, tuple):
                target.refresh()
                return None
            rtsys.initialize(target)  # the part of the slow `refresh` that finished code needs
            return CompileResult._rebuild(target, *saved)

        def save_overload(self, kinds: object, result: CompileResult) -> None:
            for environment in result._find_referenced_environments():  # inner functions could not
                result.codegen.set_env(environment.env_name, environment)
            if not result.library.has_dynamic_globals:  # such as a global array of over 1 MB
                save((key, str(kinds)), result._reduce())

    function._cache = Cache()
    return function


def lines_in_hand(error: Exception) -> list[tuple[str, int]]:
    """The files and lines that numba was working on when it raised, the innermost first."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = [getattr(frame.f_locals.get("self"), "loc", None) for frame in reversed(frames)]
    return [(each.filename, each.line) for each in places if isinstance(each, steps.Loc)]


def words_in(kind: types.Type) -> int:
    target = cpu_target.target_context
    target.refresh()
    return -(-target.get_abi_sizeof(target.get_value_type(kind)) // 8)


def borrowed_array(
    context: Target, builder: IRBuilder, kind: types.Array, data: Value, shape: Values
) -> Value:
    """A contiguous array over memory that it does not own."""
    strides = [ir.IntType(64)(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape):
        strides.insert(0, builder.mul(length, strides[0]))
    members = {
        "data": data,
        "itemsize": strides[-1],
        "nitems": functools.reduce(builder.mul, shape, ir.IntType(64)(1)),
        "shape": cgutils.pack_array(builder, shape, ir.IntType(64)),
        "strides": cgutils.pack_array(builder, strides[1:], ir.IntType(64)),
    }
    model = context.data_model_manager[kind]
    array = context.get_constant_null(kind)  # numba's own way takes four times the instructions
    for name, value in members.items():
        array = model.set(builder, array, value, name)
    return array


def call(
    context: Target, builder: IRBuilder, function: Dispatcher, kinds: Kinds, args: Values
) -> Value:
    function.compile(kinds)
    result = function.overloads[kinds]
    context.add_linking_libs([result.library])
    return context.call_internal(builder, result.fndesc, result.signature, args)
