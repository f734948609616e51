"""What all the reference agents share."""

from typing import Any, ClassVar, Self

import gymnasium as gym
import numpy as np

import ldp_envs
from ldp_envs._vectors import draw_index
from ldp_envs.jit import helper

_FORMS = {
    "reward": "one reward a step with no context",
    "context": "a context and one reward a step",
    "batch": "rewards released in batches",
    "slate": "clicks on several topics a step",
    "report": "a survey report a step",
}


class Agent:
    """Two methods make an agent: `act` and `update`. It reads the env once and does not keep it.

    `plays` lists the forms of feedback that it can learn from (see `ldp_envs.Feedback`).
    """

    plays: ClassVar[tuple[str, ...]] = ("reward", "context", "report")
    reads_observation: ClassVar[bool] = False
    n_arms: int
    rng: np.random.Generator
    scores: np.ndarray

    def __new__(cls, env: Any = None, *args: Any, **settings: Any) -> Self:
        """On slates, build the top-N subclass that `stands_in_for` exactly this class, if any."""
        if isinstance(env, gym.Env) and ldp_envs.feedback(env).form == "slate":
            for kind in cls.__subclasses__():
                if vars(kind).get("stands_in_for") is cls:
                    return super().__new__(kind)
        return super().__new__(cls)

    def __init__(self, env: gym.Env, *, seed: int | None = None) -> None:
        self.feedback = ldp_envs.feedback(env)
        form, space = self.feedback.form, env.action_space
        if form not in self.plays:
            raise ldp_envs.CannotPlayError(
                f"{type(self).__name__} cannot learn from this environment, which gives "
                f"{_FORMS[form]}; use {', '.join(_able_to_play(form))}"
            )
        if form == "slate":
            self.n_arms = gym.spaces.flatdim(space)
        elif isinstance(space, gym.spaces.Discrete) and space.start == 0:
            self.n_arms = int(space.n)
        else:
            raise ValueError(f"{type(self).__name__} needs arms numbered from 0, got {space}")
        self.rng = np.random.default_rng(seed)
        self.scores = np.zeros(self.n_arms)

    def act(self, obs: np.ndarray) -> Any:
        """Choose an action."""
        raise NotImplementedError

    def update(self, obs: np.ndarray, action: Any, reward: float, next_obs: np.ndarray) -> None:
        """Learn from what the environment released."""
        raise NotImplementedError

    def beliefs(self, obs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each arm's estimated mean reward and its standard error; NaN where there is none."""
        unknown = np.full(self.n_arms, np.nan)
        return self._columns().get("mean", unknown), unknown

    def _columns(self) -> dict[str, np.ndarray]:
        """What `repr` shows of each arm."""
        return {}

    def __repr__(self) -> str:
        title, columns = f"{type(self).__name__} on {self.n_arms} arms", self._columns()
        if not columns:
            return title
        rows = [["arm", *columns]]
        for arm in range(min(self.n_arms, 20)):
            rows.append([str(arm), *(f"{round(cells[arm], 3):g}" for cells in columns.values())])
        table = ["".join(f"{cell:>10}" for cell in row) for row in rows]
        return "\n".join([title, *table, *(["       ..."] if self.n_arms > 20 else [])])


def _able_to_play(form: str) -> list[str]:
    """The names of our agents that learn from this form of feedback."""
    import ldp_agents

    kinds = [getattr(ldp_agents, name) for name in ldp_agents.__all__]
    return sorted({getattr(k, "stands_in_for", k).__name__ for k in kinds if form in k.plays})


@helper
def argmax(scores: np.ndarray, rng: np.random.Generator) -> int:
    """The index of the largest score. Ties are broken at random, never in favour of an index."""
    best, top = 0, scores[0]
    for arm in range(1, len(scores)):
        if scores[arm] > top:
            best, top = arm, scores[arm]
    ties = 0
    for arm in range(len(scores)):
        ties += int(scores[arm] == top)
    if ties > 1:
        for _ in range(draw_index(ties, rng)):
            best += 1
            while scores[best] != top:
                best += 1
    return best
