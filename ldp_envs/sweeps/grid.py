"""Pairs a sweep's envs with its agents, and works out each pair's record."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import gymnasium as gym

from ldp_envs.core.errors import CannotPlayError
from ldp_envs.layers.queries import feedback, problem_of
from ldp_envs.layers.stack import layers
from ldp_envs.play import (
    Pairing,
    checkpoint_steps,
    count_episodes,
    count_steps,
    pair,
    with_parameters,
)
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.problems.logged import LoggedRows
from ldp_envs.store import Arms, Configuration, Json, Record, describe, digest, versions
from ldp_envs.sweeps.choices import AgentChoice, EnvChoice, entry_point_of, epsilon_of
from ldp_envs.sweeps.own_noise import adds_own_noise, epsilon_played, with_privacy
from ldp_envs.sweeps.settings import Sweep, agent_choices
from ldp_envs.usercode import describe_failure, is_our_class, is_ours, wants_traceback

DEFAULT_AGENTS = {
    "reward": ("greedy", "epsilon-greedy", "ucb", "thompson"),
    "context": ("uniform", "thompson", "linucb", "lints"),
    "batch": ("dp-klucb", "dp-imed", "lazy-dp-ts", "successive-elimination"),
    "slate": ("uniform", "epsilon-greedy", "ucb", "thompson"),
    "report": ("uniform", "ucb", "thompson", "follow-the-leader"),
    "path": ("uniform", "posterior-sampling"),
}


@dataclass(frozen=True)
class Cell:
    """One agent on one env, ready to play."""

    pairing: Pairing
    record: Record


class Failure(NamedTuple):
    """A cell in which a user's code failed."""

    agent: str
    env: str
    epsilon: float
    reason: str


def build_cells(sweep: Sweep) -> tuple[list[Cell], list[str], list[Failure]]:
    """The cells, notes for the reader, and the pairings in which a user's agent failed.

    Every setting is checked before anything runs. A pairing that an agent declines is left out
    with a note, unless the agent can play nothing. A tuned agent has a cell for each candidate.
    """
    cells: list[tuple[Cell, str | None]] = []  # each with its name on the axis of trust
    notes, failures, refusals = list[str](), list[Failure](), dict[str, CannotPlayError]()
    own_rows: set[tuple[object, ...]] = set()
    # Before any agent is built, which may change its class's attributes.
    codes = {id(agent.factory): describe(agent.factory) for agent in sweep.agents}
    for choice in sweep.envs:
        usual = _Setting(choice, sweep)
        env = usual.env
        checkpoint_steps(count_steps(env, sweep.episodes), sweep.checkpoints)  # they must fit
        notes += getattr(env.unwrapped, "notes", ())
        epsilon = epsilon_of(env) if choice.epsilon is None else choice.epsilon
        for number, agent in enumerate(sweep.agents or _default_agents(env)):
            if id(agent.factory) not in codes:  # one of the defaults
                codes[id(agent.factory)] = describe(agent.factory)
            code = codes[id(agent.factory)]
            try:
                if adds_own_noise(agent, usual.env_then_raw(), epsilon):
                    cell = _cell_with_own_noise(usual.raw, agent, code, epsilon, choice.delta)
                    if (row := (number, *cell.record.place.values())) not in own_rows:
                        own_rows.add(row)  # one row, if the sweep's ε or trust does not reach it
                        cells.append((cell, None))
                else:
                    cells.append((_cell(usual, agent, code, epsilon), choice.trust_name))
            except CannotPlayError as error:
                refusals.setdefault(agent.name, error)
                trust = f" with trust={choice.trust_name}" if choice.trust else ""
                notes.append(f"Skipped {agent.name} on {choice.title}{trust}: {error}.")
            except (Exception, SystemExit) as error:  # a user's code can raise anything
                if wants_traceback() or is_our_class(agent.factory):  # then a setting is wrong
                    raise
                reason = describe_failure(error, agent.factory)
                failures.append(Failure(agent.name, choice.title, epsilon, reason))
    tried = {cell.record.agent for cell, _ in cells} | {failure.agent for failure in failures}
    for name, refusal in refusals.items():
        if name not in tried:
            raise refusal
    return _named_apart(cells), list(dict.fromkeys(notes)), failures


def arms_of(cells: Sequence[Cell]) -> tuple[Arms, ...]:
    """Those of each table or log among the envs. Where `vary` changes them, once for each value."""
    found: list[tuple[Arms, Record]] = []
    for cell in cells:
        data, env = problem_of(cell.pairing.env), cell.record.env
        if isinstance(data, LoggedRows | LabelledRows):
            log = data if isinstance(data, LoggedRows) else None
            each_arm = data.arm_names, data.arm_rows, data.arm_means
            bounds, minimize = (log.bounds, log.minimize) if log else (data.reward_range, False)
            arms = Arms(env, env, *each_arm, bounds, data.data_use.unit, minimize)
            if all(arms != other for other, _ in found):
                found.append((arms, cell.record))
    several = {env for env, count in Counter(arms.env for arms, _ in found).items() if count > 1}
    return tuple(
        replace(arms, title=with_parameters(arms.env, record.varied if arms.env in several else {}))
        for arms, record in found
    )


