"""What all the reference agents share."""

import inspect
import math
from typing import ClassVar, Self

import gymnasium as gym
import numpy as np

import ldp_envs

_ROUNDING = 1e-6  # of a release that has been through a float32
_FORMS = {
    "reward": "one reward a step with no context",
    "context": "a context and one reward a step",
    "batch": "rewards released in batches",
    "slate": "clicks on several topics a step",
    "report": "a survey report a step",
    "path": "one reward at the end of each user's path",
}


class Agent:
    """Two methods make an agent: `act` and `update`. It reads the env once and does not keep it.

    `plays` lists the forms of feedback that it can learn from (see `ldp_envs.Feedback`).
    It has `n_arms`, `n_shown`, the env's `feedback` and an `rng` from its seed.
    `scores` is room for one number an arm, so that `act` need make no new array.
    """

    plays: ClassVar[tuple[str, ...]] = ("reward", "context", "report")
    reads_batches: ClassVar[bool] = False  # whether it knows that a step may be held back

    def __new__(cls, *args: object, **settings: object) -> Self:
        if "epsilon" in settings:
            _check_takes_epsilon(cls)
        return super().__new__(cls)

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        self.feedback = ldp_envs.feedback(env)
        form, space = self.feedback.form, env.action_space
        if form not in self.plays:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} cannot learn from this environment, which gives "
                f"{_FORMS[form]}; use {', '.join(_able_to_play(form, type(self).__name__))}"
            )
        if form == "batch" and self.feedback.altered:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} reads sums of batches, and a wrapper around the "
                "environment changes them; remove the wrapper"
            )
        if form == "slate":
            self.n_arms = gym.spaces.flatdim(space)
        elif isinstance(space, gym.spaces.Discrete) and space.start == 0:
            self.n_arms = int(space.n)
        else:
            raise ValueError(f"{type(self).__name__} needs arms numbered from 0, got {space}")
        self.n_shown = self.feedback.n_shown
        self.rng = ldp_envs.make_rng(seed)
        self.scores = np.zeros(self.n_arms)
        low, high = self.feedback.release_range
        slack = _ROUNDING * max(abs(low), abs(high))
        self._expected = low - slack, high + slack

    def act(self, obs: np.ndarray) -> int:
        """Choose an action."""
        raise NotImplementedError

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        """Learn from what the environment released."""
        raise NotImplementedError

    def known_horizon(self) -> int:
        """T, for the rules that need it."""
        if self.feedback.horizon is None:
            raise ldp_envs.CannotPlayError(f"{type(self).__name__} needs an env with a horizon")
        return self.feedback.horizon

    @ldp_envs.compiles_as(lambda self, action: None)
    def check_arm(self, action: int) -> None:
        """The part of `check_step` that never looks at the reward, for when that is private."""
        if not 0 <= action < self.n_arms:
            raise ValueError(f"action must be an arm from 0 to {self.n_arms - 1}, got {action!r}")

    @ldp_envs.compiles_as(lambda self, action, reward: None)
    def check_step(self, action: int, reward: float) -> None:
        """Call it first in `update`. The compiled loop skips it, and checks each step itself."""
        self.check_arm(action)
        if not math.isfinite(reward):
            raise ValueError(f"reward must be a finite number, got {reward!r}")
        low, high = self._expected
        if self.feedback.altered or not low <= reward <= high:
            cause = (
                "a wrapper changes the rewards to an unknown scale"
                if self.feedback.altered
                else f"a reward of {reward:g} is outside the release_range of feedback(env)"
            )
            raise ValueError(
                f"{type(self).__name__} cannot tell how much to explore, because {cause}; "
                "remove what changes them, or give that wrapper an attribute `feedback` with their "
                "reward_range and release_range"
            )

    def beliefs(self, obs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each arm's estimated mean reward and its standard error; NaN where there is none."""
        unknown = np.full(self.n_arms, np.nan)
        return self.columns().get("mean", unknown), unknown

    def last_scores(self) -> np.ndarray:
        """The index or draw of each arm that the latest `act` compared; NaN where there is none."""
        return self.scores.copy() if self.scores.any() else np.full(self.n_arms, np.nan)

    def columns(self) -> dict[str, np.ndarray]:
        """What `print(agent)` shows of each arm."""
        return {}

    def __repr__(self) -> str:
        title, columns = f"{type(self).__name__} on {self.n_arms} arms", self.columns()
        if not columns:
            return title
        rows = [["arm", *columns]]
        for arm in range(min(self.n_arms, 20)):
            rows.append([str(arm), *(f"{round(cells[arm], 3):g}" for cells in columns.values())])
        table = ["".join(f"{cell:>10}" for cell in row) for row in rows]
        return "\n".join([title, *table, *(["       ..."] if self.n_arms > 20 else [])])


def _check_takes_epsilon(kind: type[Agent]) -> None:
    """Textbooks call the chance of exploring ε, so newcomers pass it under that name."""
    takes = inspect.signature(kind.__init__).parameters
    if "epsilon" not in takes and all(each.kind != each.VAR_KEYWORD for each in takes.values()):
        hint = "; the chance of exploring is explore_rate" if "explore_rate" in takes else ""
        raise TypeError(
            f"{kind.__name__} takes no epsilon, which is the environment's privacy level{hint}"
        )


def _able_to_play(form: str, refused: str) -> list[str]:
    """The names of our agents that learn from this form of feedback."""
    import ldp_agents

    names = []
    for name in sorted(ldp_agents.__all__):
        kind = getattr(ldp_agents, name)
        if "name" in vars(kind) and form in kind.plays:
            names.append(f"ldp_agents.{name}" if name == refused else name)  # ours, not a copy
    return names
