"""Secure aggregation: the noise of a curator, with no curator."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.jit import compilable
from ldp_envs.secure._integers import check_fits
from ldp_envs.secure.noise import noise_plan, noise_variance, user_report
from ldp_envs.secure.sums import Carrier, make_carrier
from ldp_envs.wrappers.batches import BatchRelease

_REACH = 100  # room is left for noise of this many scales, which has a chance of e^−100
_HONEST = {
    "shares": "at least one server must keep its shares to itself",
    "encrypted": "the server, which holds ciphertexts, must not collude with the key holder",
}


@compilable
class SecureRelease(BatchRelease):
    """Releases each arm's rewards in batches of 1, 2, 4, ..., summed by servers that see none.

    Each user adds a share of discrete Laplace noise (`secure.noise`), and sends the result as
    secret shares or as a ciphertext. The carrier has a random stream of its own and returns exact
    sums, so under one seed the releases are the same whichever carries them.

    Args:
        carrier: "shares", or "encrypted", which needs the `crypto` extra and is not compiled.
        servers: How many hold shares; 3 if not given.

    >>> env = SecureRelease(gym.make("CartPole-v1"), math.inf, servers=2)
    >>> _ = env.reset()
    >>> [env.step(0)[1] for _ in range(3)]
    [1.0, 0.0, 2.0]
    """

    carrier: Carrier
    grids: np.ndarray
    scales: np.ndarray

    def __init__(
        self,
        env: gym.Env,
        epsilon: float,
        *,
        carrier: str = "shares",
        servers: int | None = None,
        low: float = 0,
        high: float = 1,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, epsilon=epsilon, carrier=carrier, servers=servers, low=low, high=high
        )
        super().__init__(env, "secure", epsilon, 0.0, low, high)
        self.carrier = make_carrier(carrier, servers, self._arms, f"{self._stream.name}-shares")
        plans = [noise_plan(n, self.epsilon) for n in self._sizes]
        for n, (grid, scale) in zip(self._sizes, plans, strict=True):
            batch = f"the horizon is too long for carrier={carrier!r}, as a batch of {n:,}"
            check_fits(batch, n * grid + _REACH * scale, self.carrier.capacity)
        self.grids, self.scales = map(np.array, zip(*plans, strict=True))
        self._publish(
            (math.sqrt(noise_variance(scale)) / grid for grid, scale in plans),
            f"Every user must add their share of the noise, and {_HONEST[carrier]}.",
        )

    def take_reward(self, arm: int, batch: int, unit: float) -> None:
        report = user_report(unit, 1 << batch, self.grids[batch], self.scales[batch], self.rng)
        self.carrier.deposit(arm, report)

    def open_batch(self, arm: int, batch: int) -> float:
        return self.carrier.withdraw(arm) / self.grids[batch]

    def drop_batches(self) -> None:
        self.carrier.forget_sums()

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.carrier.reseed(seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.carrier.reseed(seed)
        return super().reset(seed=seed, options=options)
