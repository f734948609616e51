"""What the widgets share: their sliders, and a display that needs no kernel."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ldp_envs.checks import import_extra
from ldp_envs.play import Level, in_order, level_text

if TYPE_CHECKING:
    import ipywidgets


@dataclass(frozen=True, repr=False)
class View:
    """A notebook shows the live `widget`. A page without a kernel shows the HTML of `still`."""

    widget: "ipywidgets.VBox"
    still: str

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        live = self.widget._repr_mimebundle_(**options)
        return {**live, "text/html": self.still, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return "<a widget; to see it, make it the last line of a notebook's cell>"


def slider(name: str, stops: Iterable[Level], start: Level) -> "ipywidgets.SelectionSlider":
    """It moves between the `stops`, to which `start` is added."""
    return import_extra("ipywidgets", "teach").SelectionSlider(
        description=name,
        options=[(level_text(stop), stop) for stop in in_order([*stops, start])],
        value=start,
        layout={"width": "95%", "max_width": "30em"},
    )
