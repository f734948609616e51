"""The reference agents' results, stored so that scoring an agent runs that agent alone.

`benchmarks/suite_reference.py` writes the file, and a test replays a seed of every entry.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from ldp_envs.runs.result import confidence_margin
from ldp_envs.studies.suite.tasks import VERSION, Task

PATH = Path(__file__).with_name(f"reference-v{VERSION}.json")


@dataclass(frozen=True)
class Score:
    """1 − regret/uniform regret, and half the width of its 95% confidence interval."""

    value: float
    margin: float

    def __str__(self) -> str:
        return f"{self.value:z.2f} ± {self.margin:.2f}"


def score(regret: np.ndarray, uniform: np.ndarray) -> Score:
    """The score from each seed's final regret, and uniform play's on the same instances.

    It is a ratio of means, ρ. By the delta method its error is that of the mean of
    (regret − ρ·uniform)/mean(uniform).
    """
    ratio = regret.mean() / uniform.mean()
    margin = confidence_margin((regret - ratio * uniform) / uniform.mean())
    return Score(float(1 - ratio), float(margin))


class StoredAgent(TypedDict):
    score: float
    margin: float
    seed_0: float  # its regret, for a test to replay


class StoredTask(TypedDict):
    uniform: list[float]  # each seed's regret
    agents: dict[str, StoredAgent]


@functools.cache
def stored() -> dict[str, StoredTask]:
    return json.loads(PATH.read_text("utf-8"))


def uniform_regret(task: Task) -> np.ndarray:
    return np.array(stored()[task.name]["uniform"])


def reference_scores(task: Task) -> dict[str, Score]:
    """The score of each reference agent that plays the task, best first."""
    agents = stored()[task.name]["agents"]
    ranked = sorted(agents, key=lambda name: -agents[name]["score"])
    return {name: Score(agents[name]["score"], agents[name]["margin"]) for name in ranked}
