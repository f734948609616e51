"""Our agents' CPU time on long compiled jobs, against release 0.1.0.

    python benchmarks/against_release.py [--steps 200_000_000] [--rounds 10] [AGENT ...]

Each agent plays `--steps` in all under each version, in runs of 100,000 steps on one core, once
compiled. The two versions take turns in rounds, so that a busy spell slows both alike, and the
ratio is the median over the rounds.
"""

import argparse
import math
import statistics

from release import Version, versions

TARGET, HORIZON = 1.05, 100_000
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


def compare(both: tuple[Version, Version], name: str, steps: int, rounds: int) -> None:
    (env, arguments), size = JOBS[name], math.ceil(steps / HORIZON / rounds)

    def turn(seeds: range) -> list[list[float]]:
        return [each.play(env | {"horizon": HORIZON}, name, seeds, **arguments) for each in both]

    turn(range(1))  # compiles
    turns = [turn(range(i * size, (i + 1) * size)) for i in range(rounds)]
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
    with versions() as both:
        print(f"{'agent':14} {'0.1.0':>10} {'now':>10} {'ratio':>7} (at most {TARGET})")
        for name in arguments.agents:
            compare(both, name, arguments.steps, arguments.rounds)


if __name__ == "__main__":
    main()
