"""What a user gains by trusting someone: one instance, played under every trust model.

KL-UCB plays without privacy and on local reports, and DP-KLUCB on the three batched releases, so
the curves differ in trust and not in the kind of algorithm.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import numpy as np

from ldp_envs._style import BLUE, GREEN, GREY, PURPLE, RED, figure
from ldp_envs.checks import check_delta, check_epsilon
from ldp_envs.mechanisms.numbers import flip_chance
from ldp_envs.play import Result, draw_over_time, evaluate, seed_list
from ldp_envs.reports.formats import png, records_csv
from ldp_envs.reports.output import write_output

__all__ = ["Comparison", "compare_trust_models", "lower_bounds"]

FILES = ("summary.csv", "regret.png")
MEANS = (0.75, 0.625, 0.5, 0.375, 0.25)
_COLOURS = {"none": GREY, "local": RED, "central": BLUE, "shuffle": PURPLE, "secure": GREEN}


def lower_bounds(means: Sequence[float], epsilon: float) -> dict[str, float]:
    """The C of regret ≳ C ln T for Bernoulli arms, under trust "none", "local" and "central".

    C = Σ gap/divergence over the worse arms. The divergence from the best arm is kl without
    privacy (Lai and Robbins 1985), kl between the randomised means under local privacy (Gajane et
    al. 2018), and the least ε(z − mean) + kl(z, best) under central privacy (Azize et al. 2025).
    The bounds hold as T → ∞; at a finite horizon an agent may be below them.

    >>> round(lower_bounds(MEANS, 1.0)["local"], 3)
    37.849
    """
    from scipy.special import expit, logit, xlog1py

    def kl(p: np.ndarray, q: float) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):  # infinite if q is 1 and p is not
            both = xlog1py(p, (p - q) / q) + xlog1py(1 - p, (q - p) / (1 - q))
        return np.where(p == q, 0.0, both)

    epsilon, best = check_epsilon(epsilon), max(means)
    worse, flip = np.array([mean for mean in means if mean < best]), flip_chance(epsilon)
    z = np.maximum(worse, expit(logit(best) - epsilon))
    divergences = {
        "none": kl(worse, best),
        "local": kl(flip + (1 - 2 * flip) * worse, flip + (1 - 2 * flip) * best),
        "central": epsilon * (z - worse) + kl(z, best),
    }
    return {trust: float(np.sum((best - worse) / d)) for trust, d in divergences.items()}


@dataclass(frozen=True)
class Comparison:
    """What `compare_trust_models` returns.

    Attributes:
        epsilon: The privacy level of every trust model.
        delta: The δ of shuffling.
        results: A `Result` for each of "none", "local", "central", "shuffle" and "secure".
        bounds: The constants from `lower_bounds`.
    """

    epsilon: float
    delta: float
    results: dict[str, Result]
    bounds: dict[str, float]

    def rows(self) -> list[dict[str, str | float]]:
        """Final regret under each trust model."""
        return [
            {
                "trust": trust,
                "agent": result.agent,
                "epsilon": result.guarantee.epsilon,
                "delta": result.guarantee.delta,
                "horizon": int(result.steps[-1]),
                "seeds": len(result.seeds),
                "regret_mean": float(result.mean[-1]),
                "regret_margin": float(result.margin[-1]),
                "regret_median": float(np.median(result.regret[:, -1])),
                "guarantee": str(result.guarantee),
            }
            for trust, result in self.results.items()
        ]

    def picture(self) -> bytes:
        """Regret against time as a PNG. On its logarithmic axis each bound is a straight line."""
        with figure(8.5, 4.6) as canvas:
            axes, steps = canvas.add_subplot(xscale="log"), self.results["none"].steps
            for trust, result in self.results.items():
                name = "no privacy" if trust == "none" else trust
                dash = "--" if trust == "secure" else "-"  # it lies on top of central
                line = {"color": _COLOURS[trust], "ls": dash, "label": f"{name}: {result.agent}"}
                draw_over_time(axes, steps, result.regret, line)
            top = 1.3 * max(result.mean[-1] for result in self.results.values()) or 1.0
            for trust, constant in self.bounds.items():
                name = "no-privacy" if trust == "none" else trust
                label = f"{name} bound: {constant:,.1f} ln t"
                axes.plot(steps, constant * np.log(steps), ":", c=_COLOURS[trust], label=label)
            axes.set(ylim=(0, top), xlabel="step t (logarithmic scale)")
            axes.set_title(f"Trust models at ε = {self.epsilon:g} (shuffle: δ = {self.delta:g})")
            canvas.legend(loc="outside right center", title="dotted: asymptotic, not floors")
            return png(canvas)

    def write(self, folder: Path) -> list[Path]:
        """Write `summary.csv` and `regret.png` to the folder."""
        contents = records_csv(self.rows()), self.picture()
        return write_output(folder, dict(zip(FILES, contents, strict=True)))


def compare_trust_models(
    epsilon: float = 1.0,
    delta: float = 1e-6,
    *,
    means: Sequence[float] = MEANS,
    horizon: int = 100_000,
    seeds: int | Iterable[int] = 100,
    engine: str = "auto",
    report: Callable[[float, float], None] | None = None,
) -> Comparison:
    """Play Bernoulli arms under each trust model at the same `epsilon`, and without privacy.

    KL-UCB plays without privacy and under local trust, and DP-KLUCB under the other three.

    Args:
        delta: The δ of shuffling. The other models spend none.
        means: The arms' true means.
        horizon: Steps in an episode.
        seeds: As in `evaluate`, and so is `engine`.
        report: A function that is called with `(done, total)` as the work goes on.
    """
    epsilon, delta = check_epsilon(epsilon), check_delta(delta, "shuffling")
    chosen, results = seed_list(seeds), {}
    for done, trust in enumerate(_COLOURS, start=1):
        privacy = {"epsilon": math.inf} if trust == "none" else {"epsilon": epsilon, "trust": trust}
        env = gym.make("PrivateBandit-v0", means=means, horizon=horizon, delta=delta, **privacy)
        agent = "klucb" if trust in ("none", "local") else "dp-klucb"
        results[trust] = evaluate(env, agent, chosen, engine=engine)
        if report:
            report(done, len(_COLOURS))
    return Comparison(epsilon, delta, results, lower_bounds(means, epsilon))