def _named_apart(cells: Sequence[tuple[Cell, str | None]]) -> list[Cell]:
    """A row's trust is its guarantee's. Where two points of the axis share it, each adds its name.

    Cells that are the same in every way become one.
    """

    def row(record: Record) -> tuple[object, ...]:
        return *record.place.values(), str(record.tuned)

    keys: dict[tuple[object, ...], set[str]] = {}
    for cell, _ in cells:
        keys.setdefault(row(cell.record), set()).add(cell.record.key)
    alike = {(c.record.trust, name) for c, name in cells if len(keys[row(c.record)]) > 1}
    distinct: dict[tuple[object, ...], Cell] = {}
    for cell, name in cells:
        record = cell.record
        if (record.trust, name) in alike and name not in (None, record.trust):
            record = replace(record, trust=f"{record.trust} ({name})")
        first = distinct.setdefault(row(record), replace(cell, record=record))
        if first.record.key != record.key:
            raise ValueError(
                f"two agents, envs or trust models share the names {record.agent!r}, "
                f"{record.env!r} and {record.trust!r}"
            )
    return list(distinct.values())


def _default_agents(env: gym.Env) -> Iterator[AgentChoice]:
    for name in DEFAULT_AGENTS[feedback(env).form]:
        yield from agent_choices(name)


class _Setting:
    """An env, with its half of a configuration."""

    def __init__(self, choice: EnvChoice, sweep: Sweep) -> None:
        self.choice, self.sweep, self.env = choice, sweep, choice.make()
        arguments = choice.spec.kwargs | choice.keywords()
        built = problem_of(self.env)  # with any data that it read. Each run seeds its generator.
        problem = describe(built, ignoring=built.rng)
        if "data" in arguments:  # the contents count, not the path
            arguments["data"] = digest(str(problem).encode())
        if "table" in arguments:  # it may have millions of entries
            arguments["table"] = digest(str(describe(arguments["table"])).encode())
        wrappers = [
            x for x in layers(self.env) if isinstance(x, gym.Wrapper) and not is_ours(type(x))
        ]
        self.configuration = Configuration(
            env=choice.spec.id,
            arguments={name: describe(value) for name, value in arguments.items()},
            agent=None,
            parameters=None,
            versions=versions(),
            problem=problem,
            checkpoints=sweep.checkpoints,
            episodes=count_episodes(self.env, sweep.episodes),
            measures={name: describe(function) for name, function in sweep.measures.items()},
            entry_point=describe(entry_point_of(choice.spec)),
            wrappers=[describe(wrapper, ignoring=wrapper.env) for wrapper in wrappers],
        )

    @functools.cached_property
    def raw(self) -> "_Setting":
        """With a raw reward at every step."""
        return _Setting(self.choice.without_trust(), self.sweep)

    def env_then_raw(self) -> Iterator[gym.Env]:
        yield self.env
        yield self.raw.env


def _cell_with_own_noise(
    raw: _Setting, agent: AgentChoice, code: Json, epsilon: float, delta: float | None
) -> Cell:
    agent = with_privacy(agent, epsilon, delta)
    cell = _cell(raw, agent, code, epsilon)
    played = epsilon_played(agent, raw.env, epsilon)
    return replace(cell, record=replace(cell.record, epsilon=played))


def _cell(setting: _Setting, agent: AgentChoice, code: Json, epsilon: float) -> Cell:
    choice, env = setting.choice, setting.env
    pairing, parameters = pair(env, agent.bound()), describe(agent.parameters)
    configuration = replace(
        setting.configuration, agent=code, parameters=parameters, engine=pairing.engine
    )
    place = choice.title, agent.name, epsilon
    record = Record.of(configuration, *place, feedback(env), pairing.guarantee)
    tuned = {name: describe(value) for name, value in agent.tuned.items()}
    record = replace(record, varied=choice.varied, tuned=tuned, at_edge=agent.at_edge)
    if isinstance(log := problem_of(env), LoggedRows):
        earned = log.best_reward, log.logged_reward
        best, logged = (sum(log.bounds) - reward if log.minimize else reward for reward in earned)
        record = replace(record, best_reward=best, logged_reward=logged, minimize=log.minimize)
    return Cell(replace(pairing, measures=setting.sweep.measures), record)
