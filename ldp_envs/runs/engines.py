"""Two ways to play episodes. Each plays a copy of the env; one seed gives the same numbers."""

import copy
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, NamedTuple, cast

import gymnasium as gym
import numpy as np

from ldp_envs import jit
from ldp_envs.core.errors import IllegalActionError
from ldp_envs.core.protocols import Agent
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.jit.marks import is_ours
from ldp_envs.runs import loops
from ldp_envs.runs.agents import Factory
from ldp_envs.wrappers.queries import innermost

if TYPE_CHECKING:
    from ldp_envs.jit.program import Program

_SLICE_SECONDS = 0.1  # between returns to Python, where Ctrl-C is heard
_REHEARSAL = 50  # steps
_REPLAY_SECONDS = 20.0
_LIBRARIES = ("ldp_envs", "gymnasium", "numpy", "builtins", "collections", "functools")


class Played(NamedTuple):
    """A row for each seed: its regret at each checkpoint, and its pulls of each arm."""

    regret: np.ndarray
    pulls: np.ndarray

    @classmethod
    def blank(cls, env: gym.Env, seeds: Sequence[int], steps: np.ndarray) -> "Played":
        pulls = np.zeros((len(seeds), innermost(env).n_arms), np.int64)
        return cls(np.zeros((len(seeds), len(steps))), pulls)


def play_python(env: gym.Env, factory: Factory, seeds: Sequence[int], steps: np.ndarray) -> Played:
    """Through `reset` and `step`: works for any agent and any wrapper."""
    played = Played.blank(env, seeds, steps)
    for row, pulls, seed, own in zip(
        played.regret, played.pulls, seeds, _copies(env), strict=False
    ):
        for column, reached in enumerate(_episode(own, factory, seed, steps)):
            row[column] = reached
        pulls[:] = innermost(own).pulls
    return played


def play_compiled(
    env: gym.Env,
    factory: Factory,
    seeds: Sequence[int],
    steps: np.ndarray,
    stop: threading.Event | None = None,
) -> Played:
    """In one compiled loop, which `check_compilable` has accepted.

    `stop` is given when other threads play too.
    """
    played, horizon = Played.blank(env, seeds, steps), int(steps[-1])
    table, stride = None, 16
    for row, pulls, seed, own in zip(
        played.regret, played.pulls, seeds, _copies(env), strict=False
    ):
        assert isinstance(own, PrivateEnv)
        agent = factory(own, seed=seed)
        if table is None or not (play := table.seat(own, agent)):
            table = _Table(own, agent, steps, shared_cores=stop is not None)
            play = table.seat(own, agent)
        assert play is not None
        table.loop.env.reseed(seed)
        step = 0
        while step < horizon:
            if stop and stop.is_set():
                raise CancelledError
            last, start = min(step + stride, horizon), time.perf_counter()
            try:
                play(step, last, row, pulls)
            except Exception as error:
                _replay(env, factory, seed, last)
                error.add_note(f'Raised at seed {seed}; engine="python" shows the line.')
                raise
            seconds = max(time.perf_counter() - start, 1e-9)
            stride = max(1, min(8 * stride, int((last - step) * _SLICE_SECONDS / seconds)))
            step = last
    return played


def check_compilable(env: gym.Env, agent: Agent) -> None:
    """Raise `NotCompilableError` if the pair cannot run compiled. Users' code is compiled now."""
    # A subclass of one of our envs may have changed `step`, and a wrapper certainly has.
    if not isinstance(env, PrivateEnv) or not is_ours(type(env)):
        raise jit.NotCompilableError(f"{type(env).__name__} is not compiled", expected=True)
    loop, survey = _plan(env, agent, np.array([env.horizon]))
    try:
        if not survey.all_ours:
            _compile(loop, survey)
    except (IllegalActionError, TypeError) as error:
        if not isinstance(error, jit.NotCompilableError):  # `step` words these better
            _replay(env, lambda env, seed: agent, 0, min(_REHEARSAL, env.horizon))
        raise


class _Table:
    """An env that is laid out once, for the agents of many seeds."""

    def __init__(
        self, env: PrivateEnv, agent: Agent, steps: np.ndarray, shared_cores: bool
    ) -> None:
        self.env, self.kind = env, type(agent)
        self.loop, survey = _plan(env, agent, steps)
        self.program = _compile(self.loop, survey)
        self.apart = shared_cores and survey.all_ours
        self.memory = self.program.memory(apart=self.apart)
        self.program.bind(self.memory, self.loop)

    def seat(self, env: gym.Env, agent: Agent) -> Callable[..., object] | None:
        """`loops.play` for this agent, or None if it is not what the table was compiled for."""
        if env is not self.env or type(agent) is not self.kind:
            return None
        self.agents_memory = self.program.memory(self.memory, self.apart)
        try:
            return self.program.bind(self.agents_memory, self.loop, agent)
        except jit.NotCompilableError:
            return None


def _plan(env: PrivateEnv, agent: Agent, steps: np.ndarray) -> tuple[loops.Loop, jit.Survey]:
    jit.require_mark(agent)
    places = ("act", 0), ("update", 0), ("update", 3)
    observes = any(jit.reads_argument(agent, *place) for place in places)
    # The history summary draws no random numbers, so an agent that ignores it can skip it.
    if not observes:
        loop: loops.Loop = loops.BlindLoop(env._inner_layer, innermost(env), steps)
    else:
        kind = loops.Loop if is_ours(type(agent)) else loops.CopyingLoop
        loop = kind(env._pipeline, innermost(env), steps)
    return loop, jit.Survey(loops.play, (loop, agent))


def _compile(loop: loops.Loop, survey: jit.Survey, fix_sizes: bool = False) -> "Program":
    from ldp_envs.jit.program import Program

    regret, steps = np.zeros(len(loop.steps)), range(min(_REHEARSAL, loop.steps[-1]))
    calls = [(step, step + 1, regret, loop.truth.pulls.copy()) for step in steps]
    return Program(survey, calls, lambda loop, agent: loop.env.reseed(0), fix_sizes)


def _episode(env: gym.Env, factory: Factory, seed: int, steps: np.ndarray) -> Iterator[float]:
    """The regret at each checkpoint."""
    agent, truth, horizon = factory(env, seed=seed), innermost(env), int(steps[-1])
    obs, _ = env.reset(seed=seed)
    step = 0
    for checkpoint in steps.tolist():
        while step < checkpoint:
            action = agent.act(obs)
            next_obs, reward, terminated, truncated, _ = env.step(action)
            agent.update(obs, action, cast(float, reward), next_obs)
            obs, step = next_obs, step + 1
            if (terminated or truncated) and step < horizon:
                raise ValueError(f"the episode ended after {step:,} of its {horizon:,} steps")
        yield truth.regret


def _replay(env: gym.Env, factory: Factory, seed: int, last: int) -> None:
    """Meet a compiled run's error again interpreted, where it has a line, if that is quick."""
    start, steps = time.perf_counter(), np.append(np.arange(1000, last, 1000), last)
    for column, _ in enumerate(_episode(copy.deepcopy(env), factory, seed, steps), 1):
        if (time.perf_counter() - start) * len(steps) / column > _REPLAY_SECONDS:
            return


def _copies(env: gym.Env) -> Iterator[gym.Env]:
    """An env for each seed. Ours forget all at a reset, but a user's part may not."""
    copied: dict[int, object] = {}
    own = copy.deepcopy(env, copied)
    packages = {type(item).__module__.partition(".")[0] for item in copied.values()}
    while True:
        yield own
        if not packages.issubset(_LIBRARIES):
            own = copy.deepcopy(env)
