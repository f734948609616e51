"""Things for a student to move and play in a notebook. They need the `teach` extra."""

from ldp_envs.widgets.attack import guess_the_click
from ldp_envs.widgets.regret import explore

__all__ = ["explore", "guess_the_click"]
