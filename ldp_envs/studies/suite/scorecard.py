"""Playing the tasks. Whatever an agent does on one, the others still run."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from ldp_envs.checks import check_count
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.runs.agents import Factory, agent_name, find_agent
from ldp_envs.runs.evaluation import evaluate
from ldp_envs.runs.failures import describe_failure, one_line
from ldp_envs.studies.suite.reference import Score, reference_scores, score, uniform_regret
from ldp_envs.studies.suite.tasks import VERSION, Task, choose_tasks


@dataclass(frozen=True)
class TaskScore:
    """How one task went.

    Attributes:
        status: "played", "skipped" (the agent declined) or "failed".
        score: 1 − regret/uniform regret, as `.value` and `.margin`; None unless played.
        regret: Mean regret at the horizon; None unless played.
        reason: Why the task was skipped or failed.
    """

    task: Task
    status: str
    score: Score | None = None
    regret: float | None = None
    reason: str = ""

    @property
    def best(self) -> tuple[str, Score]:
        """The name and score of the best reference agent."""
        return next(iter(reference_scores(self.task).items()))


@dataclass(frozen=True)
class Scorecard:
    """One agent's results. `card["local"]` is that task's row."""

    agent: str
    rows: tuple[TaskScore, ...]
    version: int = VERSION

    def __getitem__(self, name: str) -> TaskScore:
        return {row.task.name: row for row in self.rows}[name]

    def __repr__(self) -> str:
        return f"<Scorecard: {self.agent} on suite v{self.version}, {self.tally}>"

    @property
    def tally(self) -> str:
        """Such as "12 played, 1 skipped"."""
        counts = Counter(row.status for row in self.rows)
        return ", ".join(f"{counts[s]} {s}" for s in ("played", "skipped", "failed") if counts[s])

    def problems(self) -> list[tuple[str, str, str]]:
        """`(status, task names, reason)` for each distinct reason to skip or fail."""
        names: dict[tuple[str, str], list[str]] = {}
        for row in self.rows:
            if row.reason:
                names.setdefault((row.status, row.reason), []).append(row.task.name)
        return [(status, ", ".join(tasks), reason) for (status, reason), tasks in names.items()]


def run_suite(
    agent: str | Factory,
    tasks: Iterable[str] | str | None = None,
    *,
    workers: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Scorecard:
    """Score an agent on every task, or on the named ones.

    `agent` and `workers` are as in `evaluate`. `progress(done, total)` is called after each task.
    """
    factory, chosen = find_agent(agent), choose_tasks(tasks)
    if workers is not None:
        check_count("workers", workers, 1024)
    rows = []
    for task in chosen:
        rows.append(_score_task(task, factory, workers))
        if progress:
            progress(len(rows), len(chosen))
    return Scorecard(agent_name(factory), tuple(rows))


def _score_task(task: Task, factory: Factory, workers: int | None) -> TaskScore:
    env, uniform = task.make(), uniform_regret(task)
    try:
        if reason := why_declined(factory, task.make()):
            return TaskScore(task, "skipped", reason=reason)
        regret: np.ndarray = evaluate(env, factory, task.seeds, workers=workers).regret[:, -1]
    except (Exception, SystemExit) as error:  # the agent's code can raise anything
        if os.environ.get("LDP_ENVS_DEBUG"):
            raise
        return TaskScore(task, "failed", reason=describe_failure(error))
    return TaskScore(task, "played", score(regret, uniform), float(regret.mean()))


def why_declined(factory: Factory, env: gym.Env) -> str:
    """The reason that the agent's constructor gives for declining the env, or "" if it accepts."""
    try:
        factory(env, seed=0)
    except CannotPlayError as error:
        return one_line(error) or "the agent declined"
    except AttributeError as error:
        # Asking for the number of arms is how most agents say that they pick a single one.
        if error.name != "n" or error.obj is not env.action_space:
            raise
        return "the agent reads action_space.n, but here an action is a score for each topic"
    return ""
