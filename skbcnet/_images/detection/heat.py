"""A picture of the candidates' probabilities."""

import cv2
import numpy as np

from skbcnet._images.detection.candidates import Candidates

_GRID_SIDE = 256  # at most; the glows are painted on a grid, which is then enlarged


def paint(film: Candidates, probabilities: np.ndarray) -> np.ndarray:
    """Let each candidate glow over its circle; where glows meet, the brighter wins."""
    grid = [min(side, _GRID_SIDE) for side in film.shape]
    down, across = (
        (np.arange(cells) + 0.5) * side / cells - 0.5
        for side, cells in zip(film.shape, grid, strict=True)
    )
    heat = np.zeros(grid, np.float32)
    for (row, column, radius), height in zip(film.circles, probabilities, strict=True):
        offsets = (down - row) / radius, (across - column) / radius
        glow = np.outer(*(np.exp(-2 * offset**2) for offset in offsets))
        np.maximum(heat, height * glow, out=heat)
    return cv2.resize(heat, film.shape[::-1])
