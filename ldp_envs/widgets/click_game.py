"""The rules of `guess_the_click`: a greedy website, Alice's secret, and the attacker's score."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from ldp_envs.play import evaluate

AGENT = "greedy"
RELOADS = 8


class Round(NamedTuple):
    """Whether Alice clicked, and for each later visit whether it was shown her article."""

    clicked: bool
    shown: tuple[bool, ...]


def website(clicked: bool, epsilon: float) -> gym.Env:
    """Alice is its first visitor. The attacker makes every later visit, and never clicks."""
    clicks = np.zeros((1 + RELOADS, 2))
    clicks[0] = clicked
    return gym.make("PrivateAdversarialBandit-v0", table=clicks, epsilon=epsilon, mechanism="rr")


def play_round(epsilon: float, rng: np.random.Generator) -> Round:
    """Alice clicks on the toss of a fair coin."""
    clicked, seed = bool(rng.integers(2)), int(rng.integers(2**62))
    result = evaluate(
        website(clicked, epsilon),
        AGENT,
        [seed],
        engine="python",  # nine steps do not repay compiling
        checkpoints=range(1, RELOADS + 2),
        measure={"views": _views_of_first_article},
    )
    hers, *later = np.diff(result.measures["views"][0], prepend=0)
    return Round(clicked, tuple(bool(article == hers) for article in later))


def _views_of_first_article(agent: Any, _truth: object) -> float:
    return agent.arms.pulls[0]


def best_share(epsilon: float) -> float:
    """The bound e^ε/(1 + e^ε) on how often any attacker guesses a fair coin's click."""
    return 1 / (1 + math.exp(-epsilon))


class Game:
    """The open `round`, and for each ε whether each guess so far was right."""

    def __init__(self, epsilon: float, seed: int | None) -> None:
        self.rng = np.random.default_rng(seed)
        self.guesses: dict[float, list[bool]] = defaultdict(list)
        self.deal(epsilon)

    def deal(self, epsilon: float) -> None:
        self.epsilon, self.round = epsilon, play_round(epsilon, self.rng)

    def guess(self, clicked: bool) -> Round:
        """Score the guess, deal the next round, and give the one that is over."""
        over = self.round
        self.guesses[self.epsilon].append(clicked == over.clicked)
        self.deal(self.epsilon)
        return over
