"""One policy in several episodes at once, with one pass through its network a step.

Torch would sample a whole batch from one stream, so an episode would depend on those beside it.
Here the network gives each episode's distribution, and the episode's own seed gives the draw.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.distributions import CategoricalDistribution, DiagGaussianDistribution
from stable_baselines3.common.policies import BasePolicy

_BLOCK = 256  # steps whose random numbers are drawn together

Memory = tuple[np.ndarray, ...] | None  # a recurrent policy's state, as `predict` passes it


class Episodes:
    """`act` takes a row of observations for each seed, and gives a row of actions.

    Args:
        explore_rate: The share of uniform actions for a model such as DQN; None for the others.
    """

    def __init__(
        self,
        policy: BasePolicy,
        seeds: Sequence[int | None],
        deterministic: bool,
        explore_rate: float | None,
    ) -> None:
        self.policy, self.explore_rate = policy, explore_rate
        self.rngs = [np.random.default_rng(seed) for seed in seeds]
        self.uniforms = self._draws(lambda rng: rng.random(_BLOCK))
        self.normals = self._draws(
            lambda rng: rng.standard_normal((_BLOCK, *(policy.action_space.shape or ())))
        )
        self.memory: Memory = None
        self.memories: list[Memory] = [None] * len(seeds)
        self.lstm: tuple[torch.Tensor, ...] | None = None
        if shape := getattr(policy, "lstm_hidden_state_shape", None):
            self.lstm = (torch.zeros(shape[0], len(seeds), shape[2]),) * 2

        kind = type(getattr(policy, "action_dist", None))
        self.act: Callable[[np.ndarray], np.ndarray] = self._one_by_one
        if deterministic:
            self.act = self._likeliest
        elif explore_rate is not None:
            self.act = self._epsilon_greedy
        elif kind is CategoricalDistribution:
            self.act = self._categorical
        elif kind is DiagGaussianDistribution:
            self.act = self._gaussian

    def _likeliest(self, obs: np.ndarray) -> np.ndarray:
        actions, self.memory = self.policy.predict(obs, self.memory, deterministic=True)
        return actions

    def _epsilon_greedy(self, obs: np.ndarray) -> np.ndarray:
        exploring = next(self.uniforms) < self.explore_rate
        n_arms = gym.spaces.flatdim(self.policy.action_space)
        return np.where(exploring, (next(self.uniforms) * n_arms).astype(int), self._likeliest(obs))

    def _categorical(self, obs: np.ndarray) -> np.ndarray:
        totals = self._distribution(obs).probs.numpy().cumsum(axis=1, dtype=float)
        return (totals > next(self.uniforms)[:, None] * totals[:, -1:]).argmax(axis=1)

    def _gaussian(self, obs: np.ndarray) -> np.ndarray:
        normal, space = self._distribution(obs), cast(gym.spaces.Box, self.policy.action_space)
        drawn = normal.loc.numpy() + normal.scale.numpy() * next(self.normals)
        return np.clip(drawn, space.low, space.high).astype(space.dtype)

    def _one_by_one(self, obs: np.ndarray) -> np.ndarray:
        """Any other policy, such as SAC's, samples for itself."""
        actions = []
        with torch.random.fork_rng(devices=[]):  # leaves the caller's torch stream as it was
            for i, rng in enumerate(self.rngs):
                torch.default_generator.manual_seed(int(rng.integers(2**63)))
                action, self.memories[i] = self.policy.predict(obs[i], self.memories[i])
                actions.append(action)
        return np.array(actions)

    def _distribution(self, obs: np.ndarray) -> torch.distributions.Distribution:
        with torch.inference_mode():
            if self.lstm is None:
                return self.policy.get_distribution(torch.as_tensor(obs)).distribution
            starts = torch.zeros(len(obs))  # the first state is zero already
            found, self.lstm = self.policy.get_distribution(torch.as_tensor(obs), self.lstm, starts)
            return found.distribution

    def _draws(self, block: Callable[[np.random.Generator], np.ndarray]) -> Iterator[np.ndarray]:
        """For each step, a draw from each episode's generator."""
        while True:
            yield from np.stack([block(rng) for rng in self.rngs], axis=1)
