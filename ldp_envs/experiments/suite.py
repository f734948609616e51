"""The suite of tasks, its scorecards and its rankings."""

from ldp_envs.studies.suite import (
    TASKS,
    VERSION,
    Ranking,
    Scorecard,
    Task,
    TaskScore,
    choose_tasks,
    rank_agents,
    run_suite,
    write_report,
)

__all__ = [
    "TASKS",
    "VERSION",
    "Ranking",
    "Scorecard",
    "Task",
    "TaskScore",
    "choose_tasks",
    "rank_agents",
    "run_suite",
    "write_report",
]
