"""The panels and colours that the figures share."""

from colorsys import hsv_to_rgb
from typing import Any

import numpy as np
from numpy.typing import NDArray

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#666666"
_COLOURS = BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"


def model_colours(count: int) -> list[Any]:
    """Give each of several models a colour of its own."""
    if count <= len(_COLOURS):
        return list(_COLOURS[:count])
    return [hsv_to_rgb(index / count, 0.9, 0.75) for index in range(count)]


def draw_legend(ax: Any, entries: list[tuple[Any, str]], **place: Any) -> None:
    """Draw a legend whose labels stay as typed, even with "$" or a leading "_"."""
    handles = [handle for handle, _ in entries]
    legend = ax.legend(
        handles, ["-"] * len(entries), frameon=False, fontsize="small", **place
    )
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)


def make_axes(ax: Any, shape: tuple[int, int], size: tuple[float, float]) -> NDArray:
    """Return the caller's axes as a flat array, or those of a new figure."""
    if ax is None:
        try:
            import matplotlib.pyplot as plt
        except ImportError as error:
            raise ImportError(
                "Drawing needs matplotlib: install skbcnet with its [plot] extra."
            ) from error
        _, ax = plt.subplots(*shape, figsize=size, layout="constrained")
    axes = np.ravel(ax)
    if len(axes) != np.prod(shape):
        raise ValueError(f"ax must hold {np.prod(shape)} axes, not {len(axes)}.")
    return axes
