"""Makes machine code, of a program or of a function that is marked `@compiled`."""

import functools
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import NamedTuple

import numba

from ldp_envs.jit.back import cache, functions, internals, stops
from ldp_envs.jit.back.explain import explain, explain_stop
from ldp_envs.jit.back.layout import Layout, Seen
from ldp_envs.jit.back.memory import Memory
from ldp_envs.jit.back.parts import Part
from ldp_envs.jit.fallback import NotCompilableError
from ldp_envs.jit.front.survey import Survey
from ldp_envs.jit.front.translation import translate
from ldp_envs.jit.rehearsal import Rehearsal
from ldp_envs.jit.snapshot import Snapshot


class MachineCode(NamedTuple):
    """`entry` takes the address of a block for each of the `parts`, then the other arguments."""

    entry: Callable[..., object]
    parts: list[Part]

    def bind(
        self, subjects: Sequence[object], outer: Memory | None = None, apart: bool = False
    ) -> tuple[Callable[..., object], Memory]:
        if self.parts[0].checked:  # only users' code leaves notes
            stops.take_note()  # of an earlier error that nobody explained; it would hide the next
        memory = Memory(outer, apart)
        call = functools.partial(self.entry, *map(memory.address, subjects, self.parts))
        vars(call)["memory"] = memory  # so that the addresses last as long as the call
        return call, memory


_known: dict[object, MachineCode | NotCompilableError] = {}


def build_program(survey: Survey, rehearsal: Rehearsal, fix_sizes: bool) -> MachineCode:
    """Compiled, or refused, once in a process for each code and layout."""
    arguments = tuple(map(numba.typeof, rehearsal.calls[0]))
    with internals.global_compiler_lock:  # threads that want one program compile it once
        layout = Layout(survey, fix_sizes)
        key = survey.code.digest, str(layout.parts()), str(arguments)
        if key not in _known:
            # The interpreted calls show the layout what the attributes come to hold.
            expected = [] if survey.all_ours else rehearsal.interpret(layout.observe)
            try:
                code = _compile(survey, layout, arguments, key)
                if expected:
                    rehearsal.compare(lambda each: code.bind(each)[0], expected, explain_stop)
                _known[key] = code
            except NotCompilableError as error:
                if not survey.all_ours and len(expected) < len(rehearsal.calls):
                    error.expected = True  # Python's own error is coming, and says more
                    raise
                _known[key] = error
    if isinstance(known := _known[key], NotCompilableError):
        raise known.with_traceback(None)
    return known


def build_function(function: FunctionType) -> Callable[..., object]:
    """What Python calls in the function's place. It compiles when it is called."""
    code = translate(function, reorders=True)
    if not code.users_files:
        return functions.dispatcher(code, checked=False, outer=True)
    if not all(map(callable, code.scope.values())):
        return function  # compiled, it would miss later changes to the user's constants and helpers
    dispatcher = functions.dispatcher(code, checked=True, outer=True)

    def call(*args: object, **keywords: object) -> object:
        before = Snapshot(values=(*args, *keywords.values()))
        try:
            return dispatcher(*args, **keywords)
        except internals.REFUSALS as error:
            raise explain(error, code.users_files) from error
        except Exception as error:
            before.restore()
            raise explain_stop(error) from None

    return call


def _compile(
    survey: Survey, layout: Layout, arguments: internals.Kinds, key: object
) -> MachineCode:
    """An assignment that never ran may need a wider type. Then widen it, and compile again."""
    function = functions.dispatcher(survey.code, layout.checked, outer=True)
    while True:
        parts = layout.parts()
        roots = [parts[layout.nodes.index(root)] for root in survey.roots]
        attempt = "widened", key, str(parts)
        wider: Seen = cache.load(attempt)  # type: ignore[assignment]
        try:
            if not wider:
                return MachineCode(functions.entry(function, (*roots, *arguments)), roots)
        except Exception as error:  # numba fails in many ways on what it does not support
            wider = {(i, a): t for i, part in enumerate(parts) for a, t in part.too_narrow.items()}
            if wider.items() <= layout.seen.items():
                frozen = {name for node in layout.nodes for name in node.frozen}
                raise explain(error, survey.users_files, frozen) from error
            cache.save(attempt, wider)
        layout.seen |= wider
