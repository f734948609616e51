"""Renders a private env. It is handed released values alone, and never the problem."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ldp_envs import _style
from ldp_envs.core.feedback import Feedback
from ldp_envs.core.protocols import Layer
from ldp_envs.envs.history import History, LastStep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 10
_MOST_SHOWN = 24  # of more arms than this, the most played are shown
_WORDS = {
    "slate": ("topic", "shown"),
    "report": ("category", "chosen"),
    "batch": ("arm", "released"),
}


class Screen:
    """For each arm, how many rewards were released and their mean."""

    def __init__(self, mode: str, facts: Feedback, names: Sequence[str], summary: Layer) -> None:
        self.mode, self.facts, self.names = mode, facts, names
        summary = summary.history if isinstance(summary, LastStep) else summary
        self.history = summary if isinstance(summary, History) else None
        self.arm_word, self.count_word = _WORDS.get(facts.form, ("arm", "pulls"))
        self._figure: Any = None
        self.counts, self.sums = np.zeros((2, len(names)))
        self.steps = 0

    def clear(self) -> None:
        self.counts[:] = self.sums[:] = self.steps = 0
        if self.mode == "human":
            self.render()

    def record(self, action: int | np.ndarray, reward: float, obs: np.ndarray) -> None:
        self.steps += 1
        self._take_in(action, reward, obs)
        if self.mode == "human":
            self.render()

    def _take_in(self, action: int | np.ndarray, reward: float, obs: np.ndarray) -> None:
        if self.history is None:
            self.counts[action] += 1
            self.sums[action] += reward

    def render(self) -> str | np.ndarray | None:
        if self.mode == "ansi":
            return self._text()
        if self._figure is None:
            self._figure = self._new_figure()
        self._fill_in(self._figure)
        canvas = self._figure.canvas
        if self.mode == "rgb_array":
            canvas.draw()
            return np.array(canvas.buffer_rgba())[:, :, :3].copy()
        if canvas.required_interactive_framework:
            canvas.draw()
            canvas.flush_events()
            canvas.start_event_loop(1 / RENDER_FPS)
        else:  # there is no screen
            print(self._text())
        return None

    def close(self) -> None:
        if self._figure is not None and self.mode == "human":
            import matplotlib.pyplot as plt

            plt.close(self._figure)
        self._figure = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_figure": None}

    def _rows(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        counts, sums = self.counts, self.sums
        if history := self.history:  # it knows about batches and slates
            counts = history.counts
            sums = history.low * counts + history.span * history.sums
        arms = np.sort(np.argsort(-counts, kind="stable")[:_MOST_SHOWN])
        means = sums / np.where(counts > 0, counts, math.nan)
        return [self.names[arm] for arm in arms], counts[arms], means[arms]

    def _title(self) -> str:
        facts = self.facts
        privacy = (
            f"{facts.trust} ε = {facts.epsilon:g}" if facts.epsilon < math.inf else "no privacy"
        )
        return f"step {self.steps:,} of {facts.horizon:,}, {privacy}{self._left_out()}"

    def _left_out(self) -> str:
        return f", the {_MOST_SHOWN} most played" if len(self.names) > _MOST_SHOWN else ""

    def _text(self) -> str:
        names, counts, means = self._rows()
        low, high = _shown_range(self.facts)
        width = max(len(name) for name in [*names, self.arm_word])
        lines = [self._title(), f"{self.arm_word:>{width}} {self.count_word:>9}  released mean"]
        for name, count, mean in zip(names, counts, means, strict=True):
            bar = "#" * round(20 * np.clip((mean - low) / (high - low), 0, 1)) if count else ""
            value = f"{mean:.2f}" if count else "-"
            lines.append(f"{name:>{width}} {count:>9,.0f}  {value:>6} {bar}".rstrip())
        return "\n".join(lines) + "\n"

    def _fill_in(self, figure: "Figure") -> None:
        names, counts, means = self._rows()
        (low, high), (top, bottom) = _shown_range(self.facts), figure.axes
        for axes, heights in ((top, np.nan_to_num(means)), (bottom, counts)):
            for bar, height in zip(axes.patches, heights, strict=True):
                bar.set(height=height)
        margin = (high - low) / 2
        top.set(title=self._title(), ylim=(low - margin, high + margin))
        bottom.set_ylim(0, 10 * 2 ** math.ceil(math.log2(max(counts.max() / 10, 1))))
        bottom.set_xticks(range(len(names)), [_style.literal(name, 10) for name in names])

    def _new_figure(self) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        with _style.figure(6.4, 4.8) as figure:
            if self.mode == "human":
                import matplotlib.pyplot as plt

                figure = plt.figure("ldp-envs", figsize=(6.4, 4.8), clear=True)
                if figure.canvas.required_interactive_framework:
                    figure.show()
            else:
                FigureCanvasAgg(figure)
            figure.set_layout_engine("none")  # a fixed frame is steadier in a video, and quicker
            self._lay_out(figure)
        return figure

    def _lay_out(self, figure: "Figure") -> None:
        bars = min(len(self.names), _MOST_SHOWN)
        top, bottom = figure.subplots(2, sharex=True, gridspec_kw={"top": 0.92, "right": 0.97})
        top.bar(range(bars), 0, color=_style.BLUE)
        top.set_ylabel("mean released reward")
        bottom.bar(range(bars), 0, color=_style.GREY)
        bottom.set(xlabel=self.arm_word, ylabel=self.count_word)


def _shown_range(facts: Feedback) -> tuple[float, float]:
    """The scale of a picture of means: the rewards' range, or [0, 1] if that is unbounded."""
    return facts.reward_range if np.isfinite(facts.reward_range).all() else (0.0, 1.0)
