"""Work through a large array in pieces that stay in the processor's cache."""

from collections.abc import Iterator

from numpy.typing import NDArray


def chunks(length: int, width: int, values: int = 2**16) -> Iterator[slice]:
    """Slices of `range(length)`, for items of `width` values each."""
    step = max(1, values // width)
    return (slice(start, start + step) for start in range(0, length, step))


def evenly(values: NDArray, most: int) -> NDArray:
    """Take up to `most` values at even steps."""
    return values[:: max(1, -(-len(values) // most))]
