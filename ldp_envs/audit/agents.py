"""Audits of whole agents that add their own noise."""

import contextlib
import functools
import inspect
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ldp_envs.accounting import Guarantee
from ldp_envs.audit import devices
from ldp_envs.audit.actions import HORIZONS, StreamSearch
from ldp_envs.audit.claim import read_claim
from ldp_envs.audit.episodes import Player, Stage
from ldp_envs.audit.knockout import strongest
from ldp_envs.audit.trial import FAR, Trial, check_secrets, in_words
from ldp_envs.audit.users import DIMS, Users
from ldp_envs.audit.verdict import FALSE_ALARM, Audit, check_test, run_trials
from ldp_envs.checks import check_choice, check_count, check_epsilon, check_flag, check_number
from ldp_envs.core.errors import CannotPlayError
from ldp_envs.core.feedback import Context
from ldp_envs.core.protocols import Agent
from ldp_envs.core.registry import keywords_of, part_name
from ldp_envs.core.streams import Stream
from ldp_envs.play import Factory, find_agent

DRAWS = 30_000
_HORIZON = 1023  # of the env on which the agent is first built
_LONGEST = 1_000_000
_GLANCE = 63  # steps that show whether an agent can play a context, and whether it reads it
_CONTEXTS = [
    Context(features, dim, shared=features == "arm") for dim in DIMS for features in ("arm", "user")
]


