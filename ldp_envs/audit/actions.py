"""Trials of an agent's actions: two streams of users that differ in one, the target.

The target pays for one arm or for the other. What is seen is the arms of all the other users, who
pay ½ + gap/2 for arm 0 and ½ − gap/2 for arm 1. A target shows only in a choice that could go
either way, so the gap is tuned until one is a toss-up. Laplace noise shows its full ε only in its
tails, so the gap is also tuned until that choice is rare.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ldp_envs.audit.episodes import Player, Script, Stage
from ldp_envs.audit.records import Fields
from ldp_envs.audit.verdict import Trial
from ldp_envs.core.feedback import Context

# One short of a power of two, a horizon uses every level of a tree counter.
HORIZONS = (3, 7, 31, 255, 1023, 4095, 16383)
_ALWAYS = 255  # longer horizons are tried only until the agent is seen to heed its rewards
_SHORT = 64  # steps; a longer episode is slow
_FEW = 16  # users; so few need no tuning, since the target moves a mean far
_FAINT = 1e-3  # a context so short reads the model and teaches it next to nothing
_CHANCES = (0.5, 0.08, 0.92)  # of the watched choice, between the least and the most possible
_NO_RESPONSE = (
    "the agent's actions did not clearly depend on its rewards in {:,} steps, so this audit shows "
    "little. Try a longer horizon."
)


class Target(NamedTuple):
    """What each arm would pay the target, and the length of their context."""

    rewards: tuple[float, float]
    context: float | None = None

    def __str__(self) -> str:
        context = "" if self.context is None else f", with a context of length {self.context:g}"
        return (
            f"one who pays {self.rewards[0]:g} for arm 0 and {self.rewards[1]:g} for arm 1{context}"
        )


class Choice(NamedTuple):
    """The first user whose arm depends on the gap, and their chance of arm 1 at gaps −1 and 1."""

    user: int
    chances: tuple[float, float]


@dataclass(frozen=True)
class Users:
    """The first `count` users of an episode, each with a context of the same `length`."""

    stage: Stage
    count: int
    gap: float = 0.0
    length: float = 1.0

    def script(self) -> Script:
        obs = self.stage.observation(np.array([self.length]), signs=(1, -1))
        rewards = np.tile([0.5 + self.gap / 2, 0.5 - self.gap / 2], (self.count, 1))
        return Script(self.stage, np.tile(obs, (self.count + 1, 1)), rewards)

    def script_with(self, target: Target, place: int) -> Script:
        script, length = self.script(), 1.0 if target.context is None else target.context
        script.rewards[place] = target.rewards
        script.contexts[place] = self.stage.observation(np.array([length]), signs=(1, -1))
        return script

    def __str__(self) -> str:
        text = (
            f"the agent had a horizon of {self.stage.horizon:,}, and served {self.count:,} users. "
            f"The others paid {0.5 + self.gap / 2:.6g} for arm 0 "
            f"and {0.5 - self.gap / 2:.6g} for arm 1"
        )
        if self.stage.context:
            return f"{text}, with {self.stage.context.features} features of length {self.length:g}."
        return f"{text}."


@dataclass
class StreamSearch:
    """Proposes trials. `rewards` are the target's two extremes.

    Attributes:
        notes: What a reader of the verdict should know of the search.
    """

    player: Player
    rewards: tuple[float, float]
    secret_context: bool
    rng: np.random.Generator
    notes: tuple[str, ...] = ()

    def trials(self, contexts: Sequence[Context | None], horizons: Sequence[int]) -> list[Trial]:
        trials: list[Trial] = []
        faint: list[Trial] = []
        errors, heeded, longest = [], False, 0
        for horizon in horizons:
            if heeded and horizon > _ALWAYS:
                break
            everyone = Users(Stage(horizon, contexts[0]), horizon)
            try:
                choice = self._first_choice(everyone)
            except Exception as error:  # many a formula breaks down at a horizon of 3
                errors.append(error)
                self.notes += (f"the horizon {horizon:,} was left out, since it raises {error!r}",)
                continue
            if choice and not heeded and horizon > _SHORT:  # the shorter episodes show nothing
                trials = []
            if choice or horizon <= _ALWAYS or not trials:
                trials += self._on_rewards(everyone, choice, known=heeded)
            if horizon <= _SHORT or len(horizons) == 1:
                faint += self._on_contexts(horizon, contexts)
            heeded, longest = heeded or choice is not None, horizon
        if not trials:
            raise errors[0]
        if not heeded:
            self.notes += (_NO_RESPONSE.format(longest),)
        return trials + faint

    def _on_rewards(self, users: Users, choice: Choice | None, known: bool) -> Iterator[Trial]:
        """`known` says that a shorter horizon has shown a choice already."""
        low, high = self.rewards
        targets = Target((low, high)), Target((high, low))
        gaps, places = {0.0}, {0}
        if users.count < _FEW:
            gaps, places = {-1.0, 0.0, 1.0}, {0, 1}
        if choice and (not known or users.count <= _SHORT or choice.user > _FEW):
            if users.count >= _FEW:
                gaps |= {self._tune(users, choice, chance) for chance in _CHANCES}
            places |= {choice.user - 1, choice.user * 3 // 4, choice.user // 2}
            if users.count > choice.user + _SHORT:  # one trial alone plays the whole episode
                yield self._trial(users, targets, 0, choice)
                users = replace(users, count=choice.user + _SHORT)
        for gap in sorted(gaps):
            for place in sorted(places & set(range(users.count - 1))):
                yield self._trial(replace(users, gap=gap), targets, place, choice)

    def _on_contexts(self, horizon: int, contexts: Sequence[Context | None]) -> Iterator[Trial]:
        """The target alone teaches the model, and the others read it."""
        low, high = self.rewards
        pairs = [(Target((low, high), 1.0), Target((high, low), 1.0))]
        if self.secret_context:
            pairs.append((Target((high, high), 1.0), Target((high, high), 0.0)))
        for context in filter(None, contexts):
            for targets in pairs:
                users = Users(Stage(horizon, context), horizon, length=_FAINT)
                yield self._trial(users, targets, 0, None)

    def _trial(
        self, users: Users, targets: tuple[Target, Target], place: int, choice: Choice | None
    ) -> Trial:
        start = max(place + 1, choice.user - 2 if choice else 0)

        def draw(order: np.ndarray, seed: int) -> Fields:
            views = [
                _view(table, place, start)
                for which, target in enumerate(targets)
                for table in self.player.actions(
                    users.script_with(target, place), int(np.sum(order == which)), 2 * seed + which
                )
            ]
            # Each episode has an agent of its own, so one script can be played after the other.
            rows = np.argsort(np.argsort(order, kind="stable"))
            return {name: np.concatenate([view[name] for view in views])[rows] for name in views[0]}

        slowness = 1 if users.count <= _SHORT else 3
        return Trial(targets, draw, f"user {place + 1:,}", slowness, str(users))

    def _first_choice(self, users: Users) -> Choice | None:
        episodes = 100 if users.count <= _SHORT else 40 if users.count <= _ALWAYS else 16
        low, high = (self._chances(replace(users, gap=gap), episodes) for gap in (-1.0, 1.0))
        pooled = (low + high) / 2
        clear = np.abs(high - low) > 4.5 * np.sqrt(2 * pooled * (1 - pooled) / episodes)
        user = int(clear.argmax())
        return Choice(user, (low[user], high[user])) if clear.any() else None

    def _tune(self, users: Users, choice: Choice, chance: float) -> float:
        """Bisect the gap, to well within what one of the users before the choice can move."""
        low, high, (at_low, at_high) = -1.0, 1.0, choice.chances
        for _ in range(choice.user.bit_length() + 4):
            middle = (low + high) / 2
            seen = self._chances(replace(users, count=choice.user + 1, gap=middle), 40)[-1]
            too_far = (seen - at_low) / (at_high - at_low) > chance
            low, high = (low, middle) if too_far else (middle, high)
        return (low + high) / 2

    def _chances(self, users: Users, episodes: int) -> np.ndarray:
        """How often each user gets arm 1."""
        tables = self.player.actions(users.script(), episodes, int(self.rng.integers(2**30)))
        return np.concatenate(list(tables)).mean(axis=0)


def _view(actions: np.ndarray, place: int, start: int) -> Fields:
    """Some single arms from `start` on, and counts over ever longer runs of the later users.

    The target's own arm is left out: under joint privacy it may depend on their context.
    """
    steps = actions.shape[1]
    view = {f"arm[{t + 1}]": actions[:, t] * 1.0 for t in range(start, min(start + 8, steps))}
    ends = np.geomspace(2, max(steps - start, 2), 10).round().astype(int) + start
    for end in np.unique(ends[ends <= steps]).tolist():
        view[f"sum(arm[{place + 2}..{end}])"] = actions[:, place + 1 : end].sum(axis=1) * 1.0
    return view
