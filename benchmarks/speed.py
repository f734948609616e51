"""Our speed with privacy on, against NumPy, JAX and river without it.

    pip install jax river
    python benchmarks/speed.py

Rates are steps a second of CPU time on one core, the best of three, once compiled. The peers
are vectorised over 1,000 seeds, and their rate does not depend on the horizon. Ours rises with it,
so it is given at 100,000 steps and also on exactly the peers' short job.
"""

import functools
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium as gym
import peers

import ldp_envs

SEEDS = 1000
HORIZON = 100_000
# problem: (our seeds, the peers' horizon, the least ratio to NumPy)
PROBLEMS = {"ucb": (200, 10_000, 2.0), "thompson": (50, 1000, 2.0), "linucb": (10, 1000, 2.5)}


def best(job: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    times = []
    for _ in range(3):  # the first also compiles
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def ours(problem: str, seeds: int, horizon: int, workers: int = 1) -> Any:
    if problem == "linucb":
        env = gym.make("PrivateLinearBandit-v0", n_arms=10, dim=10, horizon=horizon)
    else:
        env = gym.make("PrivateBandit-v0", means=peers.MEANS, horizon=horizon)
    return ldp_envs.evaluate(env, problem, seeds, engine="compiled", workers=workers)


def rate(play: Callable[[int, int], Any], seeds: int, horizon: int) -> float:
    return seeds * horizon / best(lambda: play(seeds, horizon))


def show(what: str, value: str, met: bool) -> None:
    print(f"{what:58} {value:>10}  {'met' if met else 'MISSED'}", flush=True)


def against_peers() -> None:
    for problem, (seeds, short, target) in PROBLEMS.items():
        mine = rate(functools.partial(ours, problem), seeds, HORIZON)
        rates = {"NumPy": rate(getattr(peers, f"numpy_{problem}"), SEEDS, short)}
        if importlib.util.find_spec("jax"):
            rates["JAX"] = rate(functools.partial(peers.with_jax, problem), SEEDS, short)
        if importlib.util.find_spec("river"):
            rates["river"] = rate(functools.partial(peers.with_river, problem), 1, 2000)
        others = ", ".join(f"{n} {r / 1e6:.3g}M ({mine / r:,.1f}x)" for n, r in rates.items())
        print(f"{problem}: ours {mine / 1e6:.3g}M steps/s; {others}")
        brief = rate(functools.partial(ours, problem), SEEDS, short) / rates["NumPy"]
        show(f"  faster than NumPy on its own job of {short} steps", f"{brief:.1f}x", brief > 1)
        ratio = mine / rates["NumPy"]
        show(f"  at least {target} times NumPy", f"{ratio:.1f}x", ratio >= target)


def step_seconds(name: str, steps: int = 30_000) -> float:
    """The mean cost of one `step`, leaving out the resets."""
    env, spent, done = gym.make(name), 0.0, 0
    env.reset(seed=0)
    while done < steps:
        env.reset()
        start, over = time.process_time(), False
        while not over:
            _, _, terminated, truncated, _ = env.step(done & 1)
            over, done = terminated or truncated, done + 1
        spent += time.process_time() - start
    return spent / done


def peak_bytes(horizon: int) -> int:
    tracemalloc.start()
    ours("ucb", 4, horizon)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def overheads() -> None:
    setup = best(lambda: ours("ucb", 5000, 1)) / 5000
    show("set-up of a seed, under 150 µs", f"{setup * 1e6:.0f} µs", setup < 150e-6)
    cartpole = min(step_seconds("CartPole-v1") for _ in range(3))
    for name, most in (("PrivateBandit-v0", 1), ("PrivateLinearBandit-v0", 2)):
        ratio = min(step_seconds(name) for _ in range(3)) / cartpole
        show(f"step() of {name}, at most {most} x CartPole's", f"{ratio:.2f}x", ratio <= most)
    ratio = best(lambda: ours("ucb", 4, 10**7)) / best(lambda: ours("ucb", 4, 10**6))
    show("time at ten times the horizon, about 10 x", f"{ratio:.1f}x", ratio < 11)
    ratio = peak_bytes(10**7) / peak_bytes(10**6)
    show("peak memory at ten times the horizon, flat", f"{ratio:.2f}x", ratio < 1.1)


def on_all_cores() -> None:
    """These two are in wall-clock time, so they need an idle machine."""
    job = functools.partial(ours, "ucb", 200, 200_000)
    one, two = (best(functools.partial(job, n), time.perf_counter) for n in (1, 2))
    show("two cores against one, at least 1.7 x", f"{one / two:.2f}x", one / two >= 1.7)

    def default_run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "ldp_envs.cli", "run", "--out", folder]
            subprocess.run(command, check=True, capture_output=True)

    seconds = best(default_run, time.perf_counter)
    show("ldp-envs run, once compiled, under 10 s", f"{seconds:.1f} s", seconds < 10)


def main() -> None:
    on_all_cores()
    if hasattr(os, "sched_setaffinity"):  # before JAX starts its threads
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    overheads()
    against_peers()


if __name__ == "__main__":
    main()
