"""A frozen set of tasks, and a scorecard that says how an agent explores under privacy."""

from ldp_envs.studies.suite.report import write_report
from ldp_envs.studies.suite.scorecard import Scorecard, TaskScore, run_suite
from ldp_envs.studies.suite.tasks import TASKS, VERSION, Task

__all__ = ["TASKS", "VERSION", "Scorecard", "Task", "TaskScore", "run_suite", "write_report"]
