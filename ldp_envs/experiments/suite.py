"""The suite of tasks, and its scorecard."""

from ldp_envs.studies.suite import (
    TASKS,
    VERSION,
    Scorecard,
    Task,
    TaskScore,
    run_suite,
    write_report,
)

__all__ = ["TASKS", "VERSION", "Scorecard", "Task", "TaskScore", "run_suite", "write_report"]
