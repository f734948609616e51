"""`ldp-envs play`."""

import contextlib
import math
import re
from typing import Annotated

import gymnasium as gym
from typer import Option

from ldp_envs import evaluate, feedback, ground_truth, guarantee
from ldp_envs.checks import check_count
from ldp_envs.cli.console import out, print_table

_RIVAL_SEEDS = 100


def play(
    epsilon: Annotated[float, Option(help="The privacy level; inf for none.")] = 1.0,
    arms: Annotated[int, Option(help="From 2 to 10.")] = 3,
    horizon: Annotated[int, Option(help="Pulls in the game, up to 1,000.")] = 50,
    seed: Annotated[int | None, Option(help="Gives a whole class the same game.")] = None,
) -> None:
    """Pull the arms yourself, then see the truth and your regret beside Thompson sampling's."""
    arms, horizon = check_count("arms", arms, 10, least=2), check_count("horizon", horizon, 1000)
    env = gym.make(
        "PrivateBandit-v0", n_arms=arms, epsilon=epsilon, horizon=horizon, render_mode="ansi"
    )
    env.reset(seed=seed)
    out.print(
        f"Each of {arms} arms has a secret chance of a click. Find the best in {horizon} pulls."
    )
    if epsilon < math.inf:
        out.print(
            f"{guarantee(env)}\nA report is false {1 / (1 + math.exp(epsilon)):.0%} of the time."
        )
        out.print("The released mean corrects for that, so it can leave the range from 0 to 1.")
    how = f"Type an arm from 0 to {arms - 1}, or 1x5 to pull arm 1 five times, or q to stop."
    out.print(how)
    pulls = [0] * arms
    with contextlib.suppress(KeyboardInterrupt, EOFError):
        while (left := horizon - sum(pulls)) > 0:
            typed = input(f"\n{left} left, arm> ").strip().lower()
            move = re.fullmatch(r"([0-9])(?:\s*[x* ]\s*([1-9][0-9]{0,5}))?", typed)
            if typed in ("q", "quit", "exit"):
                break
            if not move or int(move[1]) >= arms:
                out.print(how)
                continue
            _pull(env, int(move[1]), min(int(move[2] or 1), left), pulls)
    _reveal(env, epsilon, pulls)


def _pull(env: gym.Env, arm: int, times: int, pulls: list[int]) -> None:
    clicks = 0
    for _ in range(times):
        clicks += env.step(arm)[1] == feedback(env).release_range[1]
        pulls[arm] += 1
    said = f"{clicks} clicks in {times}" if times > 1 else "a click" if clicks else "no click"
    out.print(f"Arm {arm} reports {said}.\n{env.render()}", end="")


def _reveal(env: gym.Env, epsilon: float, pulls: list[int]) -> None:
    truth, steps = ground_truth(env), sum(pulls)
    rows = [
        (str(arm), f"{mean:.2f}", str(pulls[arm]), "best" if mean == truth.means.max() else "")
        for arm, mean in enumerate(truth.means)
    ]
    out.print()
    print_table(["arm", "true chance", "your pulls", ""], rows)
    if steps:
        same = gym.make("PrivateBandit-v0", means=truth.means, epsilon=epsilon, horizon=steps)
        rival = evaluate(same, "thompson", _RIVAL_SEEDS, engine="python").mean[-1]
        uniform = steps * (truth.means.max() - truth.means.mean())
        out.print(f"Regret after {steps} pulls, in expected clicks lost:")
        out.print(f"  you                {truth.regret:6.1f}")
        out.print(f"  Thompson sampling  {rival:6.1f}  (mean of {_RIVAL_SEEDS} games)")
        out.print(f"  uniform play       {uniform:6.1f}")
