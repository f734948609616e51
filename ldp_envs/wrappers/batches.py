"""Batched release: what the central, shuffle and secure trust models share.

Each arm's rewards are held back in batches of 1, 2, 4, ... pulls. The step that fills a batch
returns its noisy sum, and every other step returns 0.

Privacy: a reward is clipped, joins one batch, and is forgotten when that batch is released. So
replacing it changes one sum, by at most high − low. Which steps form a batch depends on the actions
alone, and they on earlier releases. So the episode is as private as one sum, whatever the agent.
An unfilled batch is never released: its noise was planned for a full one.
"""

import math
import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.accounting import Guarantee, Release
from ldp_envs.checks import MAX_HORIZON, check_bounds, check_epsilon
from ldp_envs.core.feedback import Batches
from ldp_envs.problems.base import Episodic
from ldp_envs.wrappers.base import PrivacyWrapper
from ldp_envs.wrappers.queries import layers
from ldp_envs.wrappers.schedule import Schedule


class BatchRelease(PrivacyWrapper):
    """A subclass calls `_publish` once, and writes three methods for rewards scaled to [0, 1]."""

    protects = "reward"
    schedule: Schedule
    low: float
    span: float

    def __init__(
        self, env: gym.Env, trust: str, epsilon: float, delta: float, low: float, high: float
    ) -> None:
        super().__init__(env, trust)
        name, inner = type(self).__name__, self.feedback
        if not isinstance(env.action_space, gym.spaces.Discrete):
            raise ValueError(f"{name} needs Discrete actions, got {env.action_space}")
        if inner.form not in ("reward", "context") or inner.epsilon < math.inf:
            raise ValueError(
                f"{name} needs one raw reward a step, and this environment's are already batched "
                "or noised: clipping them would bias the sums. Wrap one made with epsilon=inf."
            )
        self._cost = Release("reward", check_epsilon(epsilon, allow_inf=True), delta)
        self.low, high = check_bounds(low, high)
        self.span = high - self.low
        self._arms, self._first = int(env.action_space.n), int(env.action_space.start)
        self._sizes = [2**batch for batch in range((inner.horizon or MAX_HORIZON).bit_length())]
        self._caveat: tuple[str, ...] = ()
        self.schedule = Schedule(self._arms)
        self.feedback = replace(inner, reward_range=(self.low, high))

    def take_reward(self, arm: int, batch: int, unit: float) -> None:
        """Add one user's reward to the arm's open batch, whose number is `batch`."""
        raise NotImplementedError

    def open_batch(self, arm: int, batch: int) -> float:
        """The noisy sum of the arm's batch, which has just filled and is now forgotten."""
        raise NotImplementedError

    def drop_batches(self) -> None:
        """Forget every unfilled batch."""
        raise NotImplementedError

    def hold_back(self, arm: int, reward: float) -> float:
        if math.isnan(reward):
            raise ValueError("cannot privatise NaN; nothing was released")
        batch = self.schedule.batch[arm]
        self.take_reward(arm, batch, min(max((reward - self.low) / self.span, 0.0), 1.0))
        size = self.schedule.count_pull(arm)
        return size * self.low + self.span * self.open_batch(arm, batch) if size else 0.0

    def start(self, obs: np.ndarray) -> None:
        self.schedule.rewind_batches()
        self.drop_batches()
        self.env.start(obs)

    def advance(self, action: Any, obs: np.ndarray) -> float:
        return self.hold_back(action, self.env.advance(action, obs))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self.schedule.rewind_batches()
        self.drop_batches()
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            arm = operator.index(action) - self._first
        except TypeError:
            arm = -1
        if not 0 <= arm < self._arms:
            raise ValueError(f"action must be a member of {self.action_space}, got {action!r}")
        if self.schedule.batch[arm] == len(self._sizes):
            raise gym.error.ResetNeeded("the episode has reached its horizon; call reset()")
        obs, reward, terminated, truncated, _ = self.env.step(action)
        return obs, float(self.hold_back(arm, float(reward))), bool(terminated), bool(truncated), {}

    def _publish(self, deviations: Iterable[float], caveat: str = "") -> None:
        """Make public the noise in each batch's sum, and what the guarantee rests on."""
        batches = Batches(tuple(self.span * float(deviation) for deviation in deviations))
        private = self.epsilon < math.inf
        self._caveat = (caveat,) if caveat and private else ()
        self.feedback = replace(
            self.feedback,
            form="batch",
            batches=batches,
            release_range=(-math.inf, math.inf),
            noise_variance=max(batches.deviations) ** 2,
            two_valued=False,
            epsilon=self.epsilon,
            trust=self._trust if private else "none",
        )

    def _costs(self) -> tuple[Release, ...]:
        return (self._cost,)

    def _guarantee(self) -> Guarantee:
        stated = super()._guarantee()
        return replace(stated, caveats=self._conditions() + stated.caveats)

    def _conditions(self) -> tuple[str, ...]:
        """What the guarantee rests on. Someone else's wrapper, inside, could mix users' rewards."""
        *inside, innermost = layers(self.env)
        ours = PrivacyWrapper | Episodic
        unknown = [type(layer).__name__ for layer in inside if not isinstance(layer, ours)]
        if unknown and isinstance(innermost, ours) and self.epsilon < math.inf:
            mixing = f"{', '.join(unknown)} must not carry a reward into other steps or channels."
            return (*self._caveat, mixing)
        return self._caveat
