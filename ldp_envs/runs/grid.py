"""Turns a sweep's settings into its cells: one for each env, trust model, ε and agent."""

import functools
import inspect
import itertools
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator

from ldp_envs.checks import check_choice, check_epsilon
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.envs import ENV_IDS
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.runs.agents import Factory, agent_name, find_agent
from ldp_envs.runs.evaluation import inspect_pairing
from ldp_envs.runs.provenance import describe, digest, versions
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
    """One agent on one env. `record` is what the store keeps of it, with its `key`."""

    env: gym.Env
    factory: Factory
    record: dict[str, Any]


def build_cells(settings: Mapping[str, Any]) -> tuple[list[Cell], list[str]]:
    """The cells, and notes for the reader. Every setting is checked before anything runs.

    A pairing that an agent declines is left out with a note, unless the agent can play nothing.
    """
    named = _listed(settings.get("agents", []), "agents", allow_empty="agents" not in settings)
    cells: dict[str, Cell] = {}
    notes: list[str] = []
    refusals: dict[str, ValueError] = {}
    for title, env_id, arguments in _env_points(settings):
        env = gym.make(env_id, **arguments)
        notes += getattr(env.unwrapped, "notes", ())
        for spec in named or DEFAULT_AGENTS[feedback(env).form]:
            for name, factory, parameters in _agent_points(spec):
                try:
                    cell = _cell(title, env, env_id, arguments, name, factory, parameters)
                except CannotPlayError as error:
                    refusals.setdefault(name, error)
                    trust = f" with trust={arguments['trust']}" if "trust" in arguments else ""
                    notes.append(f"Skipped {name} on {title}{trust}: {error}.")
                    continue
                first = cells.setdefault(_place(cell.record), cell)
                if first.record["key"] != cell.record["key"]:
                    raise ValueError(f"two agents or envs share the names {name!r} and {title!r}")
    for name in refusals:
        if all(cell.record["agent"] != name for cell in cells.values()):
            raise refusals[name]
    return list(cells.values()), list(dict.fromkeys(notes))


def _place(record: Mapping[str, Any]) -> str:
    return json.dumps([record[column] for column in ("env", "agent", "epsilon", "trust")])


def _env_points(settings: Mapping[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each env's title, id and arguments, at each trust and ε. Its own settings come first."""
    specs = _listed(settings.get("envs", "PrivateBandit-v0"), "envs")
    shared = {k: settings[k] for k in ("epsilon", "trust", "delta", "horizon") if k in settings}
    titles: list[str] = []
    for spec in specs:
        own = dict(spec) if isinstance(spec, Mapping) else {"id": spec}
        env_id = str(own.get("id", "PrivateBandit-v0")).removeprefix("ldp_envs:")
        check_choice("env", env_id, ENV_IDS)
        accepted = inspect.signature(load_env_creator(str(gym.spec(env_id).entry_point))).parameters
        for key in own:
            check_choice(f"argument of {env_id}", key, ["id", "name", *accepted])
        own.pop("id", None)
        data = own.get("data")
        title = str(own.pop("name", Path(data).name if isinstance(data, str | Path) else env_id))
        titles.append(title)
        title += f" ({titles.count(title)})" if titles.count(title) > 1 else ""
        arguments = {**shared, **own}
        trusts = _listed(arguments.pop("trust", [None]), "trust")
        if "trust" not in accepted:
            if trusts != [None] and "local" not in trusts:
                raise ValueError(f"{env_id} has local trust only, got trust={trusts}")
            trusts = [None]
        epsilons = [_epsilon(e) for e in _listed(arguments.pop("epsilon", [None]), "epsilon")]
        for trust, epsilon in itertools.product(trusts, epsilons):
            axes = {k: v for k, v in (("trust", trust), ("epsilon", epsilon)) if v is not None}
            yield title, env_id, {**arguments, **axes}


def _agent_points(spec: Any) -> Iterator[tuple[str, Factory, dict[str, Any]]]:
    """Each agent's name, factory and parameters. A parameter given as a list is an axis."""
    grid = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    if "name" not in grid:
        raise ValueError(f'an agent needs a name, as in name = "ucb", got {spec!r}')
    agent = grid.pop("name")
    factory = find_agent(agent)
    name = agent.strip() if isinstance(agent, str) else agent_name(agent)
    accepted = list(inspect.signature(factory).parameters.values())[1:]
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in accepted):
        for key in grid:
            known = [p.name for p in accepted if p.name != "seed"]
            check_choice(f"parameter of {name}", key, ["name", *known])
    for key in {"epsilon", "delta"} & set(grid):
        raise ValueError(f"set {key} for the whole sweep, not for {name}")
    for values in itertools.product(*(_listed(grid[key], key) for key in grid)):
        parameters = dict(zip(grid, values, strict=True))
        settings = ", ".join(f"{key}={value}" for key, value in parameters.items())
        yield name + (f"({settings})" if settings else ""), factory, parameters


def _cell(
    title: str,
    env: gym.Env,
    env_id: str,
    arguments: dict[str, Any],
    name: str,
    factory: Factory,
    parameters: dict[str, Any],
) -> Cell:
    epsilon = float(arguments.get("epsilon", env.get_wrapper_attr("epsilon")))
    if getattr(factory, "adds_own_noise", False):  # it takes the ε, and sees the raw env
        accepted = inspect.signature(factory).parameters
        privacy = {"epsilon": epsilon, "delta": arguments.get("delta")}
        parameters = parameters | {k: v for k, v in privacy.items() if k in accepted and v}
        arguments = {**arguments, "epsilon": math.inf}
        env = gym.make(env_id, **arguments)
    bound = functools.partial(factory, **parameters) if parameters else factory
    engine, stated = inspect_pairing(env, bound)
    described = dict(arguments)
    if isinstance(rows := problem_of(env), LabelledRows):  # the contents count, not the path
        described["data"] = digest(rows.features.tobytes(), rows.labels.tobytes())
    configuration = {
        "env": env_id,
        "arguments": describe(described),
        "agent": describe(factory),
        "parameters": describe(parameters),
        "versions": versions(),
    }
    record = {
        "key": digest(json.dumps(configuration, sort_keys=True).encode()),
        "env": title,
        "agent": name,
        "epsilon": describe(epsilon),
        "trust": arguments.get("trust", stated.trust),
        "horizon": feedback(env).horizon,
        "engine": engine,
        "guarantee": str(stated),
        "guarantee_epsilon": describe(stated.epsilon),
        "guarantee_delta": stated.delta,
        "configuration": configuration,
    }
    return Cell(env, bound, record)


def _epsilon(value: Any) -> float | None:
    if value is None:
        return None
    return check_epsilon(math.inf if value == "inf" else value, allow_inf=True)


def _listed(value: Any, name: str, allow_empty: bool = False) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not items and not allow_empty:
        raise ValueError(f"{name} is empty")
    return items
