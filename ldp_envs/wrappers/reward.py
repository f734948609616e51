"""Local privacy for rewards."""

from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.accounting import Release
from ldp_envs.jit import compilable
from ldp_envs.mechanisms.base import NumberMechanism
from ldp_envs.mechanisms.custom import as_mechanism
from ldp_envs.wrappers.base import PrivacyWrapper


@compilable
class PrivatizeReward(PrivacyWrapper):
    """Replaces each reward with an unbiased, private estimate of it, after clipping.

    >>> from ldp_envs.mechanisms import Laplace
    >>> env = PrivatizeReward(gym.make("CartPole-v1"), Laplace(2.0))
    >>> env.protects, env.epsilon
    ('reward', 2.0)
    """

    protects = "reward"
    mechanism: NumberMechanism

    def __init__(self, env: gym.Env, mechanism: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, mechanism=mechanism)
        super().__init__(env)
        if self.feedback.batches is not None:
            raise ValueError(
                "PrivatizeReward cannot wrap a batched release: noise added after the rewards "
                "were collected is not local privacy"
            )
        chosen = as_mechanism(mechanism)
        if not isinstance(chosen, NumberMechanism):
            raise TypeError(f"a reward needs a mechanism for numbers, got {mechanism!r}")
        self.mechanism = chosen
        inner = self.feedback
        low, high = inner.reward_range
        self.feedback = replace(
            inner,
            reward_range=(low, high)
            if chosen.low <= low and high <= chosen.high
            else (chosen.low, chosen.high),
            release_range=chosen.release_range,
            noise_variance=inner.noise_variance + chosen.noise_variance,
            two_valued=chosen.two_valued,
            epsilon=min(inner.epsilon, chosen.epsilon),
            trust="local",
        )

    def _costs(self) -> tuple[Release, ...]:
        return (self.mechanism.cost(self.protects),)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        obs, reward, terminated, truncated, _ = self.env.step(action)
        released = self.mechanism.release(float(reward), self.rng)
        return obs, released, bool(terminated), bool(truncated), {}

    def advance(self, action: Any, obs: np.ndarray) -> float:
        return self.mechanism.release(self.env.advance(action, obs), self.rng)
