"""The env behind every registered id."""

import math
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from ldp_envs.accounting import Guarantee
from ldp_envs.checks import check_choice, check_epsilon
from ldp_envs.envs.screen import RENDER_FPS, RENDER_MODES, Screen
from ldp_envs.mechanisms import Hemisphere
from ldp_envs.mechanisms.names import resolve_number_mechanism
from ldp_envs.problems.base import Episodic
from ldp_envs.wrappers import PrivatizeObservation, PrivatizeReward
from ldp_envs.wrappers.queries import feedback, guarantee, problem_of


class PrivateEnv(Episodic):
    """A plain env that owns its problem and wrappers.

    Were the wrappers outside, `.unwrapped` and `gym.make_vec` would reach the raw problem.

    Args:
        released: The problem inside its privacy wrappers.
        summary: A layer around `released` that turns past releases into the observation.
        notes: Changes to the wrappers' guarantee, as `unit`, `units_per_user` and more `caveats`.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, released: Any, summary: Any = None, render_mode: str | None = None, **notes: Any
    ) -> None:
        self._inner_layer = released
        self._pipeline = released if summary is None else summary
        self._notes = notes
        self._truth, self._past_regret = problem_of(released).regret, 0.0
        self.shows_history = summary is not None
        self.feedback = feedback(released)
        horizon = self.feedback.horizon or 0
        super().__init__(horizon, self._pipeline.observation_space, released.action_space)
        self.render_mode, self._screen = render_mode, None
        if render_mode is not None:
            arms = range(gym.spaces.flatdim(self.action_space))
            names = getattr(self, "label_names", [str(arm) for arm in arms])
            mode = check_choice("render_mode", render_mode, RENDER_MODES)
            self._screen = Screen(mode, self.feedback, names, summary)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        first = super().reset(seed=seed, options=options)
        if self._screen:
            self._screen.clear()
        return first

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        outcome = super().step(action)
        if self._screen:
            self._screen.record(action, outcome[1])
        return outcome

    def render(self) -> Any:
        """Each arm's released rewards so far. Nothing here is hidden from the agent."""
        if self._screen is None:
            raise ValueError(f"give gym.make a render_mode, one of {', '.join(RENDER_MODES)}")
        return self._screen.render()

    def close(self) -> None:
        if self._screen:
            self._screen.close()

    def _guarantee(self) -> Guarantee:
        stated = guarantee(self._inner_layer)
        notes = {**self._notes, "caveats": stated.caveats + self._notes.get("caveats", ())}
        return replace(stated, **notes) if stated.releases else stated

    @property
    def epsilon(self) -> float:
        """The privacy level of one released reward. It cannot be assigned."""
        return self.feedback.epsilon

    def reseed(self, seed: int | None) -> None:
        self._pipeline.reseed(seed)

    @property
    def _total_regret(self) -> float:
        """Over all episodes, for evaluators who look only after an automatic reset."""
        return self._past_regret + float(self._truth[0])

    def start(self, obs: np.ndarray) -> None:
        self._past_regret = self._total_regret
        self._pipeline.start(obs)

    def advance(self, action: Any, obs: np.ndarray) -> float:
        reward: float = self._pipeline.advance(action, obs)
        return reward

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {self.action_space}, horizon {self.horizon:,}. "
            f"{self._guarantee()}>"
        )


def with_private_rewards(
    env: gym.Env, mechanism: Any, epsilon: float | None, delta: float | None
) -> gym.Env:
    chosen = resolve_number_mechanism(mechanism, epsilon, delta)
    return env if chosen is None else PrivatizeReward(env, chosen)


def with_private_contexts(env: gym.Env, context_epsilon: float) -> gym.Env:
    """Release all of a user's feature vectors as one, so that they cost `context_epsilon` once."""
    if check_epsilon(context_epsilon, "context_epsilon", allow_inf=True) == math.inf:
        return env
    context, size = feedback(env).context, gym.spaces.flatdim(env.observation_space)
    assert context is not None
    radius = math.sqrt(size / context.dim)
    return PrivatizeObservation(env, Hemisphere(context_epsilon, size, radius))
