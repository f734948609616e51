"""An animation as a GIF, and as a player that a notebook or a static page can pause and step."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ldp_envs.reports.pages import page

_PAUSE, _LAST_PAUSE = 300, 2000  # milliseconds
_COLOURS = 64


class Animation(bytes):
    """A GIF, which a notebook shows in a player."""

    @classmethod
    def of(cls, frames: Sequence[np.ndarray]) -> "Animation":
        """All frames share one palette, so that what does not move is stored once."""
        from PIL import Image

        sample = Image.fromarray(np.vstack([frames[0], frames[len(frames) // 2], frames[-1]]))
        palette = sample.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
        first, *rest = (
            Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
            for frame in frames
        )
        buffer, pauses = io.BytesIO(), [_PAUSE] * len(rest) + [_LAST_PAUSE]
        first.save(buffer, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
        return cls(buffer.getvalue())

    def _repr_html_(self) -> str:
        """Each frame is stored as its changes. Where scripts do not run, the last one shows."""
        from PIL import Image, ImageSequence

        changes, pauses, before = [], [], np.zeros(4, np.uint8)
        for frame in ImageSequence.Iterator(Image.open(io.BytesIO(self))):
            now = np.asarray(frame.convert("RGBA"))
            changes.append(_small_png(now * (now != before).any(axis=-1, keepdims=True)))
            pauses.append(frame.info["duration"])
            before = now
        return page(
            "player.html", still=_small_png(before), changes=changes, pauses=pauses
        ).decode()

    def __repr__(self) -> str:
        return f"<a GIF of {len(self):,} bytes; give teachers_view a path to save it>"


class SavedAnimation(type(Path())):  # type: ignore[misc]
    """A GIF's path, which a notebook shows in a player."""

    def _repr_html_(self) -> str | None:
        return Animation(self.read_bytes())._repr_html_() if self.suffix.lower() == ".gif" else None


def _small_png(rgba: np.ndarray) -> bytes:
    """With a palette of exactly its colours, of which a GIF's frame has few."""
    from PIL import Image

    packed = rgba.view(np.uint32)[:, :, 0]
    colours = np.unique(packed)
    image = Image.fromarray(np.searchsorted(colours, packed).astype(np.uint8))
    image.putpalette(colours.tobytes(), "RGBA")
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
