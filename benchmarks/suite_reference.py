"""Measure the reference agents on the suite, and rewrite the stored results and their table.

Run it after changing a reference agent. A change to a task needs a new suite version as well.
"""

import json
import re
from pathlib import Path
from typing import Any

import ldp_envs
from ldp_envs.runs.agents import find_agent
from ldp_envs.studies.suite import TASKS, Task, reference
from ldp_envs.studies.suite.scorecard import why_declined

AGENTS = (
    *("greedy", "epsilon-greedy", "ucb", "klucb", "thompson", "discounted-thompson"),
    *("linucb", "lints", "dp-klucb", "dp-imed", "lazy-dp-ts", "successive-elimination"),
)
PAGE = Path(__file__).parents[1] / "docs" / "suite.md"
HEADER = "| task | uniform regret | best reference agent | the others |\n|---|---|---|---|\n"


def measure(task: Task) -> dict[str, Any]:
    env = task.make()
    uniform = ldp_envs.evaluate(env, "uniform", task.seeds).regret[:, -1]
    agents = {}
    for name in AGENTS:
        if not why_declined(find_agent(name), env):
            regret = ldp_envs.evaluate(env, name, task.seeds).regret[:, -1]
            score = reference.score(regret, uniform)
            entry = {"score": score.value, "margin": score.margin, "seed_0": regret[0]}
            agents[name] = {key: round(value, 6) for key, value in entry.items()}
    print(task.name, flush=True)
    return {"uniform": uniform.round(6).tolist(), "agents": agents}


def table() -> str:
    lines = []
    for task in TASKS:
        best, *others = (f"{n} {s}" for n, s in reference.reference_scores(task).items())
        uniform = reference.uniform_regret(task).mean()
        lines.append(f"| `{task.name}` | {uniform:,.0f} | {best} | {', '.join(others)} |\n")
    return HEADER + "".join(lines)


def main() -> None:
    lines = [f'"{task.name}": {json.dumps(measure(task))}' for task in TASKS]
    reference.PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    page = re.sub(re.escape(HEADER) + r"(\|.*\n)*", table(), PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")
    print(table())


if __name__ == "__main__":
    main()
