"""Resizing by area, exact at any ratio and never rounded to the file's bit depth."""

from functools import lru_cache
from math import gcd

import cv2
import numpy as np
from scipy import sparse


def resize(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give each new pixel the mean of the area that it covers, as float32."""
    if pixels.shape == shape:
        return np.ascontiguousarray(pixels, np.float32)
    total = 1
    for new in shape:
        old = len(pixels)
        weight = old // gcd(old, new)  # the sum of one new pixel's overlaps
        # Sums of bytes mostly fit in 16 bits, which halves the memory traffic.
        dtype = np.uint16 if pixels.itemsize == 1 and weight <= 257 else np.float32
        sums = _overlaps(old, new, dtype) @ np.ascontiguousarray(pixels, dtype)
        pixels, total = cv2.transpose(sums), total * weight
    return pixels / np.float32(total)


@lru_cache(maxsize=512)
def _overlaps(old: int, new: int, dtype: type) -> sparse.csr_array:
    """How much of each new pixel (a row) each old pixel (a column) covers."""
    # On a line of length old * new, the edges of both grids are whole numbers.
    new_edges = np.arange(new + 1) * old
    edges = np.union1d(np.arange(old + 1) * new, new_edges)
    lengths: np.ndarray = (np.diff(edges) // gcd(old, new)).astype(dtype)
    row_starts = np.searchsorted(edges, new_edges)
    return sparse.csr_array((lengths, edges[:-1] // new, row_starts), shape=(new, old))
