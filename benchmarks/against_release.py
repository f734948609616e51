"""Our agents' CPU time on long compiled jobs, against release 0.1.0.

    python benchmarks/against_release.py [--steps 200_000_000] [--rounds 10] [AGENT ...]

It needs a git clone, from which it unpacks the release. Each agent plays `--steps` in all under
each version, in runs of 100,000 steps on one core, once compiled. The two versions take turns in
rounds, so that a busy spell slows both alike, and the ratio is the median over the rounds.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

RELEASE, TARGET, HORIZON = "892c142", 1.05, 100_000
ROOT = Path(__file__).resolve().parents[1]
BANDIT = {"id": "PrivateBandit-v0", "n_arms": 10, "instance_seed": 0}
LINEAR = {"id": "PrivateLinearBandit-v0", "n_arms": 10, "dim": 10}
SHARED = {"id": "PrivateLinearBandit-v0", "n_arms": 10, "features": "arm", "shared": True}
# agent: (its env, its own arguments)
JOBS = {
    "UCB": (BANDIT, {}),
    "KLUCB": (BANDIT, {}),
    "Thompson": (BANDIT, {}),
    "EpsilonGreedy": (BANDIT, {}),
    "DPKLUCB": (BANDIT | {"trust": "central"}, {}),
    "LinUCB": (LINEAR, {}),
    "LinTS": (SHARED, {}),
    "JointLinUCB": (SHARED | {"epsilon": math.inf}, {"delta": 1e-5}),
    "LDPSGD": (SHARED | {"epsilon": math.inf}, {}),
}


def serve() -> None:
    """Play each job that arrives on standard input, and answer with its time and its regret."""
    import gymnasium as gym

    import ldp_agents
    import ldp_envs

    for line in sys.stdin:
        name, first, last = json.loads(line)
        env, agent = gym.make(**JOBS[name][0], horizon=HORIZON), getattr(ldp_agents, name)
        agent, start = partial(agent, **JOBS[name][1]), time.process_time()
        result = ldp_envs.evaluate(env, agent, range(first, last), engine="compiled", workers=1)
        print(json.dumps([time.process_time() - start, result.mean[-1]]), flush=True)


def start_version(folder: Path) -> subprocess.Popen[str]:
    """A process that plays jobs with the packages in this folder."""
    settings = {"PYTHONPATH": f"{folder}{os.pathsep}{folder / 'agents'}", "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, __file__, "--serve"],
        env=os.environ | settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def play(version: subprocess.Popen[str], name: str, first: int, last: int) -> list[float]:
    print(json.dumps([name, first, last]), file=version.stdin, flush=True)
    return json.loads(version.stdout.readline())


def compare(versions: list[subprocess.Popen[str]], name: str, steps: int, rounds: int) -> None:
    seeds = math.ceil(steps / HORIZON / rounds)
    for version in versions:  # compiles
        play(version, name, 0, 1)
    turns = [[play(v, name, i * seeds, (i + 1) * seeds) for v in versions] for i in range(rounds)]
    ratio = statistics.median(now[0] / then[0] for then, now in turns)
    before, after = (sum(time for time, _ in column) for column in zip(*turns, strict=True))
    same = all(math.isclose(then[1], now[1]) for then, now in turns)
    print(
        f"{name:14} {before:8.1f} s {after:8.1f} s {ratio:7.2f}",
        "met   " if ratio <= TARGET else "MISSED",
        "same regret" if same else "REGRET DIFFERS",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", nargs="*", default=list(JOBS), help=", ".join(JOBS))
    parser.add_argument("--steps", type=int, default=200_000_000)
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    if unknown := set(arguments.agents) - set(JOBS):
        parser.error(f"no job for {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "release.zip"
        subprocess.run(["git", "-C", ROOT, "archive", "--output", archive, RELEASE], check=True)
        shutil.unpack_archive(archive, folder)
        with start_version(Path(folder)) as released, start_version(ROOT) as ours:
            print(f"{'agent':14} {'0.1.0':>10} {'now':>10} {'ratio':>7} (at most {TARGET})")
            for name in arguments.agents:
                compare([released, ours], name, arguments.steps, arguments.rounds)


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
