"""Central privacy: a curator sees the rewards and adds noise to their sums."""

import math

import gymnasium as gym
import numpy as np

from ldp_envs.jit import compilable
from ldp_envs.mechanisms import Laplace
from ldp_envs.wrappers.batches import BatchRelease


@compilable
class CentralRelease(BatchRelease):
    """Releases each arm's rewards in batches of 1, 2, 4, ..., as a sum plus Lap((high − low)/ε).

    Each reward is clipped to [low, high]; the sum never is. See `wrappers.batches` for why one
    draw of noise for each batch is enough.

    >>> env = CentralRelease(gym.make("CartPole-v1"), math.inf)
    >>> _ = env.reset(seed=0)
    >>> [env.step(0)[1] for _ in range(7)]
    [1.0, 0.0, 2.0, 0.0, 0.0, 0.0, 4.0]
    """

    mechanism: Laplace
    sums: np.ndarray

    def __init__(self, env: gym.Env, epsilon: float, *, low: float = 0, high: float = 1) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, epsilon=epsilon, low=low, high=high)
        super().__init__(env, "central", epsilon, 0.0, low, high)
        self.mechanism = Laplace(epsilon)
        self.sums = np.zeros(self._arms)
        self._publish(math.sqrt(self.mechanism.noise_variance) for _ in self._sizes)

    def take_reward(self, arm: int, batch: int, unit: float) -> None:
        self.sums[arm] += unit

    def open_batch(self, arm: int, batch: int) -> float:
        total, self.sums[arm] = self.sums[arm], 0.0
        return self.mechanism.randomize(total, self.rng)

    def drop_batches(self) -> None:
        self.sums.fill(0.0)
