"""Agents as a researcher would write them, with no thought for a compiler."""

import math

import gymnasium as gym
import numpy as np


class Averages:
    def __init__(self, env: gym.Env, seed: int | None = None) -> None:
        self.rng, self.n_arms = np.random.default_rng(seed), env.action_space.n
        self.pulls, self.means = np.zeros(self.n_arms, int), np.zeros(self.n_arms)
        self.t = 0

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.t += 1
        self.pulls[action] += 1
        self.means[action] += (reward - self.means[action]) / self.pulls[action]


class UCB(Averages):
    def act(self, obs: np.ndarray) -> int:
        if self.t < self.n_arms:
            return self.t
        return np.argmax(self.means + np.sqrt(2 * math.log(self.t + 1) / self.pulls))


class Thompson(Averages):
    def act(self, obs: np.ndarray) -> int:
        wins = np.clip(self.means, 0, 1) * self.pulls
        return self.rng.beta(1 + wins, 1 + self.pulls - wins).argmax()


class Hedge(Averages):
    @property
    def chances(self) -> np.ndarray:
        weights = np.exp(math.sqrt(self.t) * (self.means - self.means.max()))
        return weights / weights.sum()

    def act(self, obs: np.ndarray) -> int:
        return self.rng.choice(self.n_arms, p=self.chances)


class PerturbedLeader(Averages):
    def act(self, obs: np.ndarray) -> int:
        noise = self.rng.laplace(size=self.n_arms)
        return np.argmax(self.means + noise / np.sqrt(1 + self.pulls))


class Elimination(Averages):
    def __init__(self, env: gym.Env, seed: int | None = None) -> None:
        super().__init__(env, seed)
        self.left, self.turn = list(range(self.n_arms)), 0

    def act(self, obs: np.ndarray) -> int:
        return self.left[self.turn]

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        super().update(obs, action, reward, next_obs)
        self.turn = (self.turn + 1) % len(self.left)
        if self.turn == 0 and len(self.left) > 1:
            margin = 4 * math.sqrt(math.log(self.t) / self.pulls[action])
            bar = max(self.means[arm] for arm in self.left) - margin
            self.left = [arm for arm in self.left if self.means[arm] >= bar]


ALL = [UCB, Thompson, Hedge, PerturbedLeader, Elimination]
