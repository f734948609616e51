"""The one assembler: from a problem and the privacy arguments to the layers of an id."""

import inspect
import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import cast

import gymnasium as gym

from ldp_envs.checks import check_count, check_delta, check_epsilon
from ldp_envs.core.problem import Problem
from ldp_envs.core.protocols import Layer
from ldp_envs.core.registry import build, part_name, squeeze, unbound
from ldp_envs.envs.history import ClickHistory, MeanReport, Released, summarise
from ldp_envs.mechanisms import KRR, Hemisphere
from ldp_envs.mechanisms.base import NUMBER_MECHANISMS, Mechanism, NumberMechanism
from ldp_envs.mechanisms.categories import CategoryMechanism, check_weights
from ldp_envs.mechanisms.custom import AnyMechanism, as_mechanism, as_number_mechanism
from ldp_envs.mechanisms.names import category_mechanism, number_mechanism
from ldp_envs.problems.dataset import LabelledRows
from ldp_envs.problems.env import ProblemEnv
from ldp_envs.problems.funnel import Funnel
from ldp_envs.problems.laws import LawArms
from ldp_envs.problems.linear import LinearArms
from ldp_envs.problems.logged import LoggedRows
from ldp_envs.problems.survey import Survey
from ldp_envs.problems.topics import Topics
from ldp_envs.wrappers import PrivatizeObservation, PrivatizeReward
from ldp_envs.wrappers.batches import BatchRelease
from ldp_envs.wrappers.clicks import PrivatizeClicks
from ldp_envs.wrappers.last_reward import PrivatizeLastReward
from ldp_envs.wrappers.report import PrivatizeReport
from ldp_envs.wrappers.trust import TRUST_MODELS, TrustModel, is_trust_model

Noise = str | AnyMechanism | None  # a name, an object, or None for the usual one
Trust = str | Callable[..., TrustModel]  # a name, a class, or a `functools.partial` of a class

_MOST_PRIVATE_FEATURES = 1_000_000  # an interpreted step then takes about two seconds
_LOCAL_ONLY = {
    Survey: "sends a category",
    Topics: "sends a click on each topic shown",
    Funnel: "makes several moves and one click",
}
_AS_IN = (
    "as in mechanism=Laplace(1.0, low=-3, high=3) or "
    "trust=functools.partial(CentralRelease, low=-3, high=3)"
)
_UNBOUNDED = (
    "noise is scaled to the problem's reward_range, which is unbounded. Bound it, or give the "
    f"bounds to clip to, {_AS_IN}"
)


@dataclass(frozen=True)
class Privacy:
    """An id's arguments on privacy, as the user gave them."""

    epsilon: float | None = None
    delta: float | None = None
    mechanism: Noise = None
    trust: Trust = "local"
    context_epsilon: float = math.inf
    trust_arguments: Mapping[str, object] = field(default_factory=dict)

    @property
    def level(self) -> float:
        """The ε for a part that does not bring its own. Here alone, None means 1."""
        return check_epsilon(1.0 if self.epsilon is None else self.epsilon, allow_inf=True)

    def check_agrees(self, mechanism: Mechanism) -> None:
        """Refuse an ε or δ that was given beside a mechanism object and is not the object's."""
        levels = (
            ("epsilon", self.epsilon, mechanism.epsilon),
            ("delta", self.delta, mechanism.delta),
        )
        for name, given, own in levels:
            if given is not None and given != own:
                raise ValueError(
                    f"{name}={given!r} contradicts mechanism={mechanism!r}; give only one"
                )


