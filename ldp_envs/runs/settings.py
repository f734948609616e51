"""Reads a sweep's settings, from TOML, keywords or flags, into the one typed `Sweep`."""

import inspect
import itertools
import math
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ldp_envs.checks import check_choice, check_epsilon
from ldp_envs.envs.assembly import Trust
from ldp_envs.runs.agents import agent_name, find_agent, with_parameters
from ldp_envs.runs.checkpoints import USUAL, Checkpoints, check_checkpoints
from ldp_envs.runs.choices import (
    AgentChoice,
    EnvChoice,
    Noise,
    builds_mechanism,
    entry_point_of,
    env_ids,
)
from ldp_envs.runs.evaluation import seed_list
from ldp_envs.runs.loading import import_module_of, imported
from ldp_envs.runs.vary import Level, check_vary, points
from ldp_envs.wrappers.trust import TRUST_MODELS, is_trust_model

Settings = Mapping[str, Any]  # as the user wrote them, not yet checked

DEFAULT_ENV = "PrivateBandit-v0"
_FOR_EVERY_ENV = ("epsilon", "trust", "mechanism", "delta", "horizon", "vary")
_KEYS = ("envs", "agents", *_FOR_EVERY_ENV, "seeds", "checkpoints")


@dataclass(frozen=True)
class Sweep:
    """Each agent on each env, under each seed. With no agents, each env gets some that suit it."""

    envs: tuple[EnvChoice, ...]
    agents: tuple[AgentChoice, ...]
    seeds: tuple[int, ...]
    checkpoints: Checkpoints = USUAL

    @property
    def inputs(self) -> list[object]:
        """The envs' arguments, any of which may name a file."""
        return [value for env in self.envs for value in env.arguments.values()]


def parse_sweep(settings: Settings, usual_epsilons: Sequence[float | None] = (None,)) -> Sweep:
    """Check the names, import the users' parts and spread out the axes.

    `usual_epsilons` is the axis where the settings have none and no part brings its own ε.
    """
    for key in settings:
        check_choice("setting", key, _KEYS)
    seeds = tuple(dict.fromkeys(seed_list(settings.get("seeds", 100))))
    named = _listed(settings["agents"], "agents") if "agents" in settings else []
    shared = {key: settings[key] for key in _FOR_EVERY_ENV if key in settings}
    envs = tuple(_env_choices(env_tables(settings), shared, usual_epsilons))
    agents = tuple(choice for spec in named for choice in agent_choices(spec))
    return Sweep(envs, agents, seeds, check_checkpoints(settings.get("checkpoints", USUAL)))


def read_settings(file: str | Path) -> dict[str, Any]:
    """A TOML file's settings. A data file that lies beside it is found from anywhere."""
    path = Path(file)
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not valid TOML in UTF-8: {error}") from None
    envs = settings.get("envs", [])

    def beside(data: object) -> object:
        return str(file) if (file := path.parent / str(data)).is_file() else data

    for table in [settings, *(envs if isinstance(envs, list) else [envs])]:
        if isinstance(table, dict):
            if "data" in table:
                table["data"] = beside(table["data"])
            if "data" in (vary := check_vary(table.get("vary", {}))):
                table["vary"]["data"] = [*map(beside, vary["data"])]
    return settings


def env_tables(settings: Settings) -> list[dict[str, Any]]:
    """The `envs` setting in its long form: a new table for each, with an `id`."""
    specs = _listed(settings.get("envs", DEFAULT_ENV), "envs")
    return [{"id": DEFAULT_ENV, **s} if isinstance(s, Mapping) else {"id": s} for s in specs]


def agent_choices(spec: object) -> Iterator[AgentChoice]:
    """From an agent, or a table of `name` and parameters. A parameter that is a list is an axis."""
    table = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    if "name" not in table:
        raise ValueError(f'an agent needs a name, as in name = "ucb", got {spec!r}')
    agent = table.pop("name")
    factory = find_agent(agent)
    name = agent.strip() if isinstance(agent, str) else agent_name(agent)
    if (accepted := _keywords_of(factory)) is not None:
        known = ["name", *(key for key in accepted[1:] if key != "seed")]
        _check_keys(f"parameter of {name}", table, known)
    for key in {"epsilon", "delta"} & set(table):
        raise ValueError(f"set {key} for the whole sweep, not for {name}")
    for values in itertools.product(*(_listed(table[key], key) for key in table)):
        parameters = dict(zip(table, values, strict=True))
        yield AgentChoice(with_parameters(name, parameters), factory, parameters)


