"""Reads a sweep's settings, whether from TOML, keywords or flags, into the one typed `Sweep`."""

import inspect
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from ldp_envs.checks import MAX_SEEDS, check_choice, check_count, check_epsilon
from ldp_envs.core.registry import keywords_of
from ldp_envs.envs import ENV_IDS
from ldp_envs.envs.assembly import Trust, why_not
from ldp_envs.envs.registration import EntryPoint
from ldp_envs.play import (
    FIRST_TUNING_SEED,
    USUAL,
    Checkpoints,
    Measure,
    agent_name,
    at_edge,
    check_checkpoints,
    check_grid,
    check_measures,
    check_parameters,
    combinations,
    find_agent,
    seed_list,
    with_parameters,
)
from ldp_envs.store import Level
from ldp_envs.sweeps.choices import (
    AgentChoice,
    EnvChoice,
    Noise,
    builds_mechanism,
    entry_point_of,
)
from ldp_envs.sweeps.env_lookup import find_env
from ldp_envs.sweeps.vary import check_vary, points
from ldp_envs.usercode import CodeError, imported, wants_traceback
from ldp_envs.wrappers.trust import TRUST_MODELS, is_trust_model

Settings = Mapping[str, Any]  # as the user wrote them, not yet checked

DEFAULT_ENV, LOG_ENV = "PrivateBandit-v0", "PrivateLoggedBandit-v0"
_OF_A_LOG = ("action", "reward", "segment", "rewards", "blank", "user", "period", "minimize")
_MAX_CELLS = 100_000
_FOR_EVERY_ENV = ("epsilon", "trust", "mechanism", "delta", "horizon", "vary")
_OF_THE_RUNS = ("seeds", "tune_seeds", "checkpoints", "measure", "episodes")
_KEYS = ("envs", "agents", *_FOR_EVERY_ENV, *_OF_THE_RUNS)


@dataclass(frozen=True)
class Sweep:
    """Each agent on each env, under each seed. With no agents, each env gets some that suit it."""

    envs: tuple[EnvChoice, ...]
    agents: tuple[AgentChoice, ...]
    seeds: tuple[int, ...]
    checkpoints: Checkpoints = USUAL
    tune_seeds: tuple[int, ...] = ()  # none of which is among `seeds`
    measures: Mapping[str, Measure] = field(default_factory=dict)
    failures: tuple[str, ...] = ()  # one for each agent whose file could not be run
    episodes: int | None = None

    @property
    def inputs(self) -> list[object]:
        """The envs' arguments, any of which may name a file."""
        return [value for env in self.envs for value in env.arguments.values()]


def parse_sweep(settings: Settings, usual_epsilons: Sequence[float | None] = (None,)) -> Sweep:
    """Check the names, import the users' parts and spread out the axes.

    `usual_epsilons` is the axis where the settings have none and no part brings its own ε.
    """
    for key in settings.keys() - _KEYS:
        if any(key in (keywords_of(entry_point_of(find_env(id))) or ()) for id in ENV_IDS):
            raise ValueError(f"{key} is an argument of an env, so put it in a table of envs")
        check_choice("setting", key, _KEYS)
    seeds = tuple(dict.fromkeys(seed_list(settings.get("seeds", 100))))
    named = _listed(settings["agents"], "agents") if "agents" in settings else []
    shared = {key: settings[key] for key in _FOR_EVERY_ENV if key in settings}
    envs = tuple(_env_choices(env_tables(settings), shared, usual_epsilons))
    agents, failures = list[AgentChoice](), list[str]()
    for spec in named:
        try:
            agents += agent_choices(spec)
        except CodeError as error:
            if wants_traceback():
                raise
            failures.append(f"{error}.")
    if failures and not agents:
        raise CodeError(" ".join(failures))
    check_count("the number of cells", len(envs) * max(len(agents), 1), _MAX_CELLS)
    checkpoints = check_checkpoints(settings.get("checkpoints", USUAL))
    count = check_count("tune_seeds", settings.get("tune_seeds", 50), MAX_SEEDS)
    reported = set(seeds)
    unreported = (seed for seed in itertools.count(FIRST_TUNING_SEED) if seed not in reported)
    tune_seeds = tuple(itertools.islice(unreported, count))
    axes = {axis for env in envs for axis in env.varied}
    measures, episodes = check_measures(settings.get("measure"), axes), settings.get("episodes")
    return Sweep(
        envs, tuple(agents), seeds, checkpoints, tune_seeds, measures, tuple(failures), episodes
    )


