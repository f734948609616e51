"""`tune`: an agent's best parameters, chosen on seeds that are never reported."""

import functools
import itertools
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import gymnasium as gym
import numpy as np

from ldp_envs.checks import MAX_SEEDS, check_count
from ldp_envs.play.agents import Factory, agent_name, check_parameters, find_agent, with_parameters
from ldp_envs.play.evaluation import evaluate, seed_list
from ldp_envs.play.intervals import confidence_margin

if TYPE_CHECKING:
    import pandas as pd

Grid = Mapping[str, Sequence[object]]  # the values to try of each parameter

FIRST_TUNING_SEED = MAX_SEEDS  # no count of seeds in `evaluate` reaches it
_MAX_COMBINATIONS = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class Tuning:
    """What `tune` returns. Report the `best` on other seeds: here its regret is flattered.

    Attributes:
        agent: The agent's name.
        grid: The values that were tried of each parameter.
        seeds: Those of every combination.
        regret: Final regret, of shape (combinations, seeds).
    """

    agent: str
    grid: Grid
    seeds: tuple[int, ...]
    regret: np.ndarray

    @property
    def best(self) -> dict[str, object]:
        """The combination with the least mean final regret. The first wins a tie."""
        return combinations(self.grid)[int(self.regret.mean(axis=1).argmin())]

    @property
    def at_edge(self) -> tuple[str, ...]:
        """The parameters whose best value is the least or the greatest that was tried."""
        return at_edge(self.best, self.grid)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each combination: its parameters, `regret_mean` and its 95% interval."""
        import pandas as pd

        mean, margin = self.regret.mean(axis=1), confidence_margin(self.regret.T)
        interval = {"regret_ci_low": mean - margin, "regret_ci_high": mean + margin}
        return pd.DataFrame(combinations(self.grid)).assign(regret_mean=mean, **interval)

    def __repr__(self) -> str:
        edge = f", with {' and '.join(self.at_edge)} at the grid's edge" if self.at_edge else ""
        best = with_parameters(self.agent, self.best)
        return f"<Tuning: {best} is the best of {len(self.regret):,}{edge}>"


def tune(
    env: gym.Env,
    agent: str | Factory,
    grid: Mapping[str, Iterable[object]],
    seeds: int | Iterable[int] = 50,
    *,
    engine: str = "auto",
    workers: int | None = None,
    episodes: int | None = None,
) -> Tuning:
    """Play every combination of an agent's parameters under the same seeds, to find the best.

    Tuning reads the true regret, so it is not private. The other arguments are those of `evaluate`.

    Args:
        grid: The values to try of each parameter, such as `{"scale": [0.1, 0.3, 1]}`.
        seeds: A count, meaning 1,000,000 and those after it, which no count in `evaluate` reaches.
            Or the seeds themselves.

    >>> env = gym.make("PrivateBandit-v0", means=[0.75, 0.25], horizon=300)
    >>> tune(env, "epsilon-greedy", {"explore_rate": [0.1, 1]}, 5, engine="python").best
    {'explore_rate': 0.1}
    """
    factory, chosen = find_agent(agent), seed_list(seeds)
    if not np.iterable(seeds):
        chosen = tuple(FIRST_TUNING_SEED + seed for seed in chosen)
    checked, regret = check_grid(grid, factory), []
    for parameters in combinations(checked):
        variant = functools.partial(factory, **parameters)
        result = evaluate(
            env, variant, chosen, engine=engine, workers=workers, checkpoints=1, episodes=episodes
        )
        regret.append(result.regret[:, -1])
    return Tuning(agent_name(factory), checked, chosen, np.array(regret))


def check_grid(grid: object, factory: Factory) -> Grid:
    example = 'as in {"scale": [0.1, 0.3, 1]}'
    if not isinstance(grid, Mapping) or not grid:
        raise ValueError(f"tune needs the values to try of each parameter, {example}, got {grid!r}")
    checked = {}
    for name, values in grid.items():
        if name in ("epsilon", "delta", "rho"):
            raise ValueError(f"{name} is privacy, and tuning would only choose the least of it")
        check_parameters([name], factory, agent_name(factory))
        several = np.iterable(values) and not isinstance(values, str | Mapping)
        listed = list(itertools.islice(values, _MAX_COMBINATIONS + 1)) if several else []
        if not listed:
            raise ValueError(f"tune needs a list of values for {name}, {example}, got {values!r}")
        checked[name] = [x.item() if isinstance(x, np.generic) else x for x in listed]
    check_count(
        "the combinations to tune", math.prod(map(len, checked.values())), _MAX_COMBINATIONS
    )
    return checked


def combinations(grid: Grid) -> list[dict[str, object]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def at_edge(chosen: Mapping[str, object], grid: Grid) -> tuple[str, ...]:
    """The parameters whose chosen value is the least or the greatest of several numbers.

    >>> at_edge({"a": 3, "b": 2, "c": "x"}, {"a": [3, 1], "b": [1, 2, 3], "c": ["x", "y"]})
    ('a',)
    """
    edges = []
    for name, values in grid.items():
        tried = {
            float(x) for x in values if isinstance(x, numbers.Real) and not isinstance(x, bool)
        }
        if len(tried) > 1 and chosen[name] in (min(tried), max(tried)):
            edges.append(name)
    return tuple(edges)
