"""Pairs a sweep's envs with its agents, and works out each pair's record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import gymnasium as gym

from ldp_envs.core.errors import CannotPlayError
from ldp_envs.envs.registration import EntryPoint
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.runs.agents import Factory
from ldp_envs.runs.checkpoints import Checkpoints, checkpoint_steps
from ldp_envs.runs.choices import AgentChoice, EnvChoice, epsilon_of
from ldp_envs.runs.evaluation import inspect_pairing
from ldp_envs.runs.provenance import describe, digest, versions
from ldp_envs.runs.records import Configuration, Record
from ldp_envs.runs.settings import Sweep, agent_choices
from ldp_envs.wrappers.queries import feedback, problem_of

DEFAULT_AGENTS = {
    "reward": ("greedy", "epsilon-greedy", "ucb", "thompson"),
    "context": ("uniform", "thompson", "linucb", "lints"),
    "batch": ("dp-klucb", "dp-imed", "lazy-dp-ts", "successive-elimination"),
    "slate": ("uniform", "epsilon-greedy", "ucb", "thompson"),
    "report": ("uniform", "ucb", "thompson", "follow-the-leader"),
}


@dataclass(frozen=True)
class Cell:
    """One agent on one env, ready to play."""

    env: gym.Env
    factory: Factory
    record: Record


def build_cells(sweep: Sweep) -> tuple[list[Cell], list[str]]:
    """The cells, and notes for the reader. Every setting is checked before anything runs.

    A pairing that an agent declines is left out with a note, unless the agent can play nothing.
    """
    cells: dict[tuple[object, ...], Cell] = {}
    notes: list[str] = []
    refusals: dict[str, CannotPlayError] = {}
    for choice in sweep.envs:
        env = choice.make()
        checkpoint_steps(feedback(env).horizon or 0, sweep.checkpoints)  # they must fit
        notes += getattr(env.unwrapped, "notes", ())
        for agent in sweep.agents or _default_agents(env):
            try:
                cell = _pair(choice, env, agent, sweep.checkpoints)
            except CannotPlayError as error:
                refusals.setdefault(agent.name, error)
                trust = f" with trust={choice.trust_name}" if choice.trust else ""
                notes.append(f"Skipped {agent.name} on {choice.title}{trust}: {error}.")
                continue
            first = cells.setdefault(tuple(cell.record.place.values()), cell)
            if first.record.key != cell.record.key:
                raise ValueError(
                    f"two agents, envs or trust models share the names {agent.name!r}, "
                    f"{choice.title!r} and {cell.record.trust!r}"
                )
    playing = {cell.record.agent for cell in cells.values()}
    for name, refusal in refusals.items():
        if name not in playing:
            raise refusal
    return list(cells.values()), list(dict.fromkeys(notes))


def _default_agents(env: gym.Env) -> Iterator[AgentChoice]:
    for name in DEFAULT_AGENTS[feedback(env).form]:
        yield from agent_choices(name)


def _pair(choice: EnvChoice, env: gym.Env, agent: AgentChoice, checkpoints: Checkpoints) -> Cell:
    epsilon = epsilon_of(env) if choice.epsilon is None else choice.epsilon
    if agent.adds_own_noise:
        agent, choice = agent.with_privacy(epsilon, choice.delta), choice.without_trust()
        env = choice.make()
    factory = agent.bound()
    engine, stated = inspect_pairing(env, factory)
    configuration = replace(_configuration(choice, env, agent), checkpoints=checkpoints)
    record = Record(
        key=configuration.key(),
        env=choice.title,
        agent=agent.name,
        epsilon=epsilon,
        trust=choice.trust_name or stated.trust,
        horizon=feedback(env).horizon or 0,
        engine=engine,
        guarantee=str(stated),
        guarantee_epsilon=stated.epsilon,
        guarantee_delta=stated.delta,
        configuration=configuration,
        varied=choice.varied,
    )
    return Cell(env, factory, record)


def _configuration(choice: EnvChoice, env: gym.Env, agent: AgentChoice) -> Configuration:
    problem, arguments = problem_of(env), choice.keywords()
    if isinstance(problem, LabelledRows):  # the contents count, not the path
        arguments["data"] = digest(problem.features.tobytes(), problem.labels.tobytes())
    spec = gym.spec(choice.id)
    if isinstance(spec.entry_point, EntryPoint):  # with what `register` was given
        arguments = spec.kwargs | arguments
    return Configuration(
        env=choice.id,
        problem=describe(getattr(spec.entry_point, "problem", type(problem))),
        arguments={name: describe(value) for name, value in arguments.items()},
        agent=describe(agent.factory),
        parameters=describe(agent.parameters),
        versions=versions(),
    )
