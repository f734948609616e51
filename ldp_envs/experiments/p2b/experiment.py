"""P2B's experiment: what new users earn from each start, as more users come before them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ldp_envs.checks import check_choice, check_count
from ldp_envs.experiments.p2b.devices import fit_model, play_users
from ldp_envs.experiments.p2b.encoder import Encoder
from ldp_envs.experiments.p2b.privacy import p2b_guarantee, sample_reports, shuffle_reports
from ldp_envs.experiments.p2b.tasks import DIM, N_ACTIONS, TASKS, Task
from ldp_envs.linear import Ridge
from ldp_envs.play import seed_list

if TYPE_CHECKING:
    import pandas as pd

Sampler = Callable[..., np.ndarray]  # `sample_reports`, with its settings filled in

MAX_USERS = 10_000_000
STEPS = 10  # that each user plays
_NEW_USERS = 1000
_CHUNK = 10_000  # users simulated at once
_COLD = Ridge(N_ACTIONS, DIM, 1.0)


def compare_starts(
    tasks: str | Iterable[str] = ("paper", "topics"),
    users: int = 100_000,
    seeds: int | Iterable[int] = 5,
    *,
    n_codes: int = 10,
    participation: float = 0.5,
    threshold: int = 10,
    prefer_clicks: bool = True,
    report: Callable[[float, float], None] | None = None,
) -> "pd.DataFrame":
    """New users' mean click chance from four starts, after 1% to 100% of `users` have played.

    The starts are "cold" (knowing nothing), "warm non-private" (from raw contexts), "warm private"
    (from shuffled codes) and "no context" (the same with a single code).

    Args:
        tasks: "paper", the paper's task, or "topics", one where context matters, or both.
        users: The most users who play before the new ones.
        seeds: A count, or the seeds themselves. Each draws its own instance of a task.
        n_codes: As in `Encoder`.
        participation: As in `sample_reports`, for all three warm starts. So is `prefer_clicks`.
        threshold: As in `shuffle_reports`.
        report: A function that is called with `(done, total)` as the work goes on.

    Returns:
        A DataFrame with the columns `task`, `seed`, `users`, `start` and `reward`.
    """
    import pandas as pd

    tasks = [tasks] if isinstance(tasks, str) else tasks
    names = [check_choice("task", name, TASKS) for name in tasks]
    users = check_count("users", users, MAX_USERS)
    sizes = np.unique(np.geomspace(max(users / 100, 1), users, 7).round().astype(int)).tolist()
    p2b_guarantee(participation, threshold)  # checks both before the long part
    sample = partial(sample_reports, participation=participation, prefer_clicks=prefer_clicks)
    encoders = {"warm private": Encoder(DIM, n_codes), "no context": Encoder(DIM, 1)}
    runs, rows = [(name, seed) for name in names for seed in seed_list(seeds)], []
    for done, (name, seed) in enumerate(runs, 1):
        rng = np.random.default_rng(seed)
        scores = score_starts(TASKS[name](rng), sizes, encoders, sample, threshold, rng)
        rows += [(name, seed, *score) for score in scores]
        if report:
            report(done, len(runs))
    return pd.DataFrame(rows, columns=["task", "seed", "users", "start", "reward"])


def final_rewards(scores: "pd.DataFrame") -> "pd.DataFrame":
    """The mean over seeds at the most users: a row for each task, a column for each start."""
    last = scores[scores["users"] == scores["users"].max()]
    return last.pivot_table("reward", index="task", columns="start", sort=False)


def score_starts(
    task: Task,
    sizes: list[int],
    encoders: dict[str, Encoder],
    sample: Sampler,
    threshold: int,
    rng: np.random.Generator,
) -> Iterator[tuple[int, str, float]]:
    """(users, start, reward) on one instance. Every start meets the same new users."""
    contexts, chances = task.draw(_NEW_USERS, STEPS, rng)
    clicks = rng.random(chances.shape) < chances
    coded = {name: coder.centroids[coder.encode(contexts)] for name, coder in encoders.items()}

    def score(model: Ridge, seen: np.ndarray) -> float:
        return float(_chosen(chances, play_users(model, seen, clicks, rng)).mean())

    cold, sent = score(_COLD, contexts), np.zeros((0, DIM + 2))
    for before, size in zip([0, *sizes], sizes, strict=False):
        sent = np.concatenate([sent, *_reports(task, size - before, sample, rng)])
        raw, actions, rewards = sent[:, :DIM], sent[:, DIM], sent[:, DIM + 1]
        yield size, "cold", cold
        yield size, "warm non-private", score(fit_model(raw, actions, rewards, N_ACTIONS), contexts)
        for name, encoder in encoders.items():
            tuples = np.column_stack([encoder.encode(raw), actions, rewards]).astype(np.int64)
            kept = shuffle_reports(tuples, threshold, rng)  # all that the server sees
            model = fit_model(encoder.centroids[kept[:, 0]], kept[:, 1], kept[:, 2], N_ACTIONS)
            yield size, name, score(model, coded[name])


def _reports(
    task: Task, users: int, sample: Sampler, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """The sampled (context, action, reward) rows of users who start cold, before any encoding."""
    for first in range(0, users, _CHUNK):
        contexts, chances = task.draw(min(_CHUNK, users - first), STEPS, rng)
        clicks = rng.random(chances.shape) < chances
        actions = play_users(_COLD, contexts, clicks, rng)
        steps = np.dstack([contexts, actions, _chosen(clicks, actions)])
        yield sample(steps, rng=rng)


def _chosen(values: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, actions[..., None], axis=-1)[..., 0]
