"""Independent random streams, all derived from one seed.

If a wrapper shared a stream with its problem, its noise would be a function of the secret; two
wrappers on one stream can cancel. So each layer hashes the seed with its own name. No stream is
`default_rng(seed)` or one of its children, which leaves those to the agent.
"""

import hashlib
import os

import numpy as np

from ldp_envs.checks import check_count


class Stream:
    """A generator that is reseeded in place, so that all who hold it stay valid."""

    def __init__(
        self, name: str, seed: int | None = None, rng: np.random.Generator | None = None
    ) -> None:
        self.name = name
        self.rng = np.random.default_rng(rng)
        self.seeded = False
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        """Follow `Env.reset`: without a seed, a stream that once had one carries on.

        One that never had a seed takes fresh entropy, so that forked copies part ways.
        """
        if seed is not None:
            text = f"ldp-envs/{self.name}/{check_count('seed', seed, least=0)}"
            entropy = hashlib.sha256(text.encode()).digest()
            self.seeded = True
        elif self.seeded:
            return
        else:
            entropy = os.urandom(32)
        state, increment = int.from_bytes(entropy[:16]), int.from_bytes(entropy[16:]) | 1
        self.rng.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": state, "inc": increment},
            "has_uint32": 0,
            "uinteger": 0,
        }
