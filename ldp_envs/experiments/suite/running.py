"""Playing the tasks. Whatever an agent does on one, the others still run."""

import contextlib
import functools
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ldp_envs.checks import MAX_SEEDS, check_count, check_number
from ldp_envs.core.registry import squeeze
from ldp_envs.experiments.suite.agent_runner import AgentRunner, Conditions
from ldp_envs.experiments.suite.playing import Attempt
from ldp_envs.experiments.suite.ranking import Ranking
from ldp_envs.experiments.suite.reference import Yardstick, find_yardstick
from ldp_envs.experiments.suite.scorecard import Scorecard, TaskScore
from ldp_envs.experiments.suite.scores import Regrets, score
from ldp_envs.experiments.suite.tasks import Task, choose_tasks
from ldp_envs.play import Factory, agent_name, installed_agents
from ldp_envs.pools import check_workers
from ldp_envs.store import Store
from ldp_envs.usercode import is_our_class, is_our_module

Progress = Callable[[float, float], None]

_LONGEST = 1e6  # seconds


def run_suite(
    agent: str | Factory,
    tasks: Iterable[str] | str | None = None,
    *,
    version: int | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    observation: str | None = None,
    timeout: float | None = None,
    store: str | Path | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Scorecard:
    """Score an agent on every task of a version of the suite, or on the named ones.

    Args:
        agent: A name, a class, a factory or a model's file, as in `evaluate`.
        tasks: Their names, as a list or as one text with commas.
        version: 1 for short and varied tasks, 2 for long ones that need exploration, or 3 for the
            homework's. By default it is that of the named tasks, or 2 if none is named.
        seeds: How many instances of each task to play, in place of the task's own number.
        seed: A secret whole number that draws fresh instances.
        observation: For the tasks on `PrivateBandit-v0`. It changes no instance and no reward.
        timeout: Seconds for each task, after which it fails. The agent runs in its own process.
        store: A folder that keeps finished tasks, so that another call with it resumes.
        workers: Cores to use. By default all for a compiled agent, else one.
        progress: A function that is called with `(done, total)` after each task.
    """
    run = Run(tasks, version, seeds, seed, observation, timeout, store, workers)
    return run.score(agent, progress, strict=True)


def rank_agents(
    agents: Iterable[str | Factory] | Mapping[str, str | Factory] | str,
    tasks: Iterable[str] | str | None = None,
    *,
    version: int | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    observation: str | None = None,
    timeout: float | None = None,
    store: str | Path | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """Score several agents on the same instances. The other arguments are those of `run_suite`.

    `agents` is a list, a text with commas, or a dict from names to agents. Each appears under the
    name that it was given. One that cannot be loaded fails every task, and the rest go on.

    If any agent is a user's, it could have the public instances built in. So without a `seed` a
    secret one is drawn, and kept in the `store` if there is one.
    """
    named = _named(agents)
    if seed is None and not all(map(_is_ours, named.values())):
        seed = secrets.randbits(128) if store is None else Store(store).secret_seed()
    run = Run(tasks, version, seeds, seed, observation, timeout, store, workers)
    cards: list[Scorecard] = []

    def report(done: float, total: float) -> None:
        if progress:
            progress(len(cards) * total + done, len(named) * total)

    for name, agent in named.items():
        cards.append(replace(run.score(agent, report, strict=False), agent=name))
    return Ranking(cards)


class Run:
    """Checked options, and the yardsticks that all the agents share."""

    def __init__(
        self,
        tasks: Iterable[str] | str | None,
        version: int | None,
        seeds: int | None = None,
        seed: int | None = None,
        observation: str | None = None,
        timeout: float | None = None,
        store: str | Path | None = None,
        workers: int | None = None,
    ) -> None:
        self.tasks = [_adjusted(task, seeds, observation) for task in choose_tasks(tasks, version)]
        self.conditions = Conditions(
            secret=None if seed is None else check_count("seed", seed, least=0),
            timeout=None if timeout is None else check_number("timeout", timeout, 0.001, _LONGEST),
            workers=check_workers(workers),
            store=None if store is None else Store(store),
        )
        self._yardstick = functools.cache(self._measure_yardstick)

    def score(self, agent: str | Factory, progress: Progress | None, strict: bool) -> Scorecard:
        rows = []
        with contextlib.closing(AgentRunner(agent, self.conditions, strict)) as runner:
            for task in self.tasks:
                rows.append(self.row(task, runner.play(task)))
                if progress:
                    progress(len(rows), len(self.tasks))
        return self.card(runner.name, rows)

    def row(self, task: Task, result: Attempt) -> TaskScore:
        yardstick, regrets = self._yardstick(self.tasks.index(task)), result.regrets
        earned = score(regrets, yardstick.uniform, task.version) if regrets else None
        mean = float(np.mean(regrets)) if regrets else None
        return TaskScore(
            task, result.status, earned, mean, result.reason, regrets, result.engine, yardstick
        )

    def card(self, name: str, rows: Iterable[TaskScore]) -> Scorecard:
        secret = self.conditions.secret is not None
        return Scorecard(name, tuple(rows), self.tasks[0].version, secret)

    def _measure_yardstick(self, index: int) -> Yardstick:
        task, untimed = self.tasks[index], replace(self.conditions, timeout=None)

        def replay(factory: Factory) -> Regrets:
            result = AgentRunner(factory, untimed, strict=True).play(task)
            if not result.regrets:
                raise RuntimeError(
                    f"{agent_name(factory)} cannot play {task.name}: {result.reason}"
                )
            return result.regrets

        return find_yardstick(task, self.conditions.secret is not None, replay)


def _is_ours(agent: str | Factory) -> bool:
    """Told without running a user's file."""
    if isinstance(agent, str):
        ours = (name for name, entry in installed_agents().items() if is_our_module(entry.module))
        return squeeze(agent) in map(squeeze, ours)
    return is_our_class(agent)


def _adjusted(task: Task, seeds: int | None, observation: str | None) -> Task:
    if seeds is not None:
        task = replace(task, seeds=check_count("seeds", seeds, MAX_SEEDS))
    if observation is not None and task.env_id == "PrivateBandit-v0":
        task = task.with_arguments(observation=observation)
        task.make()  # a bad name is no fault of the agent's
    return task


def _named(
    agents: Iterable[str | Factory] | Mapping[str, str | Factory] | str,
) -> dict[str, str | Factory]:
    if isinstance(agents, Mapping):
        pairs = [(str(name), agent) for name, agent in agents.items()]
    else:
        given = agents.split(",") if isinstance(agents, str) else agents
        tidy = [agent.strip() if isinstance(agent, str) else agent for agent in given]
        pairs = [(a if isinstance(a, str) else agent_name(a), a) for a in tidy if a != ""]
    if not pairs:
        raise ValueError("name at least one agent")
    ((name, count),) = Counter(name for name, _ in pairs).most_common(1)
    if count > 1:
        raise ValueError(f"two agents are called {name!r}; give each once, or name them in a dict")
    return dict(pairs)
