"""What an agent is measured against, stored so that scoring an agent runs that agent alone.

`benchmarks/suite_reference.py` writes the files, and tests replay what scorecards quote.
"""

import functools
import json
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np

from ldp_envs.experiments.suite.greedy import TUNED
from ldp_envs.experiments.suite.playing import final_regrets
from ldp_envs.experiments.suite.scores import Regrets, Score, score
from ldp_envs.experiments.suite.tasks import Task
from ldp_envs.play import Factory, find_agent

_PROBE_STEPS = 1000


class StoredAgent(TypedDict):
    score: float
    margin: float
    seed_0: float  # its regret, for a test to replay
    regrets: NotRequired[list[float]]  # each seed's, from version 2


class StoredTask(TypedDict):
    uniform: list[float]  # each seed's regret
    agents: dict[str, StoredAgent]
    greedy: NotRequired[dict[str, StoredAgent]]  # in version 2
    probe: NotRequired[float]  # from version 2


@dataclass(frozen=True)
class Yardstick:
    """Uniform play's regret, the best reference agent and the best greedy rule, on some instances.

    Which agent and which rule are best is settled on the fixed seeds.
    """

    uniform: tuple[float, ...]
    best: tuple[str, Score]
    greedy: tuple[str, Score] | None


def path_of(version: int) -> Path:
    return Path(__file__).with_name(f"reference-v{version}.json")


@functools.cache
def stored(version: int) -> dict[str, StoredTask]:
    return json.loads(path_of(version).read_text("utf-8"))


def uniform_regret(task: Task) -> np.ndarray:
    return np.array(stored(task.version)[task.name]["uniform"])


def reference_scores(task: Task) -> dict[str, Score]:
    """The score of each reference agent that plays the task, best first."""
    return _ranked(stored(task.version)[task.name]["agents"])


def greedy_scores(task: Task) -> dict[str, Score]:
    """The score of each tuned greedy rule, best first. Only version 2 has any."""
    return _ranked(stored(task.version)[task.name].get("greedy", {}))


def reference_agent(task: Task, name: str) -> Factory:
    """The factory behind a stored name."""
    if name == "linucb(alpha=2)":
        return functools.partial(find_agent("linucb"), alpha=2.0)
    return TUNED.get(task.name, {}).get(name) or find_agent(name)


def stored_yardstick(task: Task) -> Yardstick:
    """On all the fixed seeds."""
    best, greedy = (next(iter(f(task).items()), None) for f in (reference_scores, greedy_scores))
    assert best is not None
    return Yardstick(tuple(uniform_regret(task).tolist()), best, greedy)


def find_yardstick(task: Task, secret: bool, replay: Callable[[Factory], Regrets]) -> Yardstick:
    """On the task's first `task.seeds` instances: stored where that holds, else from `replay`."""
    entry, usual = stored(task.version)[task.name], stored_yardstick(task)
    holds = not secret and task.seeds <= len(usual.uniform) and _streams_are_as_stored(task)
    if holds and task.seeds == len(usual.uniform):
        return usual
    uniform = usual.uniform[: task.seeds] if holds else tuple(replay(find_agent("uniform")))

    def scored(name: str) -> tuple[str, Score]:
        kept = (entry["agents"] | entry.get("greedy", {}))[name].get("regrets")
        regrets = kept[: task.seeds] if holds and kept else replay(reference_agent(task, name))
        return name, score(regrets, uniform, task.version)

    return Yardstick(uniform, scored(usual.best[0]), usual.greedy and scored(usual.greedy[0]))


def probe(task: Task) -> float:
    """Uniform play's regret on seed 0, which tells whether seeds still draw the same instances."""
    short = task if task.version == 1 else task.with_arguments(horizon=_PROBE_STEPS)
    return float(final_regrets("uniform", replace(short, seeds=1), engine="python")[0])


def _streams_are_as_stored(task: Task) -> bool:
    entry = stored(task.version)[task.name]
    if math.isclose(probe(task), entry.get("probe", entry["uniform"][0]), abs_tol=1e-4):
        return True
    warnings.warn(
        f"with NumPy {np.__version__}, the suite's seeds draw other numbers than when its "
        "references were stored. So they and uniform play are measured again, and these "
        "scores match published ones only within their intervals.",
        stacklevel=2,
    )
    return False


def _ranked(entries: dict[str, StoredAgent]) -> dict[str, Score]:
    names = sorted(entries, key=lambda name: -entries[name]["score"])
    return {name: Score(entries[name]["score"], entries[name]["margin"]) for name in names}
