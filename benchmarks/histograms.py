"""Speed and memory of the mechanisms for categories. Run: python benchmarks/histograms.py"""

import math
import resource
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from ldp_envs.mechanisms import KRR, OUE, WeightedOptimal
from ldp_envs.mechanisms.names import CATEGORY_MECHANISMS, category_mechanism


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    best = math.inf
    for _ in range(repeats):
        start = time.process_time()
        work()
        best = min(best, time.process_time() - start)
    return best


def verdict(line: str, met: bool) -> None:
    print(f"{line}: {'met' if met else 'MISSED'}", flush=True)


def krr_loop(mechanism: KRR, people: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    marks = np.zeros(mechanism.n_categories)
    for category in people:
        marks[rng.integers(len(marks)) if rng.random() < mechanism.redraw else category] += 1
    return (marks - len(people) * mechanism.q) / (mechanism.p - mechanism.q)


def oue_loop(mechanism: OUE, people: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    marks, q = np.zeros(mechanism.n_categories), mechanism.q[0]
    for category in people:
        bits = rng.random(len(marks)) < q
        bits[category] = rng.random() < 0.5
        marks += bits
    return (marks - len(people) * q) / (0.5 - q)


def against_loops(rng: np.random.Generator) -> None:
    people = rng.integers(40, size=100_000)
    for mechanism, loop in ((KRR(1.0, 40), krr_loop), (OUE(1.0, 40), oue_loop)):
        slow = cpu_seconds(partial(loop, mechanism, people, rng), 5)
        fast = cpu_seconds(partial(mechanism.collect, people, rng), 5)
        line = f"{mechanism!r}: {slow / fast:.0f} times a per-user loop (target 10)"
        verdict(line, slow >= 10 * fast)


def at_scale(rng: np.random.Generator) -> None:
    people, weights = rng.integers(1000, size=1_000_000), 0.99 ** np.arange(1000)
    for name in CATEGORY_MECHANISMS:
        if name != "weighted-optimal":  # past its limit on categories
            mechanism = category_mechanism(name, 1.0, weights)
            tenth = cpu_seconds(partial(mechanism.collect, people[:100_000], rng), 2)
            whole = cpu_seconds(partial(mechanism.collect, people, rng))
            line = (
                f"{name}, 1e6 users, D = 1000: {whole:.2f} s, {whole / tenth:.1f} times 1e5 users"
            )
            verdict(f"{line} (target under 14)", whole < 14 * tenth)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    verdict(f"Peak memory of the process: {peak:.0f} MB (target 500)", peak < 500)


def solver() -> None:
    ranks = np.arange(40)
    families = [np.where(ranks < 4, 10, 1), np.where(ranks < 2, 20, 1), 0.8**ranks, 0.5**ranks]
    times = [
        cpu_seconds(partial(WeightedOptimal, epsilon, weights))
        for weights in (*families, np.ones(40))
        for epsilon in (1, 2, 3)
    ]
    line = f"WeightedOptimal, D = 40, 15 cases: {min(times):.1f} to {max(times):.1f} s (target 5)"
    verdict(line, max(times) < 5)
    largest = cpu_seconds(partial(WeightedOptimal, 1, 0.8 ** np.arange(64)))
    print(f"WeightedOptimal, D = 64: {largest:.0f} s")


def main() -> None:
    rng = np.random.default_rng(0)
    against_loops(rng)
    at_scale(rng)
    solver()


if __name__ == "__main__":
    main()
