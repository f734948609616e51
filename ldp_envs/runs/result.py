"""What `evaluate` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ldp_envs._style import agent_line, literal
from ldp_envs.accounting import Guarantee

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """One agent's regret on one environment.

    Attributes:
        agent: The agent's name.
        seeds: One for each run.
        steps: The checkpoints; the last is the horizon.
        regret: Cumulative pseudo-regret, of shape (seeds, checkpoints).
        engine: "compiled" or "python", whichever ran.
        guarantee: The agent's own if it has one, else the environment's.
    """

    agent: str
    seeds: tuple[int, ...]
    steps: np.ndarray
    regret: np.ndarray
    engine: str
    guarantee: Guarantee

    @property
    def mean(self) -> np.ndarray:
        """Mean regret at each checkpoint."""
        return self.regret.mean(axis=0)

    @property
    def margin(self) -> np.ndarray:
        """Half the width of the mean's 95% confidence interval; NaN with one seed."""
        return confidence_margin(self.regret)

    def plot(self, axes: "Axes | None" = None, **line: Any) -> None:
        """Draw mean regret and its 95% band in the agent's colour. `line` goes to matplotlib."""
        if axes is None:
            import matplotlib.pyplot as plt

            axes = plt.gca()
        usual = agent_line(self.agent) | {"label": literal(self.agent)}
        draw_curve(axes, self.steps, self.regret, **usual | line)
        axes.legend()

    def __repr__(self) -> str:
        return (
            f"<Result: {self.agent}, regret {self.mean[-1]:,.1f} ± {self.margin[-1]:,.1f} after "
            f"{self.steps[-1]:,} steps, {len(self.seeds):,} seeds, ε = {self.guarantee.epsilon:g}>"
        )


def confidence_margin(samples: np.ndarray) -> np.ndarray:
    """Half the width of Student's 95% interval for the mean over the first axis."""
    from scipy.special import stdtrit

    n = len(samples)
    if n < 2:
        return np.full(samples.shape[1:], math.nan)
    return stdtrit(n - 1, 0.975) * samples.std(axis=0, ddof=1) / math.sqrt(n)


def draw_curve(axes: "Axes", steps: np.ndarray, regret: np.ndarray, **line: Any) -> None:
    """Mean regret against time, with its 95% confidence band."""
    from matplotlib.ticker import EngFormatter

    mean, margin = regret.mean(axis=0), confidence_margin(regret)
    (drawn,) = axes.plot(steps, mean, marker="o" if len(steps) == 1 else None, **line)
    axes.fill_between(
        steps, mean - margin, mean + margin, color=drawn.get_color(), alpha=0.18, lw=0
    )
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="step", ylabel="cumulative regret (mean, 95% interval)")
