"""The methods of a NumPy `Generator` in compiled code. They draw the same numbers as NumPy's.

Numba's own take no arrays of parameters and check none, so that `beta(0, 1)` hangs. Each check
below is written so that NaN fails it.
"""

import ctypes
import math
from collections.abc import Callable, Sequence

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.base import BaseContext
from numba.core.dispatcher import Dispatcher
from numba.core.typing import Signature

from ldp_envs.jit.parts import Build, Member, Part, load_word
from ldp_envs.jit.stand_ins import Function, as_array, as_floats, by_type, inner

Rng = np.random.Generator
Size = int | tuple[int, ...] | None
_METHODS: dict[str, Member] = {}
GENERATOR = Part("Generator_", members=_METHODS)

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address_of(rng: Rng) -> int:
    """Of NumPy's `bitgen_t`: the state, then the functions that give 64 bits, 32 and a double."""
    return int(_capsule_pointer(rng.bit_generator.capsule, b"BitGenerator"))


@extending.intrinsic
def _numbas(typing: object, rng: Part) -> tuple[Signature, Build]:
    """Numba's generator for the same state."""
    kind = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")

    def build(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        generator = context.make_helper(builder, kind)
        bits = context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
        words = [load_word(builder, args[0], place) for place in range(4)]
        bits.state, bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = words
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()

    return kind(rng), build


def _method(function: Function) -> Dispatcher:
    _METHODS[function.__name__] = Member(inner(function))
    return _METHODS[function.__name__].function


@by_type
def _entry(values: types.Type, i: types.Type) -> Function:
    if isinstance(values, types.Array | types.List):
        return lambda values, i: values[i if i < len(values) else i % len(values)]
    return lambda values, i: values


@by_type
def _length(values: types.Type) -> Function:
    several = isinstance(values, types.Array | types.List)
    return (lambda values: len(values)) if several else (lambda values: 1)


@by_type
def _unless_none(value: types.Type, default: types.Type) -> Function:
    if value == types.none:
        return lambda value, default: default
    return lambda value, default: value


def _each(dtype: type) -> Callable[[Function], Dispatcher]:
    """Turns `draw(rng, a, b)` into `(rng, a, b, size)`, where a and b may be flat arrays."""

    def extend(draw: Function) -> Dispatcher:
        one = inner(draw)

        def many(rng: Rng, a: np.ndarray, b: np.ndarray, size: Size) -> np.ndarray:
            out: np.ndarray = np.empty(_unless_none(size, max(_length(a), _length(b))), dtype)
            if _length(a) not in (1, out.shape[-1]) or _length(b) not in (1, out.shape[-1]):
                raise ValueError("shape mismatch: the parameters of a draw do not fit its size")
            flat = out.ravel()
            for i in range(len(flat)):
                flat[i] = one(rng, _entry(a, i), _entry(b, i))
            return out

        def single(rng: Rng, a: float, b: float, size: None) -> object:
            return one(rng, a, b)

        def choose(rng: Part, a: types.Type, b: types.Type, size: types.Type) -> Function:
            scalars = all(isinstance(kind, types.Number | types.Boolean) for kind in (a, b))
            return single if scalars and size == types.none else many

        for function in (many, single):  # machine code is linked by name
            function.__qualname__ += draw.__name__
        return by_type(choose)

    return extend


@inner
def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("a parameter of a random draw is out of its range")


@_each(np.float64)
def _normal(rng: Rng, loc: float, scale: float) -> float:
    _require(scale >= 0)
    return loc + scale * _numbas(rng).standard_normal()


@_each(np.float64)
def _uniform(rng: Rng, low: float, high: float) -> float:
    _require(0 <= high - low < math.inf)
    return low + (high - low) * _numbas(rng).random()


@_each(np.float64)
def _laplace(rng: Rng, loc: float, scale: float) -> float:
    _require(scale >= 0)
    return _numbas(rng).laplace(float(loc), float(scale))


@_each(np.float64)
def _gumbel(rng: Rng, loc: float, scale: float) -> float:
    _require(scale >= 0)
    return loc - scale * math.log(-math.log(1.0 - _numbas(rng).random()))


@_each(np.float64)
def _lognormal(rng: Rng, mean: float, sigma: float) -> float:
    return math.exp(_normal(rng, mean, sigma, None))


@_each(np.float64)
def _exponential(rng: Rng, scale: float, _: int) -> float:
    _require(scale >= 0)
    return scale * _numbas(rng).standard_exponential()


@_each(np.float64)
def _gamma(rng: Rng, shape: float, scale: float) -> float:
    _require(0 <= shape < math.inf and scale >= 0)
    return scale * _numbas(rng).standard_gamma(float(shape))


@_each(np.float64)
def _beta(rng: Rng, a: float, b: float) -> float:
    _require(0 < a < math.inf and 0 < b < math.inf)
    return _numbas(rng).beta(float(a), float(b))


@_each(np.float64)
def _pareto(rng: Rng, a: float, _: int) -> float:
    _require(a > 0)
    return math.expm1(_numbas(rng).standard_exponential() / a)


@_each(np.float64)
def _standard_t(rng: Rng, df: float, _: int) -> float:
    _require(0 < df < math.inf)
    return _numbas(rng).standard_t(float(df))


@_each(np.int64)
def _binomial(rng: Rng, n: int, p: float) -> int:
    _require(0 <= n < 2**62 and 0 <= p <= 1)
    return _numbas(rng).binomial(int(n), float(p))


@_each(np.int64)
def _poisson(rng: Rng, lam: float, _: int) -> int:
    _require(0 <= lam < 9e18)
    return _numbas(rng).poisson(float(lam))


@_each(np.int64)
def _geometric(rng: Rng, p: float, _: int) -> int:
    _require(0 < p <= 1)
    return _numbas(rng).geometric(float(p))


@_each(np.int64)
def _logseries(rng: Rng, p: float, _: int) -> int:
    _require(0 <= p < 1)
    return _numbas(rng).logseries(float(p))


@_method
def random(rng: Rng, size: Size = None) -> object:
    return _numbas(rng).random(size)


@_method
def standard_normal(rng: Rng, size: Size = None) -> object:
    return _numbas(rng).standard_normal(size)


@_method
def standard_exponential(rng: Rng, size: Size = None) -> object:
    return _numbas(rng).standard_exponential(size)


@_method
def normal(rng: Rng, loc: float = 0.0, scale: float = 1.0, size: Size = None) -> object:
    return _normal(rng, loc, scale, size)


@_method
def uniform(rng: Rng, low: float = 0.0, high: float = 1.0, size: Size = None) -> object:
    return _uniform(rng, low, high, size)


@_method
def laplace(rng: Rng, loc: float = 0.0, scale: float = 1.0, size: Size = None) -> object:
    return _laplace(rng, loc, scale, size)


@_method
def gumbel(rng: Rng, loc: float = 0.0, scale: float = 1.0, size: Size = None) -> object:
    return _gumbel(rng, loc, scale, size)


@_method
def lognormal(rng: Rng, mean: float = 0.0, sigma: float = 1.0, size: Size = None) -> object:
    return _lognormal(rng, mean, sigma, size)


@_method
def exponential(rng: Rng, scale: float = 1.0, size: Size = None) -> object:
    return _exponential(rng, scale, 0, size)


@_method
def gamma(rng: Rng, shape: float, scale: float = 1.0, size: Size = None) -> object:
    return _gamma(rng, shape, scale, size)


@_method
def beta(rng: Rng, a: float, b: float, size: Size = None) -> object:
    return _beta(rng, a, b, size)


@_method
def pareto(rng: Rng, a: float, size: Size = None) -> object:
    return _pareto(rng, a, 0, size)


@_method
def standard_t(rng: Rng, df: float, size: Size = None) -> object:
    return _standard_t(rng, df, 0, size)


@_method
def binomial(rng: Rng, n: int, p: float, size: Size = None) -> object:
    return _binomial(rng, n, p, size)


@_method
def poisson(rng: Rng, lam: float = 1.0, size: Size = None) -> object:
    return _poisson(rng, lam, 0, size)


@_method
def geometric(rng: Rng, p: float, size: Size = None) -> object:
    return _geometric(rng, p, 0, size)


@_method
def logseries(rng: Rng, p: float, size: Size = None) -> object:
    return _logseries(rng, p, 0, size)


@_method
def integers(rng: Rng, low: int, high: int | None = None, size: Size = None) -> object:
    first, end = 0 if high is None else low, _unless_none(high, low)
    _require(first < end)
    return _numbas(rng).integers(first, end, size)


@_method
def shuffle(rng: Rng, x: np.ndarray) -> None:
    _numbas(rng).shuffle(x)


@_method
def permutation(rng: Rng, x: np.ndarray | int) -> object:
    return _numbas(rng).permutation(as_array(x))


@by_type
def _items(a: types.Type) -> Function:
    if isinstance(a, types.Integer):
        return lambda a: np.arange(a)
    return lambda a: np.asarray(a)


@by_type
def _pick(rng: Part, n: types.Type, size: types.Type, replace: types.Type) -> Function:
    def several(rng: Rng, n: int, size: int, replace: bool) -> np.ndarray:
        if replace:
            return _numbas(rng).integers(0, n, size)
        _require(size <= n <= 10_000)  # past that, NumPy takes another method
        picks = np.empty(size, np.int64)
        for i in range(size):  # Floyd's method, then a shuffle
            pick = _numbas(rng).integers(0, n - size + i + 1)
            picks[i] = n - size + i if (picks[:i] == pick).any() else pick
        for i in range(size - 1, 0, -1):
            j = _numbas(rng).integers(0, i + 1)
            picks[i], picks[j] = picks[j], picks[i]
        return picks

    if size == types.none:
        return lambda rng, n, size, replace: _numbas(rng).integers(0, n)
    return several


@_method
def choice(
    rng: Rng,
    a: np.ndarray,
    size: int | None = None,
    replace: bool = True,
    p: np.ndarray | None = None,
) -> object:
    items = _items(a)
    _require(len(items) > 0)
    if p is None:
        return items[_pick(rng, len(items), size, replace)]
    chances = as_floats(p)
    cumulative = np.cumsum(chances)
    _require(len(chances) == len(items) and (replace or size is None))
    _require(abs(cumulative[-1] - 1) < 1e-7 and chances.min() >= 0)
    return items[np.searchsorted(cumulative / cumulative[-1], random(rng, size), "right")]


@_method
def multivariate_normal(rng: Rng, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    u, s, _ = np.linalg.svd(as_floats(cov))
    return as_floats(mean) + (u * np.sqrt(s)) @ _numbas(rng).standard_normal(len(mean))
