"""Peak memory and CPU time to make an env from a large file, each in a new process.

python benchmarks/tables.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import show

# The child reports its own peak. `ru_maxrss` is in bytes on macOS and in kibibytes on Linux.
LOAD = """
import resource, sys, time, gymnasium as gym, ldp_envs
env = gym.make({id!r}, data={data!r}, **{roles!r})
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024) / 1e9, time.process_time(), env.horizon)
"""


def write_log(path: Path, rows: int = 1_000_000) -> None:
    """Ten columns, of which an id, a time and an amount differ in nearly every row."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("user,time,history,recency,new,area,channel,mail,visit,spend\n")
        for row, u in enumerate(rng.integers(10**9, size=rows).tolist()):
            area, mail = ("Urban", "Rural", "Suburb")[u % 3], ("none", "men", "women")[u // 7 % 3]
            file.write(
                f"u{row:08},{1_700_000_000 + 3 * row},{u % 10**6 / 100},{u % 12},{u % 2},{area},"
                f"Web,{mail},{int(u % 11 == 0)},0\n"
            )


def write_table(path: Path, rows: int = 581_012) -> None:
    """The shape of UCI Covertype: no header, 10 measurements, 44 flags and 7 labels."""
    rng = np.random.default_rng(0)
    highs = [4000] * 10 + [2] * 44 + [7]
    block = "".join(
        ",".join(map(str, row)) + "\n" for row in rng.integers(highs, size=(20_750, 55)).tolist()
    )
    lines = block.splitlines(keepends=True)
    with path.open("w") as file:
        file.writelines(lines[row % len(lines)] for row in range(rows))


def measure(what: str, most: float, id: str, data: Path, **roles: str) -> None:
    code = LOAD.format(id=id, data=str(data), roles=roles)
    peak, seconds, horizon = map(
        float, subprocess.check_output([sys.executable, "-c", code]).split()
    )
    print(f"{data.stat().st_size / 1e6:.0f} MB, {seconds:.0f} s of CPU, horizon {horizon:,.0f}")
    show(f"{what}, under {most:g} GB", f"{peak:.2f} GB", peak < most)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_log(file := Path(folder) / "data.csv")
        roles = {"action": "mail", "reward": "visit", "segment": "area"}
        measure("a log of 1,000,000 rows", 1, "PrivateLoggedBandit-v0", file, **roles)
        write_table(file)
        measure("581,012 rows by 55 columns", 2, "PrivateDatasetBandit-v0", file, label="column 55")
