"""The two halves of a sweep's cell: an env with all its arguments, and an agent with its own."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from ldp_envs.mechanisms import CustomMechanism
from ldp_envs.runs.agents import Factory
from ldp_envs.wrappers.queries import feedback

Trust = str | type  # a name such as "central", or a user's trust model
Noise = str | CustomMechanism | Callable[..., CustomMechanism]  # a name, a mechanism or its class


@dataclass(frozen=True)
class EnvChoice:
    """One env at one point of the axes. Whatever is None is left for the env to decide.

    Attributes:
        title: What tables call it, the same at every point.
        arguments: All but the four on privacy.
    """

    id: str
    title: str
    arguments: Mapping[str, object] = field(default_factory=dict)
    epsilon: float | None = None
    delta: float | None = None
    trust: Trust | None = None
    mechanism: Noise | None = None

    @property
    def trust_name(self) -> str | None:
        return self.trust.__name__ if isinstance(self.trust, type) else self.trust

    def keywords(self) -> dict[str, Any]:
        """All that was given, by the names that the env takes."""
        privacy = {
            "mechanism": self.mechanism,
            "delta": self.delta,
            "trust": self.trust,
            "epsilon": self.epsilon,
        }
        return {**self.arguments, **{k: v for k, v in privacy.items() if v is not None}}

    def make(self) -> gym.Env:
        """The env. A mechanism's class is built to replace the one that the env would use."""
        if not _builds_mechanism(self.mechanism):
            return gym.make(self.id, **self.keywords())
        usual = replace(self, mechanism=None).make()
        if epsilon_of(usual) == math.inf:
            return usual
        assert callable(self.mechanism)
        built = self.mechanism(**_taken_by(self.mechanism, self._offered_to_mechanism(usual)))
        # The env checks that the mechanism has this ε, and takes the δ that it states.
        return replace(self, mechanism=built, delta=None).make()

    def without_privacy(self) -> Self:
        return replace(self, epsilon=math.inf, mechanism=None)

    def _offered_to_mechanism(self, usual: gym.Env) -> dict[str, object]:
        known = feedback(usual)
        offered: dict[str, object] = {"epsilon": epsilon_of(usual), "delta": self.delta}
        if known.weights is not None:
            return offered | {"n_categories": len(known.weights), "weights": known.weights}
        return offered | dict(zip(("low", "high"), known.reward_range, strict=True))


@dataclass(frozen=True)
class AgentChoice:
    """One agent with one value for each of its parameters. `name` is what tables call it."""

    name: str
    factory: Factory
    parameters: Mapping[str, object] = field(default_factory=dict)

    @property
    def adds_own_noise(self) -> bool:
        """Whether it is its own curator, which takes the sweep's ε and sees the raw env."""
        return bool(getattr(self.factory, "adds_own_noise", False))

    def with_privacy(self, epsilon: float, delta: float | None) -> Self:
        privacy = _taken_by(self.factory, {"epsilon": epsilon, "delta": delta or None})
        return replace(self, parameters={**self.parameters, **privacy})

    def bound(self) -> Factory:
        """A `factory(env, seed=...)` with the parameters filled in."""
        if not self.parameters:
            return self.factory
        return functools.partial(self.factory, **self.parameters)


def epsilon_of(env: gym.Env) -> float:
    return float(env.get_wrapper_attr("epsilon"))


def entry_point_of(env_id: str) -> Callable[..., object]:
    """What `gym.make` calls for this id."""
    entry = gym.spec(env_id).entry_point
    return entry if callable(entry) else load_env_creator(str(entry))


def _builds_mechanism(noise: Noise | None) -> bool:
    return isinstance(noise, type) or (callable(noise) and not hasattr(noise, "privatize"))


def _taken_by(function: Callable[..., object], offered: Mapping[str, object]) -> dict[str, object]:
    accepted = inspect.signature(function).parameters
    return {key: value for key, value in offered.items() if key in accepted and value is not None}