def assemble(
    raw: ProblemEnv, privacy: Privacy, observation: str = "summary"
) -> tuple[Released, Layer]:
    """The problem inside its privacy wrappers, and the same inside its summary, if it has one."""
    if privacy.delta:  # allowed where it is not needed, so that one δ serves a whole sweep
        check_delta(privacy.delta, "an env")
    _check_applies(raw, privacy, observation)
    facts = raw.feedback
    if facts.weights is not None:
        reports = PrivatizeReport(raw, _for_categories(privacy, facts.weights))
        return reports, MeanReport(reports)
    if isinstance(raw.problem, Topics):
        chosen, slate = _for_numbers(privacy, facts.reward_range), raw.problem.leaders
        clicks = raw if chosen is None else PrivatizeClicks(raw, chosen, slate)
        return clicks, ClickHistory(clicks, slate)
    if isinstance(raw.problem, Funnel):
        chosen = _for_numbers(privacy, facts.reward_range)
        last = raw if chosen is None else PrivatizeLastReward(raw, chosen)
        return last, last
    released = _with_private_rewards(raw, privacy)
    if isinstance(raw.problem, LawArms) and isinstance(released, TrustModel):
        _check_clipping(raw.problem, released, privacy)
    if context := facts.context:
        epsilon = check_epsilon(privacy.context_epsilon, "context_epsilon", allow_inf=True)
        if epsilon < math.inf:  # all of a user's vectors go as one, so that they cost ε once
            size = gym.spaces.flatdim(raw.observation_space)
            check_count("with context_epsilon, n_arms × dim", size, _MOST_PRIVATE_FEATURES)
            radius = context.radius * math.sqrt(size / context.dim)
            released = PrivatizeObservation(released, Hemisphere(epsilon, size, radius))
        return released, released
    return released, summarise(released, observation)


def why_not(trust: Trust, problem: type[Problem]) -> str | None:
    """Why this trust model cannot apply to such a problem, and what can. None if it can."""
    model = _model(trust)
    name = f"trust={trust if isinstance(trust, str) else part_name(model)!r}"
    for kind, deed in _LOCAL_ONLY.items():
        if issubclass(problem, kind) and model is not PrivatizeReward:
            return (
                f"{name} protects one reward a step, but here a user {deed}; "
                'use trust="local", with a mechanism of your choice'
            )
    in_batches = issubclass(cast(type, unbound(model)), BatchRelease)
    if issubclass(problem, LinearArms | LabelledRows) and in_batches:
        return (
            f"{name} releases sums of many users' rewards, from which no agent can learn what "
            'suits a context; use trust="local", or for a trusted curator the agent joint-linucb, '
            "which adds its own noise"
        )
    return None


def _check_applies(raw: ProblemEnv, privacy: Privacy, observation: str) -> None:
    """Every id takes the same arguments, and none may be ignored in silence."""
    if reason := why_not(privacy.trust, type(raw.problem)):
        raise ValueError(reason)
    if privacy.trust_arguments and _model(privacy.trust) is not TRUST_MODELS["secure"]:
        given = " and ".join(privacy.trust_arguments)
        raise ValueError(f'only trust="secure" takes {given}, not {privacy.trust!r}')
    if privacy.context_epsilon != math.inf:
        _check_can_hide_context(raw)
    if observation != "summary" and raw.feedback.form != "reward":
        raise ValueError(
            f"observation={observation!r} needs a problem with one reward a step and no context"
        )


def _check_can_hide_context(raw: ProblemEnv) -> None:
    if not raw.feedback.context:
        raise ValueError("context_epsilon needs a problem with a context, and this one has none")
    if isinstance(raw.problem, LoggedRows):
        raise ValueError(
            "context_epsilon cannot hide a log's segments, which settle its pools of rows and its "
            "horizon; leave segment out to keep them from the agent"
        )
    if isinstance(raw.problem, LabelledRows) and not raw.problem.declared:
        raise ValueError(
            "context_epsilon cannot hide features whose number and scale are read from the data; "
            "declare the label and every feature in columns, each with its range or its categories"
        )


def _check_clipping(arms: LawArms, model: TrustModel, privacy: Privacy) -> None:
    """Bounds that change the best arm are refused, unless the user chose them."""
    if not (fault := arms.clipping_fault(model.low, model.high)):
        return
    chosen_by = privacy.mechanism if isinstance(model, PrivatizeReward) else privacy.trust
    if isinstance(chosen_by, str | None):  # a name brings no bounds of its own
        raise ValueError(f"the noise {fault}; give wider bounds as low and high, {_AS_IN}")
    warnings.warn(f"The noise {fault}. So regret will grow linearly.", stacklevel=1)


