"""One agent's results."""

import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ldp_envs.experiments.suite.reference import Yardstick, stored_yardstick
from ldp_envs.experiments.suite.scores import FORMULAS, MEANINGS, Score
from ldp_envs.experiments.suite.tasks import Task
from ldp_envs.reports.pages import page
from ldp_envs.store import versions

if TYPE_CHECKING:
    import pandas as pd

SEED_COLUMNS = ["suite_version", "agent", "task", "seed", "regret", "uniform_regret"]


class Table(NamedTuple):
    """Text for a terminal or a page. The first two columns are words, and the rest numbers."""

    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class TaskScore:
    """How one task went: a row of a `Scorecard`.

    Attributes:
        task: The `Task`.
        status: "played", "skipped" (the agent declined) or "failed".
        score: The score as `.value`, and half the width of its 95% interval as `.margin`. Higher is
            better, and uniform play scores 0. It is None unless the task was played.
        regret: Mean regret at the horizon; None unless played.
        reason: Why the task was skipped or failed.
        regrets: Each seed's regret at the horizon; empty unless played.
        engine: "compiled" or "python", or "stored" if all the seeds came from the store.
        measured: What uniform play and the reference agents did on these instances. Read it
            through `best` and `greedy`.
    """

    task: Task
    status: str
    score: Score | None = None
    regret: float | None = None
    reason: str = ""
    regrets: tuple[float, ...] = field(default=(), repr=False)
    engine: str = field(default="", compare=False)
    measured: Yardstick | None = field(default=None, repr=False)

    @property
    def yardstick(self) -> Yardstick:
        return self.measured or stored_yardstick(self.task)

    @property
    def best(self) -> tuple[str, Score]:
        """The name and score of the best reference agent, on the same instances."""
        return self.yardstick.best

    @property
    def greedy(self) -> tuple[str, Score] | None:
        """The name and score of the best tuned greedy rule, or None outside version 2."""
        return self.yardstick.greedy


@dataclass(frozen=True)
class Scorecard:
    """One agent's results, from `run_suite`. `card["local"]` is that task's `TaskScore`.

    Attributes:
        agent: The agent's name.
        rows: A `TaskScore` for each task.
        version: The version of the suite.
        secret: Whether a secret seed drew the instances. The card does not hold that seed.
        versions: The versions of the packages that decide the numbers, such as NumPy.
    """

    agent: str
    rows: tuple[TaskScore, ...]
    version: int = 1
    secret: bool = False
    versions: Mapping[str, str] = field(default_factory=versions, compare=False)

    def __getitem__(self, name: str) -> TaskScore:
        return {row.task.name: row for row in self.rows}[name]

    def __repr__(self) -> str:
        return f"<Scorecard: {self.agent} on suite v{self.version}, {self.tally}>"

    def _repr_html_(self) -> str:
        return page("scores.html", scores=self, caption=self.title).decode()

    @property
    def title(self) -> str:
        return f"{self.agent} on suite v{self.version}: {self.tally}"

    @property
    def tally(self) -> str:
        """Such as "12 played, 1 skipped"."""
        counts = Counter(row.status for row in self.rows)
        return ", ".join(f"{counts[s]} {s}" for s in ("played", "skipped", "failed") if counts[s])

    @property
    def mean_score(self) -> float:
        """The mean over the tasks. A skipped or failed one counts as 0, like chance."""
        return statistics.fmean(row.score.value if row.score else 0.0 for row in self.rows)

    @property
    def legend(self) -> str:
        """How to read the scores."""
        drawn = " A secret seed drew the instances." * self.secret
        meaning = f"{FORMULAS[self.version]}, ± its 95% interval: {MEANINGS[self.version]}"
        unplayed = "In the mean, a task that was not played counts as 0."
        return f"A score is {meaning}.{drawn} {unplayed}"

    def problems(self) -> list[tuple[str, str, str]]:
        """`(status, task names, reason)` for each distinct reason to skip or fail."""
        names: dict[tuple[str, str], list[str]] = {}
        for row in self.rows:
            if row.reason:
                names.setdefault((row.status, row.reason), []).append(row.task.name)
        return [(status, ", ".join(tasks), reason) for (status, reason), tasks in names.items()]

    def table(self) -> Table:
        header = ["task", "privacy", "score", "best reference", "by"]
        rows = []
        for row in self.rows:
            rows.append([row.task.name, row.task.privacy, str(row.score or row.status)])
            for name, earned in filter(None, (row.best, row.greedy)):
                rows[-1] += [str(earned), name]
        means = [cell for _, mean, _ in self.marks() for cell in (f"{mean:z.2f}", "")]
        rows.append(["(mean)", "", f"{self.mean_score:z.2f}", *means])
        return Table(header + ["best greedy", "by"] * bool(self.rows[0].greedy), rows)

    def marks(self) -> list[tuple[str, float, list[Score]]]:
        """`(name, mean score, each task's score)` for what the agent is measured against."""
        found = {
            "best reference": [row.best[1] for row in self.rows],
            "best greedy": [row.greedy[1] for row in self.rows if row.greedy],
        }
        return [
            (name, statistics.fmean(earned.value for earned in scores), scores)
            for name, scores in found.items()
            if scores
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each seed of each task played, with its regret and uniform play's."""
        import pandas as pd

        records = [
            (self.version, self.agent, row.task.name, seed, regret, row.yardstick.uniform[seed])
            for row in self.rows
            for seed, regret in enumerate(row.regrets)
        ]
        return pd.DataFrame(records, columns=SEED_COLUMNS)
