"""Tune privacy-blind rules on the homework's tasks, and score them beside its solution.

A rule is blind if it is not told ε or the size of the noise, so it has one setting for all three
tasks. It is tuned on training instances, and then graded as a class is, under fresh secret seeds.
Target: each band lies at least two standard errors from the solution and from each blind rule,
with the solution above the top band and the rules below it. It takes about 10 minutes.
"""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path

import gymnasium as gym
import numpy as np
from timing import show

from ldp_envs import compiled, feedback
from ldp_envs.experiments.suite import Scorecard, choose_tasks, rank_agents
from ldp_envs.experiments.suite.playing import play
from ldp_envs.play import Factory
from ldp_envs.wrappers import Schedule

ROOT = Path(__file__).parents[1]
TASKS = choose_tasks(version=3)
SECRET_SEEDS = (80417265093318, 27182818284590, 31415926535897)
FIRST_TRAINING_SEED = 1000  # past the public instances
ROUNDS = ((60, 16), (250, 4), (1000, 1))  # instances of each task, and settings that go on


@compiled
class BlindRule:
    """Plays a whole batch of the arm with the largest mean plus `bonus`.

    Every arm first gets `tries` pulls. With `clip`, a release is clipped to its batch's range.
    """

    reads_batches = True

    def __init__(self, env: gym.Env, *, seed: int, c: float, tries: int, clip: bool) -> None:
        n_arms = gym.spaces.flatdim(env.action_space)
        self.c, self.tries, self.clip = c, tries, clip
        self.share = (feedback(env).horizon or 0) / n_arms
        self.rng, self.schedule = np.random.default_rng(seed), Schedule(n_arms)
        self.sums, self.squares, self.pulls, self.indices = np.zeros((4, n_arms))
        self.choice = 0

    def bonus(self, arm: int) -> float:
        raise NotImplementedError

    def act(self, obs: np.ndarray) -> int:
        return self.choice

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        size = self.schedule.count_pull(action)
        if not size:
            return
        total = min(max(reward, 0.0), size) if self.clip else reward
        self.sums[action] += total
        self.squares[action] += total**2 / size
        self.pulls[action] += size
        for arm in range(len(self.pulls)):
            if self.pulls[arm] < self.tries:
                self.indices[arm] = math.inf
            else:
                self.indices[arm] = self.sums[arm] / self.pulls[arm] + self.bonus(arm)
        self.choice = int(self.indices.argmax())


@compiled
class RootBonus(BlindRule):
    """c/√n."""

    def bonus(self, arm: int) -> float:
        return self.c / math.sqrt(self.pulls[arm])


@compiled
class Moss(BlindRule):
    """c·√(ln(T/Kn)/n), until the arm has had its share of the horizon."""

    def bonus(self, arm: int) -> float:
        pulls = self.pulls[arm]
        return self.c * math.sqrt(max(math.log(self.share / pulls), 0.0) / pulls)


@compiled
class GaussianThompson(BlindRule):
    """A normal draw with the standard deviation c/√n, made anew for each batch."""

    def bonus(self, arm: int) -> float:
        return self.c * self.rng.standard_normal() / math.sqrt(self.pulls[arm])


@compiled
class MeasuredSpread(BlindRule):
    """c·√(v/n) + c²/n, for the variance v that the arm's batches show: it measures the noise."""

    def bonus(self, arm: int) -> float:
        pulls = self.pulls[arm]
        squared_errors = max(self.squares[arm] - self.sums[arm] ** 2 / pulls, 0.0)
        variance = squared_errors / self.schedule.batch[arm]
        return self.c * math.sqrt(variance / pulls) + self.c**2 / pulls


@functools.cache
def training_regret(rule: Factory, task: int, instances: int) -> float:
    seeds = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + instances)
    return float(play(rule, TASKS[task], seeds, workers=1).regret[:, -1].mean())


@functools.cache
def settings(rule: type[BlindRule]) -> list[functools.partial[BlindRule]]:
    grid = itertools.product((0.7, 1, 1.4, 2, 2.8, 4, 5.6), (1, 15, 63, 255), (False, True))
    return [functools.partial(rule, c=c, tries=tries, clip=clip) for c, tries, clip in grid]


def tune(rule: type[BlindRule], tasks: Sequence[int]) -> Factory:
    """The setting with the best mean score on these tasks. Each round gives fewer a longer test."""
    left = settings(rule)
    for instances, kept in ROUNDS:
        losses = [
            sum(math.log2(training_regret(setting, task, instances)) for task in tasks)
            for setting in left
        ]
        left = [left[i] for i in np.argsort(losses)[:kept]]
    names = ", ".join(TASKS[task].name for task in tasks)
    print(f"{rule.__name__} on {names}: {left[0].keywords}", flush=True)
    return left[0]


def tuned_for_each_epsilon(rule: type[BlindRule]) -> Factory:
    """Not blind: it looks its setting up by ε, and so shows what knowing the noise is worth."""
    table = {task.arguments["epsilon"]: tune(rule, [i]) for i, task in enumerate(TASKS)}
    return lambda env, seed: table[feedback(env).epsilon](env, seed=seed)


def standard_error(card: Scorecard) -> float:
    """Of the mean score. Under a secret seed no two tasks share an instance."""
    return math.hypot(*(row.score.margin for row in card.rows if row.score)) / 1.96 / len(card.rows)


def main() -> None:
    assignment = (ROOT / "docs" / "homework.md").read_text("utf-8")
    bands = [float(band) for band in re.findall(r"score of at least ([\d.]+)", assignment)]
    rules = (RootBonus, Moss, GaussianThompson, MeasuredSpread)
    blind = {rule.__name__: tune(rule, range(len(TASKS))) for rule in rules}
    files = {n: f"{ROOT}/examples/homework/{n}.py:Agent" for n in ("solution", "starter")}
    agents = {**files, **blind, "Moss for each ε": tuned_for_each_epsilon(Moss)}
    rankings = [rank_agents(agents, version=3, seed=seed, workers=1) for seed in SECRET_SEEDS]

    print(f"\nMean score ± its standard error, under each secret seed. The bands are {bands}.")
    for name in (card.agent for card in rankings[0].cards):
        cards = [ranking[name] for ranking in rankings]
        cells = [f"{card.mean_score:.2f} ± {standard_error(card):.2f}" for card in cards]
        reached = sum(min(card.mean_score for card in cards) >= band for band in bands)
        print(f"| {name} | {' | '.join(cells)} | {reached} of {len(bands)} bands |")
    for name in ("solution", *blind):
        cards = [ranking[name] for ranking in rankings]
        gap = min(abs(c.mean_score - band) / standard_error(c) for c in cards for band in bands)
        right_side = all((c.mean_score > max(bands)) == (name == "solution") for c in cards)
        show(f"{name}: standard errors to the nearest band", f"{gap:.1f}", gap >= 2 and right_side)


if __name__ == "__main__":
    main()