def env_tables(settings: Settings) -> list[dict[str, Any]]:
    """The `envs` setting in its long form: a new table for each, with an `id`."""
    specs = _listed(settings.get("envs", DEFAULT_ENV), "envs")
    tables = [dict(spec) if isinstance(spec, Mapping) else {"id": spec} for spec in specs]
    return [{"id": table_env(t) if "data" in t else DEFAULT_ENV, **t} for t in tables]


def table_env(arguments: Collection[str]) -> str:
    """The id that reads `data`, given the names of the other arguments."""
    is_log = any(name in arguments for name in _OF_A_LOG)
    return LOG_ENV if is_log else "PrivateDatasetBandit-v0"


def agent_choices(spec: object) -> Iterator[AgentChoice]:
    """From an agent, or a table of `name` and parameters. A parameter that is a list is an axis."""
    table = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    if "name" not in table:
        raise ValueError(f'an agent needs a name, as in name = "ucb", got {spec!r}')
    agent = table.pop("name")
    factory = find_agent(agent)
    name = agent.strip() if isinstance(agent, str) else agent_name(agent)
    grid = check_grid(table.pop("tune"), factory) if "tune" in table else {}
    for key in {"epsilon", "delta"} & set(table):
        explores = key == "epsilon" and "explore_rate" in (keywords_of(factory) or ())
        hint = "; its chance of exploring is explore_rate" if explores else ""
        raise ValueError(f"{key} is privacy, so set it for the whole sweep, not for {name}{hint}")
    for key in table.keys() & grid.keys():
        raise ValueError(f"{key} of {name} is both set and tuned; leave out one of the two")
    check_parameters(table, factory, name, also=["name", "tune"])
    axes = {key: _with_none(factory, key, _listed(table[key], key)) for key in table}
    grid = {key: _with_none(factory, key, list(values)) for key, values in grid.items()}
    variants = math.prod(map(len, (*axes.values(), *grid.values())))
    check_count(f"the number of variants of {name}", variants, _MAX_CELLS)
    for parameters, tuned in itertools.product(combinations(axes), combinations(grid)):
        title = with_parameters(name, parameters)
        if tuned:
            title = f"{title[:-1]}, tuned)" if parameters else f"{name}(tuned)"
        yield AgentChoice(title, factory, parameters | tuned, tuned, at_edge(tuned, grid))


def _env_choices(
    tables: list[dict[str, Any]], shared: Settings, usual_epsilons: Sequence[float | None]
) -> Iterator[EnvChoice]:
    """Each env at each point of its axes. Its own settings win over the shared ones."""
    titles = Counter[str]()
    for table in tables:
        spec = find_env(str(table.pop("id")))
        env_id, accepted = spec.id, keywords_of(entry_point_of(spec))
        for key in (table.keys() & _KEYS) - {*_FOR_EVERY_ENV, *(accepted or table)}:
            raise ValueError(f"{key} is for the whole sweep; in TOML, put it above [[envs]]")
        own_axes = check_vary(table.pop("vary", {}))
        inherited = {name: value for name, value in shared.items() if name not in own_axes}
        axes = check_vary(inherited.pop("vary", {})) | own_axes
        if accepted is not None:
            if "data" in table and "data" not in accepted:
                reader = table_env(table)
                raise ValueError(f"{env_id} takes no data; leave the id out, or give {reader}")
            for key in (*table, *axes):
                also = ["id", "name", "vary"] if key in table else []
                check_choice(f"argument of {env_id}", key, [*also, *accepted])
        entry = entry_point_of(spec)
        table = {name: _with_none(entry, name, value) for name, value in table.items()}
        axes = {name: _with_none(entry, name, values) for name, values in axes.items()}
        data = table.get("data")
        title = str(table.pop("name", Path(data).name if isinstance(data, str | Path) else env_id))
        titles[title] += 1
        if titles[title] > 1:
            title += f" ({titles[title]})"
        for arguments, varied in points(axes, inherited | table):
            yield from _privacy_choices(spec, title, arguments, varied, usual_epsilons)


