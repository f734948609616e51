"""Cold start: one new user, several topics shown a step, and a click or none on each."""

from dataclasses import replace

import numpy as np

from ldp_envs._vectors import Numbers, plain
from ldp_envs.checks import MAX_ARMS, check_count
from ldp_envs.core.data_use import DataUse
from ldp_envs.core.problem import Problem
from ldp_envs.jit import compiled
from ldp_envs.problems.arms import Means, choose_means

_TOTAL = "Only the total limits what is learned of the user's tastes."


@compiled
class Topics(Problem):
    """A new user is shown several topics a step, and each click is private.

    The action scores each topic, and the best `n_shown` are shown; a tie goes to the first. The
    raw observation is the step's clicks, topic by topic, and the reward is their sum.

    Args:
        n_topics: How many topics there are; 20 by default.
        n_shown: How many are shown at each step.
        means: The user's chance of clicking on each topic. By default they are drawn.
        instance_seed: Fixes the drawn chances. With None, every reset brings a new user.
        horizon: The steps in an episode.

    Attributes:
        leaders: The topics last shown. It depends on the action alone, so it is no secret.
    """

    two_valued = True

    def __init__(
        self,
        *,
        n_topics: int | None = None,
        n_shown: int = 3,
        means: Means = None,
        instance_seed: int | None = None,
        horizon: int = 200,
    ) -> None:
        self.fresh = means is None and instance_seed is None
        if n_topics is not None:
            n_topics = check_count("n_topics", n_topics, MAX_ARMS)
        means = choose_means(means, n_topics if means is None else None, instance_seed, 20)
        size = len(means)
        if n_topics not in (None, size):
            raise ValueError(f"n_topics={n_topics!r} contradicts the {size} means")
        n_shown = check_count("n_shown", n_shown, size)
        super().__init__(size, horizon)
        self._declared = replace(self._declared, action="scores", n_shown=n_shown)
        clicks = n_shown * self.horizon
        self.data_use = DataUse("click", 1, clicks, (_TOTAL,) if clicks > 1 else (), shared=False)
        self.means[:] = means
        self.leaders, self.shown = np.zeros(n_shown, np.int64), np.zeros(size, np.bool_)
        self.best = 0.0  # the expected clicks of the best slate

    def start(self, obs: np.ndarray) -> None:
        if self.fresh:
            for topic in range(len(self.means)):
                self.means[topic] = self.rng.random()
        self.best = self.show_topics(self.means)
        self.leaders.fill(0)  # they are the user's favourites now, which is a secret

    def regret_of(self, action: np.ndarray) -> float:  # type: ignore[override]
        """This also lists the slate, which the `pull` that follows shows."""
        return max(self.best - self.show_topics(action), 0.0)

    def pull(self, action: np.ndarray, obs: np.ndarray) -> float:  # type: ignore[override]
        obs.fill(0.0)
        clicks = 0.0
        for topic in self.leaders:
            if self.rng.random() < self.means[topic]:
                obs[topic] = 1.0
                clicks += 1
        return clicks

    def _count_pull(self, action: np.ndarray, pulls: np.ndarray) -> None:  # type: ignore[override]
        for topic in self.leaders:
            pulls[topic] += 1

    def show_topics(self, scores: np.ndarray) -> float:
        """List the best scored topics in `leaders`, and return their expected clicks."""
        _find_leaders(plain(scores), self.leaders)
        self.shown.fill(False)
        for leader in self.leaders:
            self.shown[leader] = True
        expected = 0.0
        for topic in range(len(self.means)):  # in one order, so that one slate has one sum
            if self.shown[topic]:
                expected += self.means[topic]
        return expected


def _find_leaders(scores: Numbers, leaders: np.ndarray) -> None:
    """Fill `leaders` with the indices of the largest scores, best first, by insertion."""
    room = len(leaders)
    for topic in range(len(scores)):
        place = min(topic, room)
        while place > 0 and scores[topic] > scores[leaders[place - 1]]:
            if place < room:
                leaders[place] = leaders[place - 1]
            place -= 1
        if place < room:
            leaders[place] = topic
