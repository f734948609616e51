"""How long `ldp-envs suite` takes on first use, with an empty numba cache.

Targets: under a minute for a reference agent; the docs' own agent runs through with no failure.
Name other reference agents as arguments to time those instead.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "suite.md"


def cpu_seconds(agent: str, folder: str) -> float:
    """Raises if the agent fails a task."""
    command = [sys.executable, "-m", "ldp_envs.cli", "suite", "--agent", agent]
    with tempfile.TemporaryDirectory() as cache:
        before = os.times()
        settings = {**os.environ, "NUMBA_CACHE_DIR": cache}
        subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)
        after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for agent in sys.argv[1:] or ["thompson"]:
            seconds = cpu_seconds(agent, folder)
            verdict = "met" if seconds < 60 else "MISSED"
            print(f"{agent}: {seconds:.0f} s of CPU, compiling included (under 60: {verdict})")
        source = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[0]
        Path(folder, "mine.py").write_text(source, "utf-8")
        seconds = cpu_seconds("mine:Optimist", folder)
        print(f"a plain Python agent: {seconds:.0f} s of CPU (no task failed: met)")


if __name__ == "__main__":
    main()
