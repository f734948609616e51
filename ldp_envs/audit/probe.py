"""The env that a wrapper is audited on, and the recording of an env's episodes."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.audit.records import Fields, Recorder
from ldp_envs.core.feedback import Feedback

CHANNELS = ("reward", "observation", "reward and observation")
_LONGEST = 100  # steps of an episode that are recorded
_PARTS = ("obs", "reward", "terminated", "truncated", "info")
RAW = "raw_value"  # the key in the probe's `info`


class Probe(gym.Env[np.ndarray, Any]):
    """One user a step, whose value is their observation before the step, their reward, or both.

    An episode plays `streams[self.which]`, so that one wrapper can be shown both secrets.
    Its `info` holds the user's value too, as many an env's does, and it does not keep to its
    space's bounds. The channel that carries no values shows 0, or with `coins` the env's own
    "uniform" or "normal" random draws. These are public, as a real env's contexts are, and give
    away any noise that comes from the same seed.
    """

    def __init__(
        self,
        streams: Sequence[Sequence[float]],
        channel: str,
        space: gym.Space,
        coins: str | None = None,
    ) -> None:
        self.observation_space, self.action_space = space, gym.spaces.Discrete(2)
        self.feedback = Feedback(len(streams[0]))
        self._channel, self._coins, self._step = channel, coins, 0
        self.which, self._streams, self._values = 0, streams, streams[0]
        self._episodes = [self._episode(values) for values in streams]
        self._observations, self._rewards = self._episodes[0]

    def _episode(self, values: Sequence[float]) -> tuple[list[Any], list[float]]:
        blank, space = [0.0] * len(values), self.observation_space
        shown = values if "observation" in self._channel else blank
        observations = [np.full(space.shape or (), x, space.dtype)[()] for x in (*shown, 0.0)]
        return observations, [float(x) for x in (values if "reward" in self._channel else blank)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, object] | None = None
    ) -> tuple[np.ndarray, dict[str, float]]:
        if seed is not None:
            super().reset(seed=seed)
        self._observations, self._rewards = self._episodes[self.which]
        if self._coins:
            self._toss(len(self._observations))
        self._step, self._values = 0, self._streams[self.which]
        shown = "observation" in self._channel  # there is no reward yet
        return self._observations[0].copy(), {RAW: self._values[0]} if shown else {}

    def step(self, action: object) -> tuple[np.ndarray, float, bool, bool, dict[str, float]]:
        step = self._step = self._step + 1
        over, info = step == len(self._rewards), {RAW: self._values[step - 1]}
        return self._observations[step].copy(), self._rewards[step - 1], over, False, info

    def _toss(self, count: int) -> None:
        if self._coins == "uniform":
            coins = self.np_random.random(count)
        else:
            coins = 0.5 + self.np_random.standard_normal(count) / 16
        if self._channel == "observation":
            self._rewards = coins[:-1].tolist()
        elif self._channel == "reward" and self.observation_space.shape:
            for obs, coin in zip(self._observations, coins.tolist(), strict=True):
                obs.fill(coin)


def record(env: gym.Env, episodes: int, seed: int, reseed: bool = False) -> Fields:
    """All that `reset` and `step` return under one fixed action, one draw an episode.

    The first episode is seeded, and with `reseed` every one is, each with a seed of its own.
    """
    return record_each(itertools.repeat(env, episodes), seed, reseed)


def record_each(
    envs: Iterable[gym.Env], seed: int, reseed: bool, steps: range | None = None
) -> Fields:
    """As `record`, with an episode for each item of `envs`. Each env's first one is seeded.

    Args:
        steps: Record these alone, counted from 0, and leave the episode after them.
    """
    recorder, started = Recorder(), set()
    note, recorded = recorder.note, steps or range(_LONGEST)
    names = {step: [f"step{step + 1}.{part}" for part in _PARTS] for step in recorded}
    for episode, env in enumerate(envs):
        if not episode:
            action = first_action(env.action_space)
        obs, info = env.reset(seed=seed + episode if reseed or id(env) not in started else None)
        started.add(id(env))
        note("reset.obs", obs)
        note("reset.info", info)
        for step in range(recorded.stop):
            obs, reward, terminated, truncated, info = env.step(action)
            if step in names:  # a loop over the five parts would slow a short episode by a sixth
                obs_name, reward_name, terminated_name, truncated_name, info_name = names[step]
                note(obs_name, obs)
                note(reward_name, reward)
                note(terminated_name, terminated)
                note(truncated_name, truncated)
                note(info_name, info)
            if terminated or truncated:
                break
        if steps is None and not (terminated or truncated):
            raise ValueError(f"an audited episode must end within {_LONGEST} steps")
        recorder.end_draw()
    return recorder.fields()


def first_action(space: gym.Space) -> int | np.ndarray:
    """The first arm, or scores that fall from the first entry to the last."""
    if isinstance(space, gym.spaces.Discrete):
        return int(space.start)
    if isinstance(space, gym.spaces.Box):
        scores = np.linspace(1, 0, space.low.size).reshape(space.shape)
        return scores.clip(space.low, space.high).astype(space.dtype)
    raise TypeError(f"can audit envs with Discrete or Box actions, got {space}")