def audit_agent(
    factory: Factory | str,
    epsilon: float,
    seed: int = 0,
    *,
    delta: float | None = None,
    gaussian: bool | None = None,
    channel: str | None = None,
    secrets: Sequence[float] | None = None,
    horizon: int | None = None,
    low_bits: bool = True,
    draws: int | None = None,
    false_alarm: float = FALSE_ALARM,
    engine: str = "auto",
) -> Audit:
    """Try to refute the claim that an agent hides each user from all others with privacy `epsilon`.

    The agent plays two arms with raw rewards in [0, 1]. The auditor watches the other users'
    actions, what `recommend()` returns and when, and the report of the agent's device, if any.

    Args:
        factory: A name, a class or any `factory(env, seed=...)`. It is given the claimed `epsilon`
            and `delta` if it has such parameters and no `functools.partial` has fixed them.
        delta: The claimed δ. By default that of the agent's `guarantee`, or 0.
        gaussian: As in `audit_wrapper`. By default true if the guarantee's noise is Gaussian.
        channel: What is secret: "reward", or "reward and observation". By default what the
            guarantee protects, or else the reward.
        secrets: The least and the most that the audited user pays. By default 0 and 1, and ±1e9.
        horizon: The one horizon to try. By default several, from 3 up.
        low_bits: Also look at the low bits of the floats in a device's report.
        draws: Episodes for each secret, after the search. By default 30,000, or 10,000 of more
            than 64 steps.
        false_alarm: The most probability with which a true claim is called violated.
        engine: As in `evaluate`.

    >>> from ldp_envs.audit.broken import SharedNoiseAgent
    >>> audit_agent(SharedNoiseAgent, 1.0, draws=1000, engine="python").violated
    True
    """
    factory, epsilon = find_agent(factory), check_epsilon(epsilon)
    pair = (0.0, 1.0) if secrets is None else check_secrets(secrets)
    low, high = (check_number("each secret", x) for x in pair)
    horizons = (
        HORIZONS if horizon is None else (check_count("horizon", horizon, _LONGEST, least=2),)
    )
    check_choice("engine", engine, ("auto", "compiled", "python"))
    check_flag("low_bits", low_bits)
    leveled, horizon = _at_level(factory, epsilon, delta, horizon or _HORIZON), horizon or _HORIZON

    agents = _build_on_each_context(leveled, horizon)
    agent = next(iter(agents.values()))
    own = getattr(agent, "guarantee", None)
    stated = own if isinstance(own, Guarantee) else Guarantee()
    claim = read_claim(epsilon, delta, gaussian, stated)
    most, false_alarm = check_test(claim, DRAWS if draws is None else draws, false_alarm)
    if channel is None:
        channel = "reward and observation" if "observation" in stated.protects else "reward"
    secret_context = (
        check_choice("channel", channel, ("reward", "reward and observation")) != "reward"
    )
    contexts = _worth_trying(leveled, list(agents), horizon, secret_context)
    dims = sorted({context.dim for context in contexts if context})

    player, rng = Player(leveled, engine, _recommends(agent)), Stream("audit-search", seed).rng
    search = StreamSearch(player, (low, high), secrets is None, secret_context, rng)
    trials = search.trials(contexts, horizons)
    if draws is not None:
        trials = [trial._replace(slowness=1) for trial in trials]
    notes, tried = search.notes, _describe(search, dims)
    if devices.has_device(agent) and stated.trust in ("local", "none"):
        stages = [
            Stage(horizon, each) for each in contexts if not dims or (each and each.dim == dims[-1])
        ]
        reports = devices.device_trials(
            player, stages, (low, high), search.far, secret_context and bool(dims)
        )
        if low_bits:
            reports = map(Trial.with_low_bits, reports)
        tried.append("the device's reports" + ", with their low bits" * low_bits)
        # If the halves are all there is, actions show no more than reports, so they get less of
        # the search. Apart, a report cannot be knocked out by the luck of a hundred streams.
        trials = [
            strongest(list(reports), claim, most, rng),
            strongest(trials, claim, most // 10, rng),
        ]
    elif stated.trust == "local":
        notes.append("the agent has no device and server, so only its actions were audited.")
    if dims and not secret_context:
        notes.append('contexts were taken to be public; see channel="reward and observation".')

    found = run_trials([strongest(trials, claim, most, rng)], claim, seed, most, false_alarm, tried)
    if found.violated and "epsilon" not in getattr(player.factory, "keywords", ()):
        notes.append(f"{part_name(factory)} takes no epsilon, so it was audited as it is built.")
    return replace(found, notes=(*found.notes, *notes))


def _describe(search: StreamSearch, dims: Sequence[int]) -> list[str]:
    far = [(-FAR, FAR), (0.0, FAR)] if search.far else []
    tried = [in_words([search.rewards, *far]), f"two arms, for up to {search.longest:,} steps"]
    if dims:
        tried.append(f"contexts of dimension {' and '.join(map(str, dims))}")
    if search.player.recommends:
        tried.append("recommend()")
    return tried


def _recommends(agent: Agent) -> bool:
    """Whether it has the `recommend()` that `identify` calls, which takes no argument."""
    try:
        inspect.signature(getattr(agent, "recommend", None)).bind()  # type: ignore[arg-type]
    except TypeError:
        return False
    return True


def _worth_trying(
    factory: Factory, contexts: Sequence[Context | None], horizon: int, secret_context: bool
) -> list[Context | None]:
    """Those that the agent can play, less any on which it just repeats its plain arms.

    The plain bandit, None, comes first unless the context is secret.
    """
    player, arms, errors = Player(factory, "python"), {}, []
    for context in contexts:
        # The contexts are reversed, since the plain bandit's observation is a 1 too.
        users = Users(Stage(horizon, context), min(horizon, _GLANCE), length=-1 if context else 1)
        try:
            arms[context] = next(player.play(users.script(), 4, seed=0)).arms
        except Exception as error:  # it was written for another kind of context
            errors.append(error)
    if not arms:
        raise errors[0]
    if None not in arms:
        return list(arms)
    plain = arms.pop(None)
    if secret_context and arms:
        return list(arms)
    return [None, *(context for context in arms if not np.array_equal(arms[context], plain))]


def _at_level(factory: Factory, epsilon: float, delta: float | None, horizon: int) -> Factory:
    """The factory, given what it takes of the claim and has not fixed already."""
    parameters, fixed = inspect.signature(factory).parameters, getattr(factory, "keywords", {})
    claimed = {"epsilon": epsilon, "delta": delta}
    unset = {k: v for k, v in claimed.items() if v is not None and k not in fixed}
    if keywords_of(factory) is None:
        # Only a call shows what `**settings` will take.
        for given in (unset, {k: v for k, v in unset.items() if k == "epsilon"}):
            with contextlib.suppress(TypeError):
                _build_on_each_context(bound := functools.partial(factory, **given), horizon)
                return bound
    return functools.partial(factory, **{k: v for k, v in unset.items() if k in parameters})


def _build_on_each_context(factory: Factory, horizon: int) -> dict[Context | None, Agent]:
    """An agent for each kind of context that it accepts, where None is a plain bandit."""
    agents: dict[Context | None, Agent] = {}
    errors = []
    for context in (None, *_CONTEXTS):
        try:
            agents[context] = factory(Stage(horizon, context), seed=0)
        except Exception as error:  # not every agent declines with CannotPlayError
            errors.append(error)
    if not agents:
        for failure in errors:
            if not isinstance(failure, CannotPlayError):
                raise failure
        raise CannotPlayError(
            f"{part_name(factory)} declines a bandit with raw rewards, with or without contexts, "
            "so it has no noise of its own to audit; audit the env's trust model instead "
            f"({errors[0]})"
        )
    for agent in agents.values():
        if not isinstance(agent, Agent):
            raise TypeError(
                f"{part_name(factory)} needs act(obs) and update(obs, action, reward, next_obs)"
            )
    return agents
