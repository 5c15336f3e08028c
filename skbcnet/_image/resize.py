"""Resizing by area, exact at any ratio and never rounded to the file's bit depth."""

from functools import lru_cache

import numpy as np
from scipy import sparse


def resize(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Give each new pixel the mean of the area that it covers, as float32."""
    pixels = pixels.astype(np.float32, copy=False)
    if pixels.shape == shape:
        return pixels
    rows, columns = map(_overlaps, pixels.shape, shape)
    return np.ascontiguousarray((columns @ (rows @ pixels).T).T)


@lru_cache(maxsize=512)
def _overlaps(old: int, new: int) -> sparse.csr_array:
    """The share of each new pixel (a row) that each old pixel (a column) fills."""
    # On a line of length old * new, the edges of both grids are whole numbers.
    edges = np.union1d(np.arange(old + 1) * new, np.arange(new + 1) * old)
    shares = (np.diff(edges) / old).astype(np.float32)
    row_starts = np.searchsorted(edges, np.arange(new + 1) * old)
    return sparse.csr_array((shares, edges[:-1] // new, row_starts), shape=(new, old))
