"""What every privacy wrapper shares: its own noise, a closed `info`, and its cost."""

import math
from dataclasses import replace
from typing import Any, ClassVar, cast

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from ldp_envs.accounting import Guarantee, Release
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.feedback import Feedback
from ldp_envs.core.protocols import Layer
from ldp_envs.core.streams import Stream
from ldp_envs.layers.generators import keeps_own_generator
from ldp_envs.layers.ledger import Ledger
from ldp_envs.layers.queries import feedback
from ldp_envs.layers.returns import EpisodeReport, TrueReturns
from ldp_envs.layers.specs import PortableSpec
from ldp_envs.layers.stack import Accounted, is_foreign, layers, ledger

Step = tuple[Any, float, bool, bool, dict[str, object]]
_OWN_GENERATOR = (
    "The noise may come from a generator that the library does not manage, so a copy or a fork "
    "may repeat it; draw from the rng that you are given."
)


class PrivacyWrapper(gym.Wrapper, Accounted):
    """Releases one channel of an environment through noise.

    `info` is emptied and `render` refused, since either may carry what the noise hides. With
    stable-baselines3's `Monitor` inside, the last step's `info` sums up the released rewards.

    Args:
        costs: What it spends on one step's person.
        conditions: Sentences that say what its guarantee rests on.

    Attributes:
        epsilon: The sum of the costs. It cannot be changed.
        delta: The same for δ.
    """

    protects: ClassVar[str]
    feedback: Feedback
    epsilon: float = math.inf
    delta: float = 0.0

    def __init__(
        self,
        env: gym.Env,
        trust: str,
        costs: tuple[Release, ...],
        conditions: tuple[str, ...] = (),
    ) -> None:
        inside = list(layers(env))
        for layer in inside:
            if isinstance(layer, Accounted):
                layer._admit(type(self).__name__, self.protects)
        gym.Wrapper.__init__(self, env)
        self._below = cast(Layer, env)  # only inside a registered id are its methods called
        self.metadata = {**env.metadata, "render_modes": []}
        self.feedback = feedback(env)
        self._trust, self._costs, self._conditions = trust, costs, conditions
        self.epsilon, self.delta = Guarantee(costs).epsilon, Guarantee(costs).delta
        # Stacked wrappers differ in depth, so each draws from a stream of its own.
        self._stream = Stream(f"wrapper-{sum(isinstance(x, PrivacyWrapper) for x in inside)}")
        self.rng = self._stream.rng
        self._handed, self._report = TrueReturns(), EpisodeReport(env)

    def _ledger(self) -> Ledger:
        inner = ledger(self.env)
        mine = (
            Guarantee(self._costs, self._trust).repeated(self._times_released(inner.use)).releases
        )
        before = tuple(r for r in inner.releases if r.channel == self.protects)
        others = tuple(r for r in inner.releases if r.channel != self.protects)
        # Noise on noise is post-processing of the first release, and the second is private
        # whatever it is fed. So on one channel the better of the two holds; channels add up.
        # But a foreign wrapper may feed it one person's value many times (frame stacking), or pass
        # that value round it. Then only the first release can be vouched for.
        mixed, earlier = any(map(is_foreign, layers(self.env))), Guarantee(before).epsilon
        if earlier <= Guarantee(mine).epsilon or (mixed and earlier < math.inf):
            return inner
        own_noise = (_OWN_GENERATOR,) if keeps_own_generator(self) else ()
        return replace(
            inner,
            releases=others + mine,
            # More noise does not make an inner curator forget the raw data.
            trust=inner.trust if inner.releases and self._trust == "local" else self._trust,
            conditions=self._conditions + own_noise + inner.conditions,
            exposed=inner.exposed or mixed,
        )

    def _times_released(self, use: DataUse) -> int:
        """How often an episode spends the costs on one unit."""
        return use.uses

    def __setattr__(self, name: str, value: object) -> None:
        stated = name in ("epsilon", "delta", "mechanism", "low", "high") and name in vars(self)
        if name == "protects" or (stated and value != vars(self)[name]):
            raise AttributeError(f"{name} is fixed; build a new {type(self).__name__} instead")
        super().__setattr__(name, value)

    def _seed_streams(self, seed: int | None) -> None:
        self._stream.reset(seed)

    def _restart(self) -> None:
        """Forget the last episode."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, object] | None = None
    ) -> tuple[Any, dict[str, object]]:
        self._seed_streams(seed)
        self._restart()
        obs, _ = self.env.reset(seed=seed, options=options)
        self._handed.restart()
        self._report.restart()
        return obs, {}

    def step(self, action: Any) -> Step:
        checked = self._checked(action)
        raw, reward, terminated, truncated, _ = self.env.step(action)
        self._handed.current += float(reward)
        obs, released = self._release_step(checked, raw, float(reward))
        info = self._report.after_step(released, terminated or truncated)
        return obs, released, bool(terminated), bool(truncated), info

    def _checked(self, action: Any) -> Any:
        """The action as `_release_step` takes it."""
        return action

    def _release_step(self, action: Any, obs: Any, reward: float) -> tuple[Any, float]:
        """The observation and the reward that the agent gets in place of these."""
        raise NotImplementedError

    def reseed(self, seed: int | None) -> None:
        self._seed_streams(seed)
        self._below.reseed(seed)

    def start(self, obs: np.ndarray) -> None:
        self._restart()
        self._below.start(obs)

    def advance(self, action: Any, obs: np.ndarray) -> float:
        raise NotImplementedError

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        spec = super().spec
        return PortableSpec.of(spec) if type(spec) is EnvSpec else spec

    @property
    def render_mode(self) -> None:  # type: ignore[override]
        return None

    def render(self) -> None:
        raise RuntimeError(
            f"{type(self).__name__} does not render: a picture could show the secret"
        )
