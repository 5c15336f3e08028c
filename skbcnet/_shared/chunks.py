"""Work through a large array in pieces that stay in the processor's cache."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def chunks(length: int, width: int, values: int = 2**16) -> Iterator[slice]:
    """Slices of `range(length)`, for items of `width` values each."""
    step = max(1, values // width)
    return (slice(start, start + step) for start in range(0, length, step))


def evenly(values: NDArray, most: int) -> NDArray:
    """Take up to `most` values at even steps."""
    return values[:: max(1, -(-len(values) // most))]


def extremes(table: NDArray) -> tuple[NDArray, NDArray]:
    """Each column's least and greatest value, ignoring gaps."""
    # NumPy compares whole blocks several times as fast as it does short rows.
    first, *others = (table[part] for part in chunks(len(table), table.shape[1], 2**13))
    low, high = first.copy("K"), first.copy("K")
    for block in others:
        for pick, best in ((np.fmin, low[: len(block)]), (np.fmax, high[: len(block)])):
            pick(best, block, out=best)
    return np.fmin.reduce(low, dtype=float), np.fmax.reduce(high, dtype=float)
