"""From cells to a network's inputs, as an `Encoding` says."""

from collections.abc import Callable
from math import isnan

import numpy as np

from skbcnet._shared.chunks import chunks
from skbcnet._shared.description import CLIP, Z_LIMIT, Encoding

_KEPT_VALUES = 2**25  # 128 MB; more inputs than this are encoded batch by batch


def encode(encoding: Encoding, cells: np.ndarray) -> np.ndarray:
    """The inputs `(rows, inputs)`."""
    numbers = _numbers(encoding, cells)
    if not len(encoding.centres):
        return numbers
    inputs = np.empty((numbers.shape[1] + len(encoding.centres), len(cells)))
    inputs[: numbers.shape[1]] = numbers.T
    values = indicators(encoding, cells, out=inputs[numbers.shape[1] :])
    values -= encoding.centres[:, None]
    values *= encoding.scales[:, None]
    np.copyto(values, 0, where=np.isnan(values))
    return inputs.T


def indicators(
    encoding: Encoding, cells: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """The levels, gaps and ramps `(indicators, rows)` in 0..1, or NaN if unknown."""
    columns = np.ascontiguousarray(cells.T, float)
    sources = encoding.sources[len(encoding.number_columns) :]
    values = columns.take(sources, axis=0, out=out, mode="clip")  # so, unbuffered
    first_ramp = len(values) - len(encoding.ramp_columns)
    levels = values[: len(encoding.level_columns)]
    gaps, ramps = values[len(levels) : first_ramp], values[first_ramp:]
    is_unknown = ~(levels >= 0)
    levels[:] = levels == encoding.level_codes[:, None]
    np.copyto(levels, np.nan, where=is_unknown)
    gaps[:] = np.isnan(gaps)
    ramps -= encoding.ramp_starts[:, None]
    ramps /= (encoding.ramp_ends - encoding.ramp_starts)[:, None]
    ramps.clip(0, 1, out=ramps)
    return values


def _numbers(encoding: Encoding, cells: np.ndarray) -> np.ndarray:
    if len(encoding.number_columns) < cells.shape[1]:
        cells = cells[:, encoding.number_columns]
    if isnan(np.einsum("ij->", cells)):  # the quickest look for a gap
        cells = np.where(np.isnan(cells), encoding.mean, cells)
    if not encoding.standardize:
        return cells
    z = cells - encoding.mean
    z /= encoding.divisors
    z.clip(-Z_LIMIT, Z_LIMIT, out=z)
    damping = z * z
    damping *= CLIP**-2
    damping += 1
    z /= np.sqrt(damping, out=damping)
    return z


class Inputs:
    """A table's rows as a trainer takes them: float32, with a last column of `one`."""

    def __init__(self, encoding: Encoding, cells: np.ndarray, one: bool) -> None:
        self._encoding, self._cells, self._one = encoding, cells, one
        self._width = len(encoding.sources) + 1

    def take(self, rows: np.ndarray, axis: int = 0) -> np.ndarray:
        """Encode these rows, as `ndarray.take` would fetch them."""
        flat = rows.ravel()
        inputs = self._encoded(len(flat), lambda part: self._cells[flat[part]])
        return inputs.reshape(*rows.shape, self._width)

    def kept_if_small(self) -> "np.ndarray | Inputs":
        rows, columns = self._cells.shape
        if rows * self._width <= _KEPT_VALUES or self._width <= columns + 1:
            return self._encoded(rows, lambda part: self._cells[part])
        return self

    def _encoded(self, rows: int, cells: Callable[[slice], np.ndarray]) -> np.ndarray:
        inputs = np.empty((rows, self._width), np.float32)
        for part in chunks(rows, self._width):
            inputs[part, :-1] = encode(self._encoding, cells(part))
            inputs[part, -1] = self._one
        return inputs
