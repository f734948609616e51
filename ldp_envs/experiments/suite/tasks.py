"""The tasks. They are frozen: any change to one, or to its dynamics, needs a new version.

Every seed draws a new instance, so no arm is worth memorising. Version 1 is short and varied.
Version 2 is long, since greedy play loses to exploration only over many steps. Version 3, the
homework's, is one problem at three levels of privacy, which no single exploration bonus suits.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import gymnasium as gym

from ldp_envs.checks import check_count
from ldp_envs.core.registry import Registry

VERSION = 2  # where no version and no task is named


@dataclass(frozen=True)
class Task:
    """One env of the suite, played once under each of the seeds 0 to `seeds` − 1.

    Attributes:
        name: What `--tasks` and a scorecard call it.
        summary: A few words on the problem.
        env_id: The id to give `gym.make`.
        arguments: The keywords to give with it.
        seeds: How many instances are played.
        version: The version of the suite that has this task.
    """

    name: str
    summary: str
    env_id: str
    arguments: Mapping[str, Any]
    seeds: int
    version: int = 1

    def make(self) -> gym.Env:
        """The task's env, to practise on."""
        return gym.make(self.env_id, **self.arguments)

    def with_arguments(self, **changed: object) -> "Task":
        return replace(self, arguments={**self.arguments, **changed})

    @property
    def privacy(self) -> str:
        """Such as "local, ε = 1"."""
        epsilon, trust = self.arguments["epsilon"], self.arguments.get("trust", "local")
        return "none" if epsilon == math.inf else f"{trust}, ε = {epsilon:g}"


def _task(
    name: str, summary: str, env: str, epsilon: float, horizon: int, seeds: int, **own: object
) -> Task:
    arguments = MappingProxyType({"epsilon": epsilon, "horizon": horizon, **own})
    return Task(name, summary, f"Private{env}-v0", arguments, seeds)


_LAPLACE = {"n_arms": 5, "rewards": "beta", "mechanism": "laplace"}
_LINEAR = {"n_arms": 5, "dim": 5, "instance_seed": None}

TASKS = (
    _task("open", "10 arms", "Bandit", math.inf, 1000, 60, n_arms=10),
    _task("local", "10 arms", "Bandit", 1, 2000, 60, n_arms=10),
    _task("laplace", "5 arms, unbounded noise", "Bandit", 0.5, 2500, 80, **_LAPLACE),
    _task("close", "5 arms, 0.1 apart", "Bandit", 2, 3000, 60, n_arms=5, gap=0.1),
    _task("many", "50 arms", "Bandit", 2, 2000, 30, n_arms=50),
    _task("drift", "5 drifting arms", "Bandit", 2, 4000, 40, n_arms=5, drift=0.01),
    _task("switch", "5 switching arms", "Bandit", 2, 3000, 40, n_arms=5, switch_every=500),
    _task("central", "5 arms, batches", "Bandit", 0.5, 2500, 60, n_arms=5, trust="central"),
    _task(
        "shuffle", "5 arms, batches", "Bandit", 1, 2500, 60, n_arms=5, trust="shuffle", delta=1e-6
    ),
    _task("secure", "5 arms, batches", "Bandit", 1, 2000, 40, n_arms=5, trust="secure"),
    _task("linear", "linear, varied users", "LinearBandit", 1, 2000, 40, **_LINEAR),
    _task("alike", "linear, users alike", "LinearBandit", 2, 1500, 120, **_LINEAR, diversity=0.1),
    _task("cold-start", "3 of 20 topics", "ColdStart", 1, 200, 150, n_topics=20, n_shown=3),
)


def _rival(name: str, epsilon: float, horizon: int, seeds: int, **own: object) -> Task:
    summary = f"{own['n_arms']} arms, one close rival{', batches' * ('trust' in own)}"
    return replace(_task(name, summary, "Bandit", epsilon, horizon, seeds, **own), version=2)


def _crowd(name: str, epsilon: float, diversity: float) -> Task:
    own = {"n_arms": 10, "dim": 3, "instance_seed": None, "diversity": diversity}
    task = _task(name, "linear, users alike", "LinearBandit", epsilon, 30_000, 200, **own)
    return replace(task, version=2)


def _curator(epsilon: float) -> Task:
    """These differ in ε alone, so only an agent that heeds the noise can tell them apart."""
    own = {"n_arms": 10, "trust": "central"}
    task = _task(f"curator-{epsilon}", "10 arms, batches", "Bandit", epsilon, 100_000, 500, **own)
    return replace(task, version=3)


VERSIONS = {
    1: TASKS,
    2: (
        _rival("rival", math.inf, 200_000, 50, n_arms=40, rival=0.008),
        _rival("rival-local", 2, 200_000, 50, n_arms=40, rival=0.01),
        _rival("rival-strict", 1, 200_000, 50, n_arms=30, rival=0.015),
        _rival("rival-central", 2, 400_000, 30, n_arms=20, rival=0.005, trust="central"),
        _crowd("crowd", math.inf, 0.45),
        _crowd("crowd-local", 2, 0.3),
    ),
    3: (_curator(1), _curator(0.1), _curator(0.01)),
}

_EVERY_TASK = Registry[Task]("task")
for _each in (*VERSIONS[2], *VERSIONS[1], *VERSIONS[3]):
    _EVERY_TASK.add(_each.name, _each)


def choose_tasks(
    names: Iterable[str] | str | None = None, version: int | None = None
) -> tuple[Task, ...]:
    """The named tasks in the suite's order, or all for None. A string is split at commas.

    With no `version`, it is that of the named tasks, or 2 if none is named.

    >>> choose_tasks("crowd")[0].make().action_space
    Discrete(10)
    """
    if version is not None:
        version = check_count("version", version, len(VERSIONS))
    if names is None:
        return VERSIONS[version or VERSION]
    named = [*map(find_task, names.split(",") if isinstance(names, str) else names)]
    if not named:
        raise ValueError(f"name at least one task; choose from {', '.join(_EVERY_TASK)}")
    first = named[0]
    for task in named:
        if version not in (None, task.version):
            raise ValueError(
                f"the task {task.name!r} belongs to version {task.version}, not {version}"
            )
        if task.version != first.version:
            raise ValueError(
                f"the task {first.name!r} belongs to version {first.version} and {task.name!r} to "
                f"version {task.version}, whose scores do not compare; play them in two runs"
            )
    return tuple(task for task in VERSIONS[first.version] if task in named)


def find_task(name: str) -> Task:
    """Of any version."""
    return _EVERY_TASK.find(name)
