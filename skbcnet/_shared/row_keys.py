"""A number for each row of a table, by which to sort the rows and find repeats."""

import numpy as np
from numpy.typing import NDArray

from skbcnet._shared.chunks import chunks, extremes


def row_keys(Z: NDArray, columns: NDArray | bool = True) -> NDArray:
    """Equal where the masked columns are, gaps too, in an order that ignores units."""
    low, high = extremes(Z)
    angles = 1 + np.arange(Z.shape[1])  # No two cosines stand in a simple ratio.
    direction = np.cos(angles) / np.where(columns & (high > low), high - low, np.inf)
    keys = np.empty(len(Z))
    for part in chunks(*Z.shape):
        # Not a matrix product, which rounds a row differently by its position.
        keys[part] = np.einsum("ij,j", Z[part] - low, direction)
        if np.isnan(keys[part]).any():
            gaps = np.isnan(Z[part])
            keys[part] = np.einsum("ij,j", np.where(gaps, 0, Z[part] - low), direction)
            keys[part] += np.einsum("ij,j", gaps, np.sin(angles) * columns)
    return keys