def _privacy_choices(
    spec: EnvSpec,
    title: str,
    arguments: dict[str, Any],
    varied: Mapping[str, Level],
    usual_epsilons: Sequence[float | None],
) -> Iterator[EnvChoice]:
    """One env at each trust and ε."""
    accepted = keywords_of(entry_point_of(spec))
    trusts = [_trust(value) for value in _listed(arguments.pop("trust", None), "trust")]
    if accepted is not None and "trust" not in accepted:
        if trusts != [None] and "local" not in trusts:
            raise ValueError(f"{spec.id} has local trust only, got trust={trusts}")
        trusts = [None]
    if isinstance(entry := spec.entry_point, EntryPoint) and "local" in trusts:
        trusts = [trust for trust in trusts if not why_not(trust or "local", entry.kind)]
    given = [_epsilon(value) for value in _listed(arguments.pop("epsilon", None), "epsilon")]
    if None in given and len(given) > 1:
        raise ValueError("epsilon holds None; for no privacy write inf")
    delta, mechanism = arguments.pop("delta", None), _noise(arguments.pop("mechanism", None))
    # A curator calibrates its own noise, so on an axis the mechanism is for the other points.
    with_mechanism = [trust for trust in trusts if _takes(trust, "mechanism")] or trusts
    for trust in trusts:
        noise = mechanism if trust in with_mechanism else None
        usual = given == [None] and not _brings_epsilon(trust, noise)
        for epsilon in usual_epsilons if usual else given:
            yield EnvChoice(spec, title, arguments, epsilon, delta, trust, noise, varied)


def _takes(trust: Trust | None, argument: str) -> bool:
    model = trust if callable(trust) else TRUST_MODELS.find(trust or "local")
    return argument in inspect.signature(model).parameters


def _brings_epsilon(trust: Trust | None, noise: Noise | None) -> bool:
    if builds_mechanism(noise):
        return "epsilon" not in inspect.signature(noise).parameters
    if _takes(trust, "mechanism"):
        return not isinstance(noise, str | None)
    return not _takes(trust, "epsilon")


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
    return check_epsilon(
        math.inf if str(value).lower() in ("inf", "none") else value, allow_inf=True
    )


def _with_none(function: Callable[..., object], name: str, value: Any) -> Any:
    """TOML has no None, so "none" stands for it where the argument cannot be text."""
    if isinstance(value, list):
        return [
            _with_none(function, name, each) if isinstance(each, str) else each for each in value
        ]
    parameter = inspect.signature(function).parameters.get(name)
    if not (parameter and isinstance(value, str) and value.lower() == "none"):
        return value
    if parameter.annotation is parameter.empty:
        is_text = not isinstance(parameter.default, int | float)
    else:
        is_text = bool(re.search(r"\b(str|object|Any|Data)\b", str(parameter.annotation)))
    return value if is_text else math.inf if name.endswith("epsilon") else None


def _listed(value: object, name: str) -> list[Any]:
    if not isinstance(value, list | tuple | range | np.ndarray):
        return [value]
    if not len(value):
        raise ValueError(f"{name} is empty")
    check_count(f"the number of values of {name}", len(value), _MAX_CELLS)
    return list(value)
