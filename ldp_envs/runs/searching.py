"""Plays episodes until the agent names an arm, interpreted or compiled."""

import operator
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple, cast

import gymnasium as gym
import numpy as np

from ldp_envs import jit
from ldp_envs.core.protocols import Identifier
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.jit.marks import warn_interpreted
from ldp_envs.runs.agents import Factory
from ldp_envs.runs.engines import _copies
from ldp_envs.runs.loops import Loop
from ldp_envs.runs.seating import SLICE_SECONDS, Table
from ldp_envs.wrappers.queries import feedback, problem_of

UNDECIDED = -1


class Stop(NamedTuple):
    """How one run ended."""

    pulls: int
    arm: int
    correct: bool


def search_python(env: gym.Env, factory: Factory, seeds: Sequence[int]) -> list[Stop]:
    """Through `reset` and `step`: works for any agent and any wrapper."""
    return [
        _episode(own, cast(Identifier, factory(own, seed=seed)), seed)
        for seed, own in zip(seeds, _copies(env), strict=False)
    ]


def search_compiled(
    env: gym.Env, factory: Factory, seeds: Sequence[int], stop: threading.Event | None = None
) -> list[Stop]:
    """In one compiled loop. `stop` is given when other threads play too."""
    stops, table = [], None
    for seed, own in zip(seeds, _copies(env), strict=False):
        assert isinstance(own, PrivateEnv)
        agent = factory(own, seed=seed)
        if table is None or not table.seat(own, agent):
            try:
                table = _SearchTable(own, agent, np.array([own.horizon]), stop is not None, False)
            except jit.NotCompilableError as error:  # this seed's agent is unlike the one checked
                warn_interpreted(error)
                stops += search_python(env, factory, [seed])
                continue
        try:
            stops.append(table.search(seed, stop))
        except Exception as error:
            error.add_note(f'Raised at seed {seed}; engine="python" shows the line.')
            raise
    return stops


def search(
    loop: Loop, agent: Identifier, first: int, last: int, regret: np.ndarray, pulls: np.ndarray
) -> tuple[int, int, bool, float]:
    """Play on from step `first` until an arm is named or step `last`: a `Stop`, and the regret.

    It takes the arguments of `loops.play`, so that both are compiled and rehearsed alike.
    """
    if first == 0:
        loop.begin()
    for step in range(first + 1, last + 1):
        obs = loop.seen_before()
        action = agent.act(obs)
        reward = loop.env.advance(loop.actions.checked(action), loop.live)
        agent.update(obs, loop.actions.as_given(action), reward, loop.seen_after())
        named = agent.recommend()
        if named is not None:
            arm = named | 0  # refuses a float
            return step, arm, _is_best(arm, loop.truth.problem.means), loop.truth.regret
    return last, UNDECIDED, False, loop.truth.regret


class _SearchTable(Table):
    rule = staticmethod(search)

    def search(self, seed: int, stop: threading.Event | None) -> Stop:
        """One episode, in slices that double while they are quick."""
        self.loop.env.reseed(seed)
        found, stride, unused = Stop(0, UNDECIDED, False), 64, (np.zeros(1), self.loop.truth.pulls)
        while found.arm == UNDECIDED and found.pulls < self.horizon:
            if stop and stop.is_set():
                raise CancelledError
            last, start = min(found.pulls + stride, self.horizon), time.perf_counter()
            pulls, arm, correct, _ = cast(tuple, self._play(found.pulls, last, *unused))
            found = Stop(pulls, arm, correct)
            stride *= 2 if time.perf_counter() - start < SLICE_SECONDS else 1
        return found


def _episode(env: gym.Env, agent: Identifier, seed: int) -> Stop:
    horizon, (obs, _) = feedback(env).horizon or 0, env.reset(seed=seed)
    for step in range(1, horizon + 1):
        action = agent.act(obs)
        next_obs, reward, terminated, truncated, _ = env.step(action)
        agent.update(obs, action, cast(float, reward), next_obs)
        obs = next_obs
        if (named := agent.recommend()) is not None:
            if isinstance(named, bool) or not hasattr(named, "__index__"):
                raise TypeError(f"recommend() must give an arm's number or None, got {named!r}")
            arm = operator.index(named)
            return Stop(step, arm, bool(_is_best(arm, problem_of(env).means)))
        if terminated or truncated:
            return Stop(step, UNDECIDED, False)
    return Stop(horizon, UNDECIDED, False)


def _is_best(arm: int, means: np.ndarray) -> bool:
    if not 0 <= arm < len(means):
        raise ValueError("recommend() must give one of the arms, or None while it is unsure")
    return means[arm] == np.max(means)
