"""Shuffle privacy: users randomise a little, and a shuffler hides who sent what."""

import math

import gymnasium as gym
import numpy as np

from ldp_envs.accounting.shuffling import largest_local_epsilon
from ldp_envs.checks import check_delta, check_epsilon
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.numbers import flip_chance
from ldp_envs.wrappers.batches import BatchRelease
from ldp_envs.wrappers.queries import layers


@compilable
class ShuffleRelease(BatchRelease):
    """Releases each arm's rewards in batches of 1, 2, 4, ..., as a sum of shuffled random bits.

    A user in batch b sends one bit by randomised response at `local_epsilons[b]`, the largest ε₀
    that makes the shuffled batch (ε, δ)-private (`accounting.shuffling`). Shuffled bits tell only
    how many are 1, so the release is computed from that count: a running sum of debiased bits
    would keep their order in its rounding. With `epsilon=inf` the rewards are summed as they are.

    >>> env = ShuffleRelease(gym.make("CartPole-v1"), 1.0, 1e-6)
    >>> [round(env.local_epsilons[batch], 2) for batch in (0, 8)]
    [1.0, 1.78]
    """

    exact: bool
    flips: np.ndarray
    ones: np.ndarray

    def __init__(
        self,
        env: gym.Env,
        epsilon: float,
        delta: float | None = None,
        *,
        low: float = 0,
        high: float = 1,
    ) -> None:
        arguments = {"epsilon": epsilon, "delta": delta, "low": low, "high": high}
        gym.utils.RecordConstructorArgs.__init__(self, **arguments)  # type: ignore[arg-type]
        epsilon = check_epsilon(epsilon, allow_inf=True)
        self.exact = epsilon == math.inf
        delta = 0.0 if self.exact and not delta else check_delta(delta, "shuffling")
        super().__init__(env, "shuffle", epsilon, delta, low, high)
        *_, problem = layers(env)
        if not self.exact and getattr(problem, "uses", 1) > 1:
            raise ValueError(
                f"shuffling protects one report from each user, and this horizon uses a row "
                f"{problem.uses:,} times; shorten it, or use CentralRelease or SecureRelease"
            )
        self.local_epsilons = tuple(
            epsilon if self.exact else largest_local_epsilon(n, epsilon, delta) for n in self._sizes
        )
        self.flips = np.array([flip_chance(local) for local in self.local_epsilons])
        self.ones = np.zeros(self._arms)
        worst = math.ceil(100 * max(self.local_epsilons)) / 100 if not self.exact else epsilon
        self._publish(
            np.sqrt(self._sizes * self.flips * (1 - self.flips)) / (1 - 2 * self.flips),
            "The other users must randomise honestly, and a shuffler that colludes with the "
            f"server leaves only ε = {worst:g} a report.",
        )

    def take_reward(self, arm: int, batch: int, unit: float) -> None:
        flip = self.flips[batch]
        if self.exact:
            self.ones[arm] += unit
        elif self.rng.random() < flip + (1 - 2 * flip) * unit:
            self.ones[arm] += 1

    def open_batch(self, arm: int, batch: int) -> float:
        ones, self.ones[arm] = self.ones[arm], 0.0
        flip = self.flips[batch]
        return (ones - (1 << batch) * flip) / (1 - 2 * flip)

    def drop_batches(self) -> None:
        self.ones.fill(0.0)
