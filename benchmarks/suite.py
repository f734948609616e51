"""How long `ldp-envs suite` takes on first use, with an empty numba cache.

Targets: each version takes under a minute for a reference agent, and version 2 also for the docs'
own agent once it is compiled. Plain, that agent runs through version 1 with no failure.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import show

PAGE = Path(__file__).parents[1] / "docs" / "suite.md"


def cpu_seconds(agent: str, version: int, folder: str) -> float:
    """Raises if the agent fails a task."""
    options = ["--agent", agent, "--version", str(version), "--no-resume"]
    command = [sys.executable, "-m", "ldp_envs.cli", "suite", *options]
    with tempfile.TemporaryDirectory() as cache:
        before = os.times()
        settings = {**os.environ, "NUMBA_CACHE_DIR": cache}
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)
        after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", help="other agents to time")
    parser.add_argument("--version", type=int, choices=[1, 2])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        example = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[0]
        Path(folder, "mine.py").write_text(example.partition("card =")[0], "utf-8")
        for version in [arguments.version] if arguments.version else [2, 1]:
            for agent in arguments.agents or ["thompson", "mine:Optimist"]:
                seconds = cpu_seconds(agent, version, folder)
                label = f"version {version}, {agent}: CPU with compiling"
                show(label, f"{seconds:.0f} s", seconds < 60)


if __name__ == "__main__":
    main()
