"""Runs the same jobs under release 0.1.0 and under this checkout, each in a process of its own.

It needs a git clone, from which it builds the release. All times are CPU time.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np

RELEASE = "892c142"
ROOT = Path(__file__).resolve().parents[1]


class InTurn:
    """A cheap agent with no mark, so that both versions interpret it."""

    def __init__(self, env: gym.Env, seed: int | None = None) -> None:
        self.n_arms, self.t = int(env.action_space.n), 0

    def act(self, obs: np.ndarray) -> int:
        return self.t % self.n_arms

    def update(self, obs: np.ndarray, action: int, reward: float, next_obs: np.ndarray) -> None:
        self.t += 1


class Version:
    def __init__(self, scratch: Path, *packages: Path) -> None:
        self.settings = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, packages)),
            "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
            "OMP_NUM_THREADS": "1",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.server = subprocess.Popen(
            [sys.executable, __file__], env=self.settings, text=True, **pipes
        )

    def play(self, env: dict, agent: str, seeds: range, **arguments: object) -> list[float]:
        """The seconds and the mean regret of one `evaluate`."""
        job = [env, agent, arguments, seeds.start, seeds.stop]
        print(json.dumps(job), file=self.server.stdin, flush=True)
        return json.loads(self.server.stdout.readline())

    def cold_seconds(self, command: str) -> float:
        """Of `ldp-envs COMMAND`, with no machine code in the cache."""
        with tempfile.TemporaryDirectory() as folder:
            before, settings = os.times(), self.settings | {"NUMBA_CACHE_DIR": folder}
            words = [sys.executable, "-m", "ldp_envs.cli", *command.split()]
            subprocess.run(words, cwd=folder, env=settings, check=True, capture_output=True)
            return sum(os.times()[2:4]) - sum(before[2:4])


@contextlib.contextmanager
def versions() -> Iterator[tuple[Version, Version]]:
    """The release, then this checkout."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive, source, built = folder / "release.zip", folder / "source", folder / "built"
        subprocess.run(["git", "-C", ROOT, "archive", "--output", archive, RELEASE], check=True)
        shutil.unpack_archive(archive, source)
        install = ["-m", "pip", "install", "--no-deps", "--target", built, source]
        subprocess.run([sys.executable, *install], check=True, capture_output=True)
        released, ours = Version(folder, built), Version(folder, ROOT, ROOT / "agents")
        with released.server, ours.server:
            yield released, ours


def _serve() -> None:
    import ldp_agents
    import ldp_envs

    for line in sys.stdin:
        settings, name, arguments, first, last = json.loads(line)
        kind = InTurn if name == "InTurn" else getattr(ldp_agents, name)
        env, start = gym.make(**settings), time.process_time()
        result = ldp_envs.evaluate(env, partial(kind, **arguments), range(first, last), workers=1)
        print(json.dumps([time.process_time() - start, result.mean[-1]]), flush=True)


if __name__ == "__main__":
    _serve()
