"""Independent random streams, all derived from one seed.

If a wrapper shared a stream with its problem, its noise would be a function of the secret; two
wrappers on one stream can cancel. So each layer hashes the seed with its own name. No stream is
`default_rng(seed)` or one of its children, which leaves those to the agent.

Two copies of one generator cancel too: subtract their releases, and the noise is gone. So a
generator that has no seed takes fresh entropy when it is copied, pickled or forked.
"""

import hashlib
import os
import weakref
from typing import Any, Self

import numpy as np

from ldp_envs.checks import check_count


class Bits(np.random.PCG64):
    """PCG64 whose copies repeat it only once it is `seeded`.

    The rule lies here, and not with the generator's owner, so it holds whoever is copied.
    """

    def __init__(self) -> None:
        super().__init__()
        self.seeded = False
        _ALL_BITS.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Bits, (), self.state) if self.seeded else (Bits, ())

    def __setstate__(self, state: Any) -> None:
        self.state, self.seeded = state, True

    def spawn(self, n_children: int) -> list[Self]:
        """Children that follow the same rule, and the same seed if there is one."""
        children = [type(self)() for _ in range(n_children)]
        if self.seeded:
            for child in children:
                restart(child, self.random_raw(4).tobytes())
        return children


_ALL_BITS: weakref.WeakSet[Bits] = weakref.WeakSet()


def restart(bits: np.random.BitGenerator, seed: bytes | None) -> None:
    """From 32 bytes, or from fresh entropy. In place, since compiled code holds the address."""
    entropy = seed or os.urandom(32)
    state, increment = int.from_bytes(entropy[:16]), int.from_bytes(entropy[16:]) | 1
    bits.state = {
        "bit_generator": type(bits).__name__,
        "state": {"state": state, "inc": increment},
        "has_uint32": 0,
        "uinteger": 0,
    }
    if isinstance(bits, Bits):
        bits.seeded = seed is not None


def _part_from_parent() -> None:
    for bits in _ALL_BITS:
        if not bits.seeded:
            restart(bits, None)


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_part_from_parent)


def make_rng(seed: int | None = None) -> np.random.Generator:
    """`np.random.default_rng(seed)`, except that without a seed no copy or fork repeats its draws.

    >>> import copy
    >>> rng = make_rng()
    >>> copy.deepcopy(rng).random() == rng.random()
    False
    """
    return np.random.default_rng(Bits() if seed is None else seed)


class Stream:
    """A generator that is reseeded in place, so that all who hold it stay valid."""

    def __init__(
        self, name: str, seed: int | None = None, rng: np.random.Generator | None = None
    ) -> None:
        self.name = name
        self.rng = make_rng() if rng is None else rng
        self.seeded = False
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        """Follow `Env.reset`: without a seed, a stream that once had one carries on.

        One that never had a seed takes fresh entropy.
        """
        if seed is not None:
            text = f"ldp-envs/{self.name}/{check_count('seed', seed, least=0)}"
            restart(self.rng.bit_generator, hashlib.sha256(text.encode()).digest())
            self.seeded = True
        elif not self.seeded:
            restart(self.rng.bit_generator, None)
