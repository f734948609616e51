"""Measure the reference agents on the suite, and rewrite the stored results and their table.

Run it after changing a reference agent. A change to a task needs a new suite version as well.
Target: in version 2, the best reference agent beats every tuned greedy rule on every task.
"""

import argparse
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from timing import show

from ldp_envs.experiments.suite import reference
from ldp_envs.experiments.suite.greedy import TUNED
from ldp_envs.experiments.suite.playing import final_regrets, why_declined
from ldp_envs.experiments.suite.scores import Score, score
from ldp_envs.experiments.suite.tasks import VERSION, VERSIONS, Task, choose_tasks

FIRST_AGENTS = (
    *("greedy", "epsilon-greedy", "ucb", "klucb", "moss", "thompson", "discounted-thompson"),
    *("linucb", "lints", "dp-klucb", "dp-imed", "lazy-dp-ts", "successive-elimination"),
)
SECOND_AGENTS = {
    "reward": ("moss", "thompson", "klucb", "ucb"),
    "batch": ("dp-imed", "dp-klucb"),
    "context": ("linucb(alpha=2)", "linucb", "lints"),
}
PAGE = Path(__file__).parents[1] / "docs" / "suite.md"
HEADERS = {
    1: "| task | uniform regret | best reference agent | the others |\n|---|---|---|---|\n",
    2: "| task | uniform regret | reference agents | tuned greedy rules |\n|---|---|---|---|\n",
    3: "| task | uniform regret | best reference agent | the other |\n|---|---|---|---|\n",
}


def measure(task: Task, only: Collection[str]) -> reference.StoredTask:
    """If `only` names any agents, the others keep their stored results."""
    env, kept = task.make(), {}
    if only:
        entry = reference.stored(task.version)[task.name]
        kept = entry["agents"] | entry.get("greedy", {})
    uniform = reference.uniform_regret(task) if only else final_regrets("uniform", task)

    def entries(names: Iterable[str]) -> dict[str, reference.StoredAgent]:
        found: dict[str, reference.StoredAgent] = {}
        for name in names:
            if name in kept and name not in only:
                found[name] = kept[name]
            elif not why_declined(factory := reference.reference_agent(task, name), env):
                regrets = final_regrets(factory, task)
                earned = score(regrets, uniform, task.version)
                found[name] = {
                    "score": round(earned.value, 6),
                    "margin": round(earned.margin, 6),
                    "seed_0": round(regrets[0], 6),
                }
                if task.version > 1:
                    found[name]["regrets"] = regrets.round(6).tolist()
                print(f"{task.name}: {name} {earned}, regret {regrets.mean():,.0f}", flush=True)
        return found

    if task.version == 1:
        return {"uniform": uniform.round(6).tolist(), "agents": entries(FIRST_AGENTS)}
    return {
        "uniform": uniform.round(6).tolist(),
        "probe": round(reference.probe(task), 6),
        "agents": entries(SECOND_AGENTS[env.feedback.form]),
        "greedy": entries(TUNED.get(task.name, ())),
    }


def listed(scores: dict[str, Score]) -> list[str]:
    return [f"{name} {earned}" for name, earned in scores.items()]


def table(version: int) -> str:
    lines = []
    for task in VERSIONS[version]:
        agents, rules = (
            listed(reference.reference_scores(task)),
            listed(reference.greedy_scores(task)),
        )
        left, right = (
            ", ".join(cell) for cell in ((agents, rules) if rules else (agents[:1], agents[1:]))
        )
        uniform = reference.uniform_regret(task).mean()
        lines.append(f"| `{task.name}` | {uniform:,.0f} | {left} | {right} |\n")
    return HEADERS[version] + "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", type=int, choices=list(VERSIONS), default=VERSION)
    parser.add_argument("--tasks", help="measure only these, with commas, and keep the others")
    parser.add_argument("--agents", nargs="+", default=(), help="and only these agents")
    version, names = (given := parser.parse_args()).version, given.tasks
    results = dict(reference.stored(version)) if names else {}
    results |= {task.name: measure(task, given.agents) for task in choose_tasks(names, version)}
    lines = [f'"{name}": {json.dumps(entry)}' for name, entry in results.items()]
    reference.path_of(version).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    reference.stored.cache_clear()
    old = re.escape(HEADERS[version]) + r"(\|.*\n)*"
    PAGE.write_text(re.sub(old, table(version), PAGE.read_text("utf-8")), "utf-8")
    print(table(version))
    for task in VERSIONS[version]:
        found = reference.stored_yardstick(task)
        if found.greedy:
            lead = found.best[1].value - found.greedy[1].value
            show(f"{task.name}: {found.best[0]} over {found.greedy[0]}", f"{lead:+.2f}", lead > 0)


if __name__ == "__main__":
    main()
