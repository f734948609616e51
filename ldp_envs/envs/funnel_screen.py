"""Renders the funnel: the user's path, which is public, and what was released at its end."""

from typing import TYPE_CHECKING

import numpy as np

from ldp_envs import _style
from ldp_envs.envs.screen import Screen

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class FunnelScreen(Screen):
    """`path` holds the user's column in each row so far, and `released` what their exit gave."""

    path: tuple[int, ...] = (0,)
    released = 0.0

    def clear(self) -> None:
        self.path = (0,)
        super().clear()

    def _take_in(self, action: int | np.ndarray, reward: float, obs: np.ndarray) -> None:
        first_of_row = self.steps * (self.steps + 1) // 2
        self.path, self.released = (*self.path, int(obs.argmax()) - first_of_row), reward

    def _left_out(self) -> str:
        return ""  # every page is drawn

    def _ending(self) -> str:
        at_exit = len(self.path) == len(self.names)
        return f"exit {self.path[-1]} released {self.released:.2f}" if at_exit else ""

    def _text(self) -> str:
        lines, visited = [self._title()], set(enumerate(self.path))
        for row in range(len(self.names)):
            lines.append(" ".join("#" if (row, c) in visited else "." for c in range(row + 1)))
        return "\n".join([*lines, self._ending()]).rstrip() + "\n"

    def _lay_out(self, figure: "Figure") -> None:
        from matplotlib.ticker import MaxNLocator

        axes, size = figure.subplots(), len(self.names)
        rows, columns = np.tril_indices(size)
        axes.scatter(columns, rows, s=min(120, 4000 / size**2), color=_style.GREY)
        axes.plot([], [], marker="o", markersize=min(13, 80 / size), color=_style.BLUE)
        axes.text(0.97, 0.95, "", transform=axes.transAxes, ha="right", va="top")
        axes.set(xlabel="column", ylabel="row (the last holds the exits)", ylim=(size - 0.5, -0.5))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True))

    def _fill_in(self, figure: "Figure") -> None:
        (axes,) = figure.axes
        axes.lines[0].set_data(self.path, range(len(self.path)))
        axes.texts[0].set_text(self._ending())
        axes.set_title(self._title())