def _model(trust: Trust) -> Callable[..., TrustModel]:
    model = trust if callable(trust) else TRUST_MODELS.find(trust)
    if not is_trust_model(model):
        raise TypeError(f"trust must be a name or a subclass of ldp_envs.TrustModel, got {trust!r}")
    return model


def _with_private_rewards(raw: ProblemEnv, privacy: Privacy) -> Released:
    trust, model = privacy.trust, _model(privacy.trust)
    name = trust if isinstance(trust, str) else part_name(model)
    takes = inspect.signature(model).parameters
    given = {"epsilon": privacy.epsilon, "delta": privacy.delta, **privacy.trust_arguments}
    low, high = raw.feedback.reward_range
    # Our unbounded laws have their means in [0, 1], so named mechanisms clip there.
    usual = (0.0, 1.0) if isinstance(raw.problem, LawArms) else (low, high)
    if "mechanism" in takes:
        given["mechanism"] = _for_numbers(privacy, usual)
        if given["mechanism"] is None:
            return raw
    elif isinstance(trust, str) and usual[1] == math.inf:
        raise ValueError(_UNBOUNDED)
    low, high = usual if isinstance(trust, str) else (low, high)  # a class may bring its own
    if high < math.inf:
        given |= {"low": low, "high": high}
    built = build(model, raw, given=given, fallback={"epsilon": privacy.level})
    _check_written_once(built)
    if "mechanism" in takes:
        return built
    noise = privacy.mechanism
    if noise is not None and not (
        isinstance(noise, str) and squeeze(noise) == squeeze(built._noise)
    ):
        own = f"{built._noise!r} " if built._noise else ""
        raise ValueError(
            f"mechanism={noise!r} contradicts trust={name!r}, which calibrates its own "
            f'{own}noise; leave mechanism out, or use trust="local"'
        )
    if "epsilon" not in takes and privacy.epsilon not in (None, built.epsilon):
        raise ValueError(
            f"epsilon={privacy.epsilon!r} contradicts {name}, which takes none and states "
            f"ε = {built.epsilon:g}"
        )
    return built


def _check_written_once(built: TrustModel) -> None:
    """An id never calls `step` or `reset`, and an audit never calls `advance` or `start`."""
    kind = type(built)
    if "_costs" not in vars(built):
        raise TypeError(
            f"{kind.__name__}.__init__ must call super().__init__(env, trust=..., epsilon=...)"
        )
    for method in ("step", "reset", "advance", "start"):
        if getattr(kind, method) is not getattr(TrustModel, method):
            raise TypeError(
                f"{kind.__name__} must not define {method}: write release, and forget for what "
                "it remembers, so that the env and an audit run the same code"
            )


def _for_numbers(privacy: Privacy, bounds: tuple[float, float]) -> NumberMechanism | None:
    """The mechanism for rewards within these bounds, or None if privacy is off."""
    noise = "rr" if privacy.mechanism is None else privacy.mechanism
    if isinstance(noise, str):
        name = NUMBER_MECHANISMS.spelling(noise)
        if privacy.level == math.inf:
            return None
        if bounds[1] == math.inf:
            raise ValueError(_UNBOUNDED)
        return number_mechanism(name, privacy.level, privacy.delta, *bounds)
    chosen = as_number_mechanism(noise)
    privacy.check_agrees(chosen)
    return chosen


def _for_categories(privacy: Privacy, weights: tuple[float, ...]) -> CategoryMechanism:
    """With privacy off it reports the truth."""
    noise = "krr" if privacy.mechanism is None else privacy.mechanism
    if isinstance(noise, str):
        chosen: Mechanism = category_mechanism(noise, privacy.level, weights)
    else:
        chosen = as_mechanism(noise)
    if not isinstance(chosen, CategoryMechanism):
        raise TypeError(
            f"a survey needs a mechanism for categories, which has n_categories; got {noise!r}"
        )
    if not isinstance(noise, str):
        privacy.check_agrees(chosen)
        check_weights(weights, chosen.n_categories)
    return KRR(math.inf, len(weights)) if chosen.epsilon == math.inf else chosen