def _env_choices(
    tables: list[dict[str, Any]], shared: Settings, usual_epsilons: Sequence[float | None]
) -> Iterator[EnvChoice]:
    """Each env at each point of its axes. Its own settings win over the shared ones."""
    ids, titles = _find_envs([str(table.pop("id")) for table in tables]), Counter[str]()
    for env_id, table in zip(ids, tables, strict=True):
        accepted = _keywords_of(entry_point_of(env_id))
        own_axes = check_vary(table.pop("vary", {}))
        inherited = {name: value for name, value in shared.items() if name not in own_axes}
        axes = check_vary(inherited.pop("vary", {})) | own_axes
        if accepted is not None:
            _check_keys(f"argument of {env_id}", table, ["id", "name", "vary", *accepted])
            _check_keys(f"argument of {env_id}", axes, accepted)
        data = table.get("data")
        title = str(table.pop("name", Path(data).name if isinstance(data, str | Path) else env_id))
        titles[title] += 1
        if titles[title] > 1:
            title += f" ({titles[title]})"
        for arguments, varied in points(axes, inherited | table):
            yield from _privacy_choices(env_id, title, arguments, varied, usual_epsilons)


def _privacy_choices(
    env_id: str,
    title: str,
    arguments: dict[str, Any],
    varied: Mapping[str, Level],
    usual_epsilons: Sequence[float | None],
) -> Iterator[EnvChoice]:
    """One env at each trust and ε."""
    accepted = _keywords_of(entry_point_of(env_id))
    trusts = [_trust(value) for value in _listed(arguments.pop("trust", None), "trust")]
    if accepted is not None and "trust" not in accepted:
        if trusts != [None] and "local" not in trusts:
            raise ValueError(f"{env_id} has local trust only, got trust={trusts}")
        trusts = [None]
    given = [_epsilon(value) for value in _listed(arguments.pop("epsilon", None), "epsilon")]
    delta, mechanism = arguments.pop("delta", None), _noise(arguments.pop("mechanism", None))
    # A curator calibrates its own noise, so on an axis the mechanism is for the other points.
    with_mechanism = [trust for trust in trusts if _takes(trust, "mechanism")] or trusts
    for trust in trusts:
        noise = mechanism if trust in with_mechanism else None
        usual = given == [None] and not _brings_epsilon(trust, noise)
        for epsilon in usual_epsilons if usual else given:
            yield EnvChoice(env_id, title, arguments, epsilon, delta, trust, noise, varied)


def _takes(trust: Trust | None, argument: str) -> bool:
    model = trust if callable(trust) else TRUST_MODELS.find(trust or "local")
    return argument in inspect.signature(model).parameters


def _brings_epsilon(trust: Trust | None, noise: Noise | None) -> bool:
    if builds_mechanism(noise):
        return "epsilon" not in inspect.signature(noise).parameters
    if _takes(trust, "mechanism"):
        return not isinstance(noise, str | None)
    return not _takes(trust, "epsilon")


def _find_envs(paths: list[str]) -> list[str]:
    """The id of each "Id-v0" or "module:Id-v0". Importing the module registers its ids."""
    ids, homes = [], dict[str, str]()
    for path in paths:
        module, _, env_id = path.rpartition(":")
        if module:
            home = import_module_of(path).__name__
            if homes.setdefault(env_id, home) != home:
                raise ValueError(f"{homes[env_id]} and {home} both have {env_id}; rename one")
        try:
            ids.append(check_choice("env", env_id, env_ids()))
        except ValueError as error:
            raise ValueError(f"{error}, or module:Id if your module registers it") from None
    return ids


def _trust(value: object) -> Trust | None:
    trust = imported(value)
    if isinstance(trust, str):
        return TRUST_MODELS.spelling(trust)
    if trust is None or (callable(trust) and is_trust_model(trust)):
        return trust
    raise TypeError(f"trust must be a name or a subclass of ldp_envs.TrustModel, got {value!r}")


def _noise(value: object) -> Noise | None:
    noise: Noise | None = imported(value)
    if isinstance(noise, list) or (isinstance(noise, type) and not hasattr(noise, "privatize")):
        raise TypeError(
            f"mechanism must be one name, or a class with privatize(value, rng), got {value!r}"
        )
    return noise


def _epsilon(value: object) -> float | None:
    if value is None:
        return None
    return check_epsilon(math.inf if value == "inf" else value, allow_inf=True)


def _keywords_of(function: Callable[..., object]) -> list[str] | None:
    """The names of its parameters, or None if it takes any."""
    parameters = inspect.signature(function).parameters
    return None if any(p.kind is p.VAR_KEYWORD for p in parameters.values()) else list(parameters)


def _check_keys(what: str, given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        check_choice(what, key, known)


def _listed(value: object, name: str) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not items:
        raise ValueError(f"{name} is empty")
    return items
