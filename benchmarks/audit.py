"""The auditor's power and speed, and the table of claimed against measured ε.

Run `python benchmarks/audit.py`, or add `power`, `table` or `agents` for one part.
Times are CPU time.
"""

import functools
import inspect
import sys
import time

from ldp_envs.audit import audit_agent, audit_wrapper, broken
from ldp_envs.audit.targets import NAMES, audit_named, own_noise_agents
from ldp_envs.mechanisms import Laplace, RandomizedResponse
from ldp_envs.runs.agents import find_agent
from ldp_envs.wrappers import PrivatizeReward

AUDITS = 20
AGENT_DRAWS = 6000
BROKEN_WRAPPERS = [name for name in broken.__all__ if not name.endswith("Agent")]
BROKEN_AGENTS = {"FreshNoiseAgent": 3000, "SharedNoiseAgent": 3000, "HalfNoiseAgent": 30_000}
# At the paper's constants, this agent heeds no reward for a million steps.
SOONER = {"robust-dp-se": {"u": 1.0, "c": 0.5}}


def report(measured: str, target: str, met: bool) -> bool:
    print(f"{measured} (target: {target}): {'met' if met else 'MISSED'}", flush=True)
    return met


def power() -> bool:
    met = True
    for kind in (Laplace, RandomizedResponse):
        name, caught, times = kind.__name__, 0, []
        for seed in range(AUDITS):
            start = time.process_time()
            wrap = functools.partial(PrivatizeReward, mechanism=kind(1.1))
            caught += audit_wrapper(wrap, 1.0, seed).violated
            times.append(time.process_time() - start)
        met &= report(f"{name}, 10% over: caught {caught} of {AUDITS}", "19", caught >= 19)
        met &= report(f"{name}: slowest audit {max(times):.1f} s", "under 5 s", max(times) < 5)
    return met


def table() -> bool:
    honest = {}
    for name in NAMES:
        found = honest[name] = audit_named(name, 1.0, 1e-5)
        print(f"{name:18} claims 1, measured {found.epsilon_lower_bound:.3f}", flush=True)
    caught = 0
    for name in BROKEN_WRAPPERS:
        found = audit_wrapper(getattr(broken, name), 1.0)
        caught += found.violated
        print(f"{name:18} claims 1, measured {found.epsilon_lower_bound:.3f}", flush=True)
    flagged = sum(found.violated for found in honest.values())
    least = min(honest[name].epsilon_lower_bound for name in ("laplace", "rr"))
    return (
        report(f"broken wrappers caught: {caught}", "all 5", caught == len(BROKEN_WRAPPERS))
        & report(f"shipped ones flagged: {flagged}", "0", not flagged)
        & report(f"honest Laplace and randomised response: {least:.3f}", "0.9", least >= 0.9)
    )


def agents() -> bool:
    def violated(name: str, factory: object, **options: float) -> bool:
        start = time.process_time()
        found = audit_agent(factory, 1.0, **options)
        bound, seconds = found.epsilon_lower_bound, time.process_time() - start
        print(f"{name:18} claims 1, measured {bound:.3f} in {seconds:.0f} s", flush=True)
        return found.violated

    flagged = 0
    for name in own_noise_agents():
        factory = functools.partial(find_agent(name), **SOONER.get(name, {}))
        needs_delta = "delta" in inspect.signature(factory).parameters
        flagged += violated(
            name, factory, draws=AGENT_DRAWS, **({"delta": 1e-5} if needs_delta else {})
        )
    caught = sum(violated(n, getattr(broken, n), draws=d) for n, d in BROKEN_AGENTS.items())
    met = report(f"broken agents caught: {caught}", "all 3", caught == len(BROKEN_AGENTS))
    return met & report(f"shipped agents flagged: {flagged}", "0", not flagged)


def main() -> int:
    parts = {"power": power, "table": table, "agents": agents}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
