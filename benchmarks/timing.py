"""What the speed benchmarks share."""

import math
import time
from collections.abc import Callable


def best(
    *jobs: Callable[[], object], rounds: int = 7, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each job's shortest time. They take turns, so that a busy spell slows them all alike."""
    times = [math.inf] * len(jobs)
    for _ in range(rounds):  # the first also compiles
        for i, job in enumerate(jobs):
            start = clock()
            job()
            times[i] = min(times[i], clock() - start)
    return times


def show(what: str, value: str, met: bool) -> None:
    print(f"{what:58} {value:>10}  {'met' if met else 'MISSED'}", flush=True)
