"""The panels and colours that the figures share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#666666"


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
