"""Our speed with privacy on, against NumPy, JAX and river without it.

    pip install jax river
    python benchmarks/speed.py

Rates are steps a second of CPU time on one core, the best of five, once compiled. The peers
are vectorised over 1,000 seeds, and their rate does not depend on the horizon. Ours rises with it,
so it is given at 100,000 steps and also on exactly the peers' short job.
"""

import gc
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium as gym
import numpy as np
import peers
from timing import best, show

import ldp_envs

SEEDS = 1000
HORIZON = 100_000
# problem: (our seeds, the peers' horizon, the least ratio to NumPy)
PROBLEMS = {"ucb": (200, 10_000, 2.0), "thompson": (50, 1000, 2.0), "linucb": (10, 1000, 2.5)}


def ours(problem: str, seeds: int, horizon: int, workers: int = 1) -> Any:
    if problem == "linucb":
        env = gym.make("PrivateLinearBandit-v0", n_arms=10, dim=10, horizon=horizon)
    else:
        env = gym.make("PrivateBandit-v0", means=peers.MEANS, horizon=horizon)
    return ldp_envs.evaluate(env, problem, seeds, engine="compiled", workers=workers)


def against_peers() -> None:
    for problem, (seeds, short, target) in PROBLEMS.items():
        jobs = {
            "ours": (partial(ours, problem), seeds, HORIZON),
            "ours, short": (partial(ours, problem), SEEDS, short),
            "NumPy": (getattr(peers, f"numpy_{problem}"), SEEDS, short),
        }
        if importlib.util.find_spec("jax"):
            jobs["JAX"] = partial(peers.with_jax, problem), SEEDS, short // 2
        if importlib.util.find_spec("river"):
            jobs["river"] = partial(peers.with_river, problem), 1, 1000
        times = best(*(partial(*job) for job in jobs.values()), rounds=5)
        rates = {
            name: job[1] * job[2] / t for (name, job), t in zip(jobs.items(), times, strict=True)
        }
        mine, brief = rates.pop("ours"), rates.pop("ours, short") / rates["NumPy"]
        others = ", ".join(f"{n} {r / 1e6:.3g}M ({mine / r:,.1f}x)" for n, r in rates.items())
        print(f"{problem}: ours {mine / 1e6:.3g}M steps/s; {others}")
        show(f"  faster than NumPy on its own job of {short} steps", f"{brief:.1f}x", brief > 1)
        ratio = mine / rates["NumPy"]
        show(f"  at least {target} times NumPy", f"{ratio:.1f}x", ratio >= target)


def step_seconds(env: gym.Env, steps: int = 3000) -> float:
    """The mean cost of one `step`, leaving out the resets."""
    spent, done = 0.0, 0
    while done < steps:
        env.reset()
        start, over = time.process_time(), False
        while not over:
            _, _, terminated, truncated, _ = env.step(done & 1)
            over, done = terminated or truncated, done + 1
        spent += time.process_time() - start
    return spent / done


def peak_bytes(horizon: int) -> int:
    gc.collect()
    tracemalloc.start()
    ours("ucb", 20, horizon)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def overheads() -> None:
    setup = best(partial(ours, "ucb", 1000, 1), rounds=30)[0] / 1000
    show("set-up of a seed, under 150 µs", f"{setup * 1e6:.0f} µs", setup < 150e-6)
    for name, most in (("PrivateBandit-v0", 1), ("PrivateLinearBandit-v0", 2)):
        pair = gym.make(name), gym.make("CartPole-v1")
        mine, cartpole = np.min([[step_seconds(env) for env in pair] for _ in range(30)], axis=0)
        ratio = mine / cartpole
        show(f"step() of {name}, at most {most} x CartPole's", f"{ratio:.2f}x", ratio <= most)
    long, short = best(partial(ours, "ucb", 4, 10**7), partial(ours, "ucb", 4, 10**6))
    show("time at ten times the horizon, about 10 x", f"{long / short:.1f}x", long / short < 11)
    long, short = peak_bytes(10**7) / 1000, peak_bytes(10**6) / 1000
    what = f"peak memory at ten times the horizon, flat: {short:.0f} kB, then"
    show(what, f"{long:.0f} kB", long < short + 100)  # a byte a step would add 9,000 kB


def on_all_cores() -> None:
    """These two are in wall-clock time, so they need an idle machine."""
    jobs = [partial(ours, "ucb", 32, 1_000_000, workers) for workers in (1, 2)]
    pairs = [best(*jobs, rounds=1, clock=time.perf_counter) for _ in range(15)]
    gain = float(np.median([one / two for one, two in pairs]))
    show("two cores against one, median of 15, at least 1.7 x", f"{gain:.2f}x", gain >= 1.7)

    def default_run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "ldp_envs.cli", "run", "--out", folder]
            subprocess.run(command, check=True, capture_output=True)

    (seconds,) = best(default_run, rounds=3, clock=time.perf_counter)
    show("ldp-envs run, once compiled, under 10 s", f"{seconds:.1f} s", seconds < 10)


def main() -> None:
    overheads()
    on_all_cores()
    if hasattr(os, "sched_setaffinity"):  # before JAX starts its threads
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    against_peers()


if __name__ == "__main__":
    main()
