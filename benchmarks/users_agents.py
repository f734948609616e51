"""Everyday NumPy agents in the compiled loop, against a plain `reset` and `step` loop.

    python benchmarks/users_agents.py [FILE]

FILE lists its agents' classes in `ALL`; it is `everyday_agents.py` by default. Each agent is
compiled in a new process with an empty cache. Times are CPU time on one core.
"""

import inspect
import math
import os
import runpy
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from timing import best

import ldp_envs

LEAST_GAIN, MOST_SECONDS = 30, 10


def plain_loop(env: gym.Env, kind: type, seed: int = 0) -> float:
    """One episode's regret."""
    agent, (obs, _), over = kind(env, seed=seed), env.reset(seed=seed), False
    while not over:
        action = agent.act(obs)
        next_obs, reward, over, _, _ = env.step(action)
        agent.update(obs, action, reward, next_obs)
        obs = next_obs
    return ldp_envs.ground_truth(env).regret


def measure(kind: type) -> None:
    algebra = "linalg" in inspect.getsource(kind.act)  # such an agent has no target
    name = "PrivateLinearBandit-v0" if algebra else "PrivateBandit-v0"
    short, long = (gym.make(name, n_arms=10, horizon=n, epsilon=math.inf) for n in (5000, 100_000))
    play = partial(ldp_envs.evaluate, agent=ldp_envs.compiled(kind), engine="compiled", workers=1)
    start = time.process_time()
    regret = play(short, seeds=1).regret[0, -1]
    seconds, seeds = time.process_time() - start, 1 if algebra else 20
    same = np.isclose(regret, plain_loop(short, kind))
    slow, fast = best(partial(plain_loop, short, kind), partial(play, long, seeds=seeds), rounds=3)
    rate = seeds * 100_000 / fast
    gain = rate / (5000 / slow)
    met = same and (algebra or (gain >= LEAST_GAIN and seconds < MOST_SECONDS))
    print(
        f"{kind.__name__:16} {seconds:7.1f} s {rate / 1e6:9.2f} {gain:7.0f}x ",
        "same regret" if same else "REGRET DIFFERS",
        "met" if met else "MISSED",
    )


def main(file: str = str(Path(__file__).with_name("everyday_agents.py")), index: str = "") -> None:
    kinds = runpy.run_path(file)["ALL"]
    if index:
        measure(kinds[int(index)])
        return
    print(f"Targets: under {MOST_SECONDS} s to compile, and {LEAST_GAIN} times the plain loop.")
    print(f"{'agent':16} {'compile':>9} {'M steps/s':>9} {'gain':>8}", flush=True)
    for i in range(len(kinds)):
        with tempfile.TemporaryDirectory() as cache:
            settings = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
            subprocess.run([sys.executable, __file__, file, str(i)], env=settings, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
