"""The tasks. They are frozen: any change to one, or to its dynamics, needs a new `VERSION`.

Every seed draws a new instance, so no arm is worth memorising. All the tasks together are under
two million steps, which a plain Python agent plays in about a minute.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import gymnasium as gym

from ldp_envs.core.registry import Registry

VERSION = 1


@dataclass(frozen=True)
class Task:
    """One environment, played once under each of the seeds 0 to `seeds` − 1."""

    name: str
    summary: str
    env_id: str
    arguments: Mapping[str, Any]
    seeds: int

    def make(self) -> gym.Env:
        return gym.make(self.env_id, **self.arguments)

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


def choose_tasks(names: Iterable[str] | str | None) -> tuple[Task, ...]:
    """The named tasks in the suite's order, or all for None. A string is split at commas."""
    if names is None:
        return TASKS
    known = Registry[Task]("task")
    for task in TASKS:
        known.add(task.name, task)
    given = names.split(",") if isinstance(names, str) else names
    chosen = {known.spelling(name) for name in given}
    if not chosen:
        raise ValueError(f"name at least one task; choose from {', '.join(known)}")
    return tuple(task for task in TASKS if task.name in chosen)
