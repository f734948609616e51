"""Agents that are their own curator. A sweep gives its ε to them, and not to their env."""

import inspect
import math
from collections.abc import Iterable
from dataclasses import replace

import gymnasium as gym

from ldp_envs.accounting import Guarantee
from ldp_envs.accounting.composition import round_up
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.core.registry import keywords_of, unbound
from ldp_envs.layers.queries import data_use
from ldp_envs.sweeps.choices import AgentChoice
from ldp_envs.usercode import SignatureError

_SAME = 1e-3  # the relative difference up to which two εs count as one


def adds_own_noise(agent: AgentChoice, envs: Iterable[gym.Env], epsilon: float) -> bool:
    """Asks the agent as it is built, on the first of the envs that it accepts."""
    factory = agent.bound()
    if getattr(unbound(factory), "adds_own_noise", False):
        return True
    asked = inspect.signature(factory).parameters.get("epsilon")
    required = {"epsilon": epsilon} if asked and asked.default is asked.empty else {}
    for env in envs:
        try:
            return bool(getattr(factory(env, seed=0, **required), "adds_own_noise", False))
        except CannotPlayError:
            continue
        except (Exception, SystemExit):  # `pair` meets it again, and words it better
            break
    return False


def with_privacy(agent: AgentChoice, epsilon: float, delta: float | None) -> AgentChoice:
    """With the sweep's ε and δ among its parameters, unless the user has fixed its own."""
    factory = agent.bound()
    takes = inspect.signature(factory).parameters
    fixed = {name for name, value in getattr(factory, "keywords", {}).items() if value is not None}
    takes_epsilon = "epsilon" in takes or keywords_of(factory) is None
    if not takes_epsilon and not isinstance(unbound(factory), type):
        raise SignatureError(
            f"{agent.name} builds an agent that adds its own noise, so it must take the sweep's "
            f"epsilon and pass it on: {agent.name}(env, seed, epsilon)"
        )
    privacy = {}
    if takes_epsilon and not fixed & {"epsilon", "rho"}:
        privacy["epsilon"] = epsilon
    if delta and "delta" in takes and "delta" not in fixed:
        privacy["delta"] = delta
    return replace(agent, parameters={**agent.parameters, **privacy})


def epsilon_played(agent: AgentChoice, env: gym.Env, asked: float) -> float:
    """The ε of one reward at which the agent really runs: the sweep's, or else its own."""
    factory = agent.bound()
    built, uses = factory(env, seed=0), data_use(env).uses
    stated = getattr(built, "guarantee", None)
    if isinstance(stated, Guarantee):  # which counts all the uses of a table's row
        own = stated.epsilon if uses == 1 else getattr(built, "epsilon", stated.epsilon / uses)
    elif (own := getattr(factory, "keywords", {}).get("epsilon")) is None:
        raise SignatureError(
            f"{agent.name} adds its own noise, but takes no epsilon and states no guarantee, so "
            "its privacy level is unknown; give its constructor an argument epsilon"
        )
    if math.isclose(own, asked, rel_tol=_SAME):
        return asked
    return round_up(own, digits=4) if own < math.inf else own
