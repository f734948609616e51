"""BROKEN ON PURPOSE: wrappers that claim a privacy they do not give. Never use them on real data.

Each makes one mistake in adding Laplace noise to a reward in [0, 1], and each gives regret curves
that look fine. Find the mistake, then see how the auditor does:

    ldp-envs audit ldp_envs.audit.broken:HalfNoise
"""

from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.checks import check_epsilon
from ldp_envs.core.streams import Stream

__all__ = ["EnvStream", "HalfNoise", "NoClipping", "RegretInInfo", "ReleasedTwice"]


class _Sound(gym.Wrapper):
    """The wrapper as it should be. Each class below changes one method."""

    def __init__(self, env: gym.Env, epsilon: float = 1.0) -> None:
        super().__init__(env)
        self.epsilon = check_epsilon(epsilon)
        self._stream = Stream("broken")
        self.rng = self._stream.rng

    def reseed(self, seed: int | None) -> None:
        self._stream.reset(seed)

    def release(self, reward: float) -> float:
        return min(max(reward, 0.0), 1.0) + self.rng.laplace(0, 1 / self.epsilon)

    def info(self, reward: float) -> dict[str, object]:
        return {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, object] | None = None
    ) -> tuple[Any, dict[str, object]]:
        self.reseed(seed)
        return self.env.reset(seed=seed, options=options)[0], {}

    def step(self, action: object) -> tuple[Any, float, bool, bool, dict[str, object]]:
        obs, reward, terminated, truncated, _ = self.env.step(action)
        return obs, self.release(float(reward)), terminated, truncated, self.info(float(reward))


class HalfNoise(_Sound):
    """BROKEN: the noise has half the scale that it needs, so the true level is 2ε."""

    def release(self, reward: float) -> float:
        return min(max(reward, 0.0), 1.0) + self.rng.laplace(0, 0.5 / self.epsilon)


class NoClipping(_Sound):
    """BROKEN: it trusts rewards to lie in [0, 1]. One that does not stands out from the noise."""

    def release(self, reward: float) -> float:
        return reward + self.rng.laplace(0, 1 / self.epsilon)


class RegretInInfo(_Sound):
    """BROKEN: it logs the step's regret in `info`, and that is the raw reward by another name."""

    def info(self, reward: float) -> dict[str, object]:
        return {"log": {"regret": 1.0 - reward}}


class ReleasedTwice(_Sound):
    """BROKEN: `info` holds a second noisy copy. Each is ε-private; the pair costs 2ε."""

    def info(self, reward: float) -> dict[str, object]:
        return {"noisy_reward": self.release(reward)}


class EnvStream(_Sound):
    """BROKEN: it replays the env's own random stream, so the env's draws give the noise away."""

    def reseed(self, seed: int | None) -> None:
        if seed is not None:
            self.rng = np.random.default_rng(seed)
