"""Frozen sets of tasks, and scorecards that say how agents explore under privacy.

In reading order::

    tasks      the versions
    scores     their formulas
    sealed     what an agent is told
    playing    one agent on one task; `worker` adds a time limit, and `agent_runner` the store
    reference  what agents are measured against; `greedy` holds the tuned greedy rules
    running    `run_suite` and `rank_agents`, which give a `scorecard` and a `ranking`
    report     their files; `pictures` draws them
"""

from ldp_envs.experiments.suite.ranking import Ranking
from ldp_envs.experiments.suite.report import write_report
from ldp_envs.experiments.suite.running import rank_agents, run_suite
from ldp_envs.experiments.suite.scorecard import Scorecard, TaskScore
from ldp_envs.experiments.suite.tasks import TASKS, VERSION, Task, choose_tasks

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
