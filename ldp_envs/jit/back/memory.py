"""Fills objects' blocks from the objects, and writes back what compiled code has changed."""

import contextlib
import ctypes
import functools
import hashlib
import struct
import weakref
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from llvmlite import ir
from numba import extending, types

from ldp_envs.jit.back import bits, functions
from ldp_envs.jit.back.internals import Intrinsic, Signature, Target, Values
from ldp_envs.jit.back.kinds import converted, frozen, settled, type_of, unify
from ldp_envs.jit.back.parts import Field, Part, owned_at
from ldp_envs.jit.back.spacing import Moved, spaced
from ldp_envs.jit.fallback import NotCompilableError
from ldp_envs.jit.front.survey import UNSET
from ldp_envs.jit.front.translation import translate

_MARGIN = 16  # words around a block, so that two threads' blocks share no cache line
_CODES = {types.float64: "d", types.boolean: "?7x"}
_USUAL = {types.boolean: bool, types.float64: float, types.int64: int}
_NUMBERS = {bool, int, float}
_Reading = tuple[list[str], struct.Struct]


class Memory:
    """The blocks of some objects. It keeps alive all that they point to, and cannot be copied.

    Args:
        outer: A memory whose objects these may hold too.
        apart: Work on copies of small arrays, set apart from other threads' (see `spacing`).
    """

    def __init__(self, outer: "Memory | None" = None, apart: bool = False) -> None:
        self._outer, self._apart = outer, apart  # the first must live as long as this one
        self._addresses: dict[int, int] = dict(outer._addresses) if outer else {}
        self._moved: Moved = dict(outer._moved) if outer else {}
        self._numbers: list[tuple[object, _Reading, bytearray]] = []  # the blocks that change
        self._owners: list[tuple[object, Part, int]] = []
        self._alive: list[object] = []

    def address(self, subject: object, part: Part) -> int:
        """Lay the object out, unless it is already. Raises if it does not fit the type."""
        if address := self._addresses.get(id(subject)):
            return address
        plan = _PLANS.get(part.name) or _plan(part)
        if not _has_same_code(subject, part):
            raise NotCompilableError("objects in one place differ in their class or functions")
        words: list[object] = []
        owned = []
        for name, field, usual, dtype in plan.fields:  # a seed's set-up is mostly this loop
            value = getattr(subject, name, UNSET)
            if type(value) is usual and (usual is not int or value.bit_length() < 64):  # type: ignore[attr-defined]
                words.append(value)
                continue
            if field.frozen:
                with contextlib.suppress(ValueError):  # then it does not fit
                    value = frozen(value)
            if not _fits(value, field, dtype):
                raise NotCompilableError(f"{name} differs in type from one object to another")
            if field.way == "array":
                words += self._array_words(value)  # type: ignore[arg-type]
            elif field.way == "owned":
                owned.append(converted(value, field.type))
            else:
                words += self._words(value, field)
        block = bytearray(plan.packing.pack(*words))
        address = self._addresses[id(subject)] = _start_of(block) + 8 * _MARGIN
        self._alive += subject, block
        if owned:
            self._own(block, address, _owner(part.owned), tuple(owned))
            self._owners.append((subject, part, address))
        if plan.changing:
            self._numbers.append((subject, plan.changing, block))
        return address

    def write_back(self, outer: bool) -> None:
        """Give the objects, and perhaps the `outer` ones, what compiled code has assigned."""
        if outer and self._outer:
            self._outer.write_back(outer)
        for subject, (names, numbers), block in self._numbers:
            for name, value in zip(names, numbers.unpack_from(block), strict=True):
                object.__setattr__(subject, name, value)
        for subject, part, address in self._owners:
            owned = functions.entry(_take, (_owner(part.owned),))(address)
            for name, field in part.fields.items():
                if field.way == "owned" and not field.frozen:
                    old, new = getattr(subject, name, None), self._lasting(owned[field.place])
                    if not field.assigned and isinstance(old, list):
                        old[:] = new  # type: ignore[call-overload]
                    elif new is not old:
                        object.__setattr__(subject, name, new)

    def _lasting(self, value: object) -> object:
        """A view of a block's array does not keep that array alive, so it is made anew."""
        if isinstance(value, list | tuple) and not _NUMBERS.issuperset(map(type, value)):
            return type(value)(map(self._lasting, value))
        if not isinstance(value, np.ndarray) or value.base is not None or value.flags.owndata:
            return value
        for array in (each for each in self._alive if isinstance(each, np.ndarray)):
            if 0 <= (offset := value.ctypes.data - _address_of(array)) < array.nbytes:
                if value.__array_interface__ == array.__array_interface__:
                    return array
                if np.may_share_memory(value, array):
                    return np.ndarray(value.shape, value.dtype, array, offset, value.strides)
        return self._outer._lasting(value) if self._outer else value.copy()

    def _own(self, block: bytearray, address: int, part: Part, values: tuple[object, ...]) -> None:
        try:
            functions.entry(_put, (part, part.owned))(address, values)
        except TypeError:
            raise NotCompilableError("a list starts with entries of different kinds") from None
        drop = functions.entry(_drop, (part,))
        weakref.finalize(self, lambda alive: drop(address), block).atexit = False

    def _words(self, value: object, field: Field) -> Sequence[object]:
        if field.way == "part":
            return [self.address(value, field.type)]
        if field.way == "parts":
            addresses = [self.address(each, field.type.dtype) for each in value]  # type: ignore[attr-defined]
            return self._array_words(np.array(addresses, np.int64))
        if field.way == "generator":
            self._alive.append(value)
            return [bits.address_of(cast(np.random.Generator, value))]
        return [value]

    def _array_words(self, array: np.ndarray) -> Sequence[int]:
        self._alive.append(array := spaced(array, self._moved) if self._apart else array)
        return _address_of(array), *array.shape

    def __reduce__(self) -> str:
        raise TypeError("compiled memory holds addresses, which a copy would leave dangling")


