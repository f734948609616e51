"""Finds an agent by name. Ours come through the same entry-point group as anyone's."""

import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points

import gymnasium as gym

from ldp_envs.checks import check_choice
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.core.protocols import Agent
from ldp_envs.core.registry import Registry, keywords_of
from ldp_envs.layers.queries import feedback, guarantee
from ldp_envs.usercode import SignatureError, definition_of, import_object

GROUP = "ldp_envs.agents"
_METHODS = "act(obs) and update(obs, action, reward, next_obs)"

Factory = Callable[..., Agent]  # called as factory(env, seed=...)


@functools.cache
def installed_agents() -> Registry[EntryPoint]:
    """Every agent that has a name, in alphabetical order.

    An entry point names one class, or a package. Of a package, each class in `__all__` that sets
    its own `name` is found under that name.
    """
    found: list[EntryPoint] = []
    for entry in entry_points(group=GROUP):
        found += [entry] if entry.attr else _agents_of(entry)
    agents = Registry[EntryPoint]("agent")
    for entry in sorted(found, key=lambda entry: entry.name):
        agents.add(entry.name, entry)
    return agents


def find_agent(agent: object) -> Factory:
    """A `factory(env, seed=...)` from a name, a "module:Class", a model's file or itself."""
    if callable(agent):
        return agent
    if isinstance(agent, str | os.PathLike) and str(agent).strip().lower().endswith(".zip"):
        from ldp_envs.sb3 import Pretrained  # here, as it loads torch

        return Pretrained(str(agent).strip())
    if not isinstance(agent, str):
        hint = "; wrap a model in ldp_envs.sb3.Pretrained" if hasattr(agent, "policy") else ""
        raise TypeError(
            f"agent must be a name, a class or a factory(env, seed=...), got {agent!r}{hint}"
        )
    if agent.strip().endswith(".py"):
        raise ValueError(f"name the agent's class after its file, as in {agent.strip()}:Agent")
    factory = import_object(agent) if ":" in agent else installed_agents().find(agent).load()
    if not callable(factory):
        raise TypeError(f"{agent!r} is not a class or a factory(env, seed=...)")
    return factory


def checked_agent(factory: Factory, env: gym.Env) -> Agent:
    """The agent of seed 0, once it is clear that it can be called as agents are, on this env."""
    name = agent_name(factory)
    if fault := _mismatch(factory, env, seed=0):
        wanted = "__init__(self, env, seed=None)" if isinstance(factory, type) else "(env, seed)"
        raise _wrong_signature(f"{name} must take {wanted}: {fault}", factory, "__init__")
    agent = factory(env, seed=0)
    for method, count in (("act", 1), ("update", 4)):
        found = getattr(agent, method, None)
        if fault := _mismatch(found, *range(count)) if callable(found) else "it is missing":
            text = f"{name} needs {_METHODS}, but its {method} does not fit: {fault}"
            raise _wrong_signature(text, type(agent), method)
    _check_suits(agent, env, name)
    return agent


def check_parameters(
    given: Iterable[str], factory: Factory, name: str, also: Iterable[str] = ()
) -> None:
    """Refuse a parameter that the agent does not take, and suggest one that it does."""
    if (accepted := keywords_of(factory)) is not None:
        known = [*also, *(each for each in accepted[1:] if each != "seed")]
        for parameter in given:
            check_choice(f"parameter of {name}", parameter, known)


def _check_suits(agent: Agent, env: gym.Env, name: str) -> None:
    """Refuse the two pairings that would run without an error and give a wrong regret."""
    if getattr(agent, "adds_own_noise", False) and guarantee(env).releases:
        raise CannotPlayError(
            f"{name} adds its own noise, and would get this environment's as well: make the "
            "environment with epsilon=inf and give epsilon to the agent"
        )
    if feedback(env).batches and not getattr(agent, "reads_batches", False):
        raise CannotPlayError(
            f"this environment releases rewards in batches, and {name} would take each step that "
            'is held back for a 0; use trust="local", or set reads_batches = True on an agent '
            "that follows feedback(env).batches"
        )


def _mismatch(function: Callable[..., object], *args: object, **keywords: object) -> str:
    try:
        inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
    except TypeError as error:
        return str(error)
    except ValueError:  # code in C may have no signature
        pass
    return ""


def _wrong_signature(text: str, part: object, method: str) -> SignatureError:
    place = definition_of(part, method) or definition_of(part, "__init__")
    return SignatureError(f"{text} ({place})" if place else text)


def agent_name(factory: object) -> str:
    """What tables and legends call the agent."""
    if isinstance(factory, os.PathLike):
        return str(factory)
    if isinstance(factory, functools.partial):
        return with_parameters(agent_name(factory.func), factory.keywords)
    return str(getattr(factory, "__name__", type(factory).__name__))


def with_parameters(name: str, parameters: Mapping[str, object]) -> str:
    """Such as "greedy(tries=3)"."""
    listed = ", ".join(f"{key}={value}" for key, value in parameters.items())
    return f"{name}({listed})" if listed else name


def _agents_of(entry: EntryPoint) -> Iterator[EntryPoint]:
    try:
        package = entry.load()
    except Exception as error:  # one broken package must not hide the others' agents
        warnings.warn(f"cannot load the agents of {entry.module}: {error}", stacklevel=2)
        return
    for exported in package.__all__:
        part = getattr(package, exported)
        if isinstance(part, type) and isinstance(name := vars(part).get("name"), str):
            yield EntryPoint(name, f"{entry.module}:{exported}", GROUP)
