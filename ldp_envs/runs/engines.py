"""Two ways to play episodes. Each plays a copy of the env; one seed gives the same numbers."""

import copy
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs import jit
from ldp_envs._vectors import copy_into
from ldp_envs.envs.base import PrivateEnv
from ldp_envs.jit import pick
from ldp_envs.jit.spacing import Moved, space_out, spaced
from ldp_envs.runs.agents import Factory
from ldp_envs.wrappers.queries import problem_of

_SLICE = 1_000_000  # steps between returns to Python, where Ctrl-C is heard


def play_python(
    env: gym.Env, factory: Factory, seeds: Sequence[int], steps: np.ndarray
) -> np.ndarray:
    """Through `reset` and `step`: works for any agent and any wrapper."""
    env = copy.deepcopy(env)
    regret, truth = np.zeros((len(seeds), len(steps))), problem_of(env).regret
    horizon = int(steps[-1])
    for row, seed in enumerate(seeds):
        agent = factory(env, seed=seed)
        obs, _ = env.reset(seed=seed)
        step = 0
        for column, checkpoint in enumerate(steps.tolist()):
            while step < checkpoint:
                action = agent.act(obs)
                next_obs, reward, terminated, truncated, _ = env.step(action)
                agent.update(obs, action, reward, next_obs)
                obs, step = next_obs, step + 1
                if (terminated or truncated) and step < horizon:
                    raise ValueError(f"the episode ended after {step:,} of its {horizon:,} steps")
            regret[row, column] = truth[0]
    return regret


def play_compiled(
    env: gym.Env,
    factory: Factory,
    seeds: Sequence[int],
    steps: np.ndarray,
    stop: threading.Event | None = None,
) -> np.ndarray:
    """In one fused loop. Raises `NotCompilableError` if some part was not written for it.

    `stop` is given when other threads play too.
    """
    env, regret, kind = copy.deepcopy(env), np.zeros((len(seeds), len(steps))), None
    stride, moved = max(1, _SLICE * len(steps) // int(steps[-1])), Moved()
    space_out(getattr(env, "_pipeline", None), moved)
    for row, seed in enumerate(seeds):
        agent = factory(env, seed=seed)
        if stop:
            space_out(agent, moved.copy())
        if type(agent) is not kind:
            kind = type(agent)
            check_compilable(env, agent)
            pipeline, loop = _bind(env, agent, steps)
        pipeline.reseed(seed)
        for first in range(0, len(steps), stride):
            if stop and stop.is_set():
                raise CancelledError
            loop(agent, first, min(first + stride, len(steps)), regret[row])
    return regret


def check_compilable(env: gym.Env, agent: Any) -> None:
    """Raise `NotCompilableError`, naming the first part that stands in the way."""
    jit.bind(_fused_loop, agent)
    # A subclass of one of our envs may have changed `step`, and a wrapper certainly has.
    if not isinstance(env, PrivateEnv) or not type(env).__module__.startswith("ldp_envs."):
        raise jit.NotCompilableError(f"{type(env).__name__} is not written for the compiled loop")
    jit.bind(_fused_loop, env._pipeline)


def _bind(env: Any, agent: Any, steps: np.ndarray) -> tuple[Any, Any]:
    # The history summary draws no random numbers, so an agent that ignores it can skip it.
    pipeline = env._pipeline if agent.reads_observation else env._inner_layer
    size = gym.spaces.flatdim(pipeline.observation_space)
    obs, next_obs = spaced(np.zeros((2, size), np.float32), {})
    packed = jit.Pack([pipeline])  # laid out once, and not again for every seed
    return pipeline, jit.bind(_fused_loop, packed, problem_of(env).regret, obs, next_obs, steps)


def _fused_loop(
    packed: Any,
    truth: np.ndarray,
    obs: np.ndarray,
    next_obs: np.ndarray,
    steps: np.ndarray,
    agent: Any,
    first: int,
    last: int,
    regret: np.ndarray,
) -> None:
    """Play from checkpoint `first` up to checkpoint `last`, recording the regret at each."""
    env = pick(packed, 0)
    if first == 0:
        env.start(next_obs)
    for column in range(first, last):
        for _ in range(steps[column - 1] if column else 0, steps[column]):
            copy_into(obs, next_obs)
            action = agent.act(obs)
            agent.update(obs, action, env.advance(action, next_obs), next_obs)
        regret[column] = truth[0]