def _start_of(buffer: object) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))  # type: ignore[arg-type]


def _address_of(array: np.ndarray) -> int:
    """The first way is several times as fast, but takes only a buffer that can be written."""
    return _start_of(array) if array.flags.writeable and array.size else int(array.ctypes.data)


class _Plan(NamedTuple):
    """What filling a block needs to know of its type, worked out once.

    `fields` has each one's name, the class of number that goes in as it is, and its array's dtype.
    """

    fields: list[tuple[str, Field, type | None, np.dtype | None]]
    packing: struct.Struct
    changing: _Reading | None


_PLANS: dict[str, _Plan] = {}


def _plan(part: Part) -> _Plan:
    fields = []
    for name, field in part.fields.items():
        usual = _USUAL[field.type] if field.way == "number" and not field.fixed else None
        dtype = np.dtype(field.type.dtype.name) if field.way == "array" else None
        fields.append((name, field, usual, dtype))
    return _PLANS.setdefault(part.name, _Plan(fields, _packing(part), _changing_numbers(part)))


@functools.cache
def _owner(owned: types.Type) -> Part:
    """Any block that starts with such values, so that one compilation serves them all."""
    return Part(f"Owner_{hashlib.sha256(str(owned).encode()).hexdigest()[:20]}", owned=owned)


def _packing(part: Part) -> struct.Struct:
    """A margin, room for the owned values, every other field, and a margin."""
    fields = part.fields.values()
    codes = "".join(_CODES.get(field.type, "q") * field.words for field in fields)
    room = part.words - sum(field.words for field in fields)
    return struct.Struct(f"{8 * (_MARGIN + room)}x{codes}{8 * _MARGIN}x")


def _changing_numbers(part: Part) -> _Reading | None:
    """The names of the numbers that compiled code assigns, and how to read them from a block."""
    names, codes, end = [], "", -_MARGIN
    for name, field in part.fields.items():
        if field.way == "number" and field.changes:
            names.append(name)
            codes += f"{8 * (field.place - end)}x{_CODES.get(field.type, 'q')}"
            end = field.place + 1
    return (names, struct.Struct(codes)) if names else None


def _has_same_code(subject: object, part: Part) -> bool:
    own = getattr(subject, "__dict__", {})
    for name in part.members.keys() & own.keys():  # it may be a lambda in an attribute
        if translate(own[name]).digest != part.members[name].digest:
            return False
    return type(subject).__name__ == part.name.rpartition("_")[0]


def _fits(value: object, field: Field, dtype: np.dtype | None) -> bool:
    kind = field.type
    if field.fixed and field.fixed != (getattr(value, "shape", None) or (value,)):
        return False
    if field.way == "array":
        if type(value) is not np.ndarray or value.dtype != dtype or value.ndim != kind.ndim:
            return False
        flags = value.flags
        return flags.c_contiguous and (flags.writeable or not kind.mutable)
    if field.way == "generator":
        return bits.is_generator(value)
    if field.way in ("part", "parts"):
        return isinstance(value, (list, tuple)) == (field.way == "parts")
    try:
        return (own := type_of(value)) is kind or settled(unify(kind, own)) == kind
    except ValueError:
        return False


def _put(part: Part, values: tuple[object, ...]) -> None:
    _store(part, values)


def _take(part: Part) -> tuple[object, ...]:
    return _load(part, True)


def _drop(part: Part) -> None:
    _load(part, False)


@extending.intrinsic
def _store(typing: object, part: Part, values: types.Type) -> Intrinsic:
    def build(context: Target, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        context.nrt.incref(builder, part.owned, args[1])
        builder.store(args[1], owned_at(context, builder, part, args[0]))
        return context.get_dummy_value()

    return types.none(part, part.owned), build


@extending.intrinsic
def _load(typing: object, part: Part, keep: types.Type) -> Intrinsic:
    """The owned values. Unless the block is to `keep` them too, they pass to the caller."""

    def build(context: Target, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        values = builder.load(owned_at(context, builder, part, args[0]))
        with builder.if_then(args[1]):
            context.nrt.incref(builder, part.owned, values)
        return values

    return part.owned(part, types.boolean), build
