"""From cells to a network's inputs, as an `Encoding` says."""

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
    values = indicators(encoding, cells)
    values -= encoding.centres[:, None]
    values *= encoding.scales[:, None]
    values[np.isnan(values)] = 0
    return np.concatenate([numbers.T, values]).T


def indicators(encoding: Encoding, cells: np.ndarray) -> np.ndarray:
    """The levels, gaps and ramps `(indicators, rows)` in 0..1, or NaN if unknown."""
    columns = np.ascontiguousarray(cells.T, float)
    values = columns[encoding.sources[len(encoding.number_columns) :]]
    first_ramp = len(values) - len(encoding.ramp_columns)
    levels = values[: len(encoding.level_columns)]
    gaps, ramps = values[len(levels) : first_ramp], values[first_ramp:]
    levels[:] = np.where(levels >= 0, levels == encoding.level_codes[:, None], np.nan)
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
    """Chosen rows as a trainer takes them: float32, with a last column of `one`."""

    def __init__(
        self, encoding: Encoding, cells: np.ndarray, positions: np.ndarray, one: bool
    ) -> None:
        self._encoding, self._cells = encoding, cells
        self._positions, self._one = positions, one
        self.shape = len(positions), len(encoding.sources) + 1

    def take(self, rows: np.ndarray, axis: int = 0) -> np.ndarray:
        """Encode these rows, as `ndarray.take` would fetch them."""
        positions, width = self._positions[rows.ravel()], self.shape[1]
        inputs = np.empty((len(positions), width), np.float32)
        for part in chunks(len(positions), width):
            inputs[part, :-1] = encode(self._encoding, self._cells[positions[part]])
            inputs[part, -1] = self._one
        return inputs.reshape(*rows.shape, width)

    def array(self) -> np.ndarray:
        return self.take(np.arange(self.shape[0]))

    def kept_if_small(self) -> "np.ndarray | Inputs":
        rows, width = self.shape
        is_small = rows * width <= _KEPT_VALUES or width <= self._cells.shape[1] + 1
        return self.array() if is_small else self
