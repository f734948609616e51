"""What every privacy wrapper shares: its own noise, a closed `info`, and its guarantee."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from ldp_envs.accounting import Guarantee, Release
from ldp_envs.core.data_use import UNDECLARED, DataUse
from ldp_envs.core.streams import Stream
from ldp_envs.problems.base import Episodic, Problem
from ldp_envs.wrappers.queries import feedback, guarantee, layers

FOREIGN = (
    "This holds for one step's value alone: the environment's other channels, "
    "flags and later steps may tell the same secret."
)
# Wrappers that take one inner step a step, and leave its observation and reward as they are.
_TRANSPARENT = {
    "gymnasium.wrappers.common.OrderEnforcing",
    "gymnasium.wrappers.common.PassiveEnvChecker",
    "gymnasium.wrappers.common.RecordEpisodeStatistics",
    "gymnasium.wrappers.common.TimeLimit",
    "stable_baselines3.common.monitor.Monitor",
}


def is_foreign(layer: Any) -> bool:
    """Whether this is a layer that might repeat a value, mix steps or copy between channels."""
    if isinstance(layer, Episodic) and hasattr(type(layer), "_guarantee"):
        # A subclass of one of our ids that steps in its own way is a wrapper in all but name.
        methods = (getattr(type(layer), name) for name in ("reset", "step", "start", "advance"))
        return not all(method.__module__.startswith("ldp_envs.") for method in methods)
    name = f"{type(layer).__module__}.{type(layer).__name__}"
    known = name in _TRANSPARENT or hasattr(type(layer), "_guarantee")
    return isinstance(layer, gym.Wrapper) and not known


def data_use(env: gym.Env) -> DataUse:
    """Whose data the env holds and how often, for an agent that states a guarantee of its own."""
    *_, problem = inside = list(layers(env))
    use = UNDECLARED
    if isinstance(problem, Problem):
        use = DataUse(uses=getattr(problem, "uses", 1), **getattr(env.unwrapped, "_notes", {}))
    # Someone else's wrapper may spread one user's data over several steps.
    return replace(use, caveats=(*use.caveats, FOREIGN)) if any(map(is_foreign, inside)) else use


class PrivacyWrapper(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Releases one channel of an environment through noise.

    `info` is emptied and `render` refused, since either may carry what the noise hides.
    Subclasses write `_costs` and `step`, and `advance` for the compiled loop (`problems.base`).
    """

    protects: ClassVar[str]
    env: Any
    rng: np.random.Generator

    def __init__(self, env: gym.Env, trust: str = "local") -> None:
        inside = list(layers(env))
        if any(getattr(layer, "shows_history", False) for layer in inside):
            raise ValueError(
                f"{type(self).__name__} cannot wrap {env.unwrapped}: its rewards and the history "
                "summary in its observation tell the same secret, so hiding one protects nothing. "
                "Give epsilon and mechanism to gym.make instead."
            )
        if any(getattr(layer, "caps_spending", False) for layer in inside):
            raise ValueError(f"put PrivacyBudget around {type(self).__name__}, not inside it")
        gym.Wrapper.__init__(self, env)
        self.metadata = {**env.metadata, "render_modes": []}
        self.feedback = feedback(env)
        self._trust = trust
        # Stacked wrappers differ in depth, so each draws from a stream of its own.
        self._stream = Stream(f"wrapper-{sum(isinstance(x, PrivacyWrapper) for x in inside)}")
        self.rng = self._stream.rng

    def _costs(self) -> tuple[Release, ...]:
        """What this wrapper spends on one step's person."""
        raise NotImplementedError

    def _guarantee(self) -> Guarantee:
        inner, inside = guarantee(self.env), list(layers(self.env))
        problem = inside[-1]
        uses = getattr(problem, "uses", 1) if isinstance(problem, Problem) else 1
        mine = Guarantee(self._costs(), self._trust).repeated(uses).releases
        before = tuple(r for r in inner.releases if r.channel == self.protects)
        others = tuple(r for r in inner.releases if r.channel != self.protects)
        # Noise on noise is post-processing of the first release, and the second is private
        # whatever it is fed. So on one channel the better of the two holds; channels add up.
        # But a foreign wrapper may feed it one person's value many times (frame stacking), or pass
        # that value round it. Then only the first release can be vouched for.
        mixed, earlier = any(map(is_foreign, inside)), Guarantee(before).epsilon
        if earlier <= Guarantee(mine).epsilon or (mixed and earlier < math.inf):
            return inner
        # More noise does not make an inner curator forget the raw data.
        trust = inner.trust if inner.releases and self._trust == "local" else self._trust
        stated = replace(inner, releases=others + mine, trust=trust)
        if not inner.releases:  # one of our ids with privacy off has kept its notes to itself
            stated = replace(stated, **getattr(self.env.unwrapped, "_notes", {}))
        if (mixed or not isinstance(problem, Problem)) and FOREIGN not in stated.caveats:
            stated = replace(stated, caveats=(*stated.caveats, FOREIGN))
        return qualify(stated, problem) if isinstance(problem, Problem) else stated

    @property
    def epsilon(self) -> float:
        """What this wrapper alone spends on one step."""
        return Guarantee(self._costs()).epsilon

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("epsilon", "delta", "protects") or (name == "mechanism" and name in vars(self)):
            raise AttributeError(f"{name} is fixed; build a new {type(self).__name__} instead")
        super().__setattr__(name, value)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._stream.reset(seed)
        obs, _ = self.env.reset(seed=seed, options=options)
        return obs, {}

    def reseed(self, seed: int | None) -> None:
        self._stream.reset(seed)
        self.env.reseed(seed)

    def start(self, obs: np.ndarray) -> None:
        self.env.start(obs)

    @property
    def render_mode(self) -> None:  # type: ignore[override]
        return None

    def render(self) -> None:
        raise RuntimeError(
            f"{type(self).__name__} does not render: a picture could show the secret"
        )


_VISIBLE = "Only the reward is protected: the features are visible."
_RAW_REWARD = "The features are noised, but the raw reward depends on them."


def qualify(stated: Guarantee, problem: Problem) -> Guarantee:
    """Say what is left open when a user of one of our problems has both features and a reward."""
    if problem.feedback.context is None:
        return stated
    caveats = tuple(text for text in stated.caveats if text not in (_VISIBLE, _RAW_REWARD))
    if stated.protects == "reward":
        return replace(stated, caveats=(_VISIBLE, *caveats))
    if stated.protects == "observation":
        raw = Release("reward", math.inf)
        return replace(stated, releases=(*stated.releases, raw), caveats=(_RAW_REWARD, *caveats))
    return replace(stated, caveats=caveats)
