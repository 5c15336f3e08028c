"""Centres and spreads that wild values cannot distort."""

import numpy as np

from skbcnet._shared.chunks import chunks

FENCE = 10  # in typical deviations; 6.7 standard deviations of a normal column
_ROUNDING = 1e-14  # of a column's mean: a smaller spread is only float64's rounding

Moments = tuple[np.ndarray, np.ndarray]


def sorted_columns(cells: np.ndarray) -> np.ndarray:
    """An array `(columns, rows)`, each column in order and its gaps last."""
    columns = np.array(cells.T, float, order="C")
    columns.sort()
    return columns


def quantiles(columns: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Values `(columns, levels)` of sorted columns; NaN for an empty one."""
    last = np.maximum(_counts(columns) - 1, 0)
    return np.take_along_axis(columns, (last * levels + 0.5).astype(int), axis=1)


def robust_moments(columns: np.ndarray) -> Moments:
    """Each sorted column's mean and deviation, with wild values pulled in."""
    mean, std = np.empty((2, len(columns)))
    for part in chunks(*columns.shape):
        counts = np.maximum(_counts(columns[part]), 1)
        median = np.nan_to_num(np.take_along_axis(columns[part], counts // 2, axis=1))
        offsets = columns[part] - median
        if (counts < columns.shape[1]).any() or np.isnan(offsets[:, 0]).any():
            offsets[np.isnan(offsets)] = 0
        # The median of the deviations that are not zero, so that a column which is
        # mostly one value, such as a rare symptom, keeps its others.
        deviations = np.sort(np.abs(offsets))
        others = np.count_nonzero(deviations, axis=1, keepdims=True)
        fence = FENCE * np.take_along_axis(deviations, -1 - others // 2, axis=1)
        np.clip(offsets, -fence, fence, out=offsets)
        shift = offsets.sum(axis=1) / counts[:, 0]
        squares = np.vecdot(offsets, offsets) / counts[:, 0]
        mean[part] = median[:, 0] + shift
        std[part] = np.sqrt(np.maximum(squares - shift**2, 0))
    std[std <= _ROUNDING * np.abs(mean)] = 0
    return mean, std


def pool_moments(old: Moments, new: Moments, share: np.ndarray) -> Moments:
    """The moments of a mixture in which `new` has the given share."""
    shift = new[0] - old[0]
    variance = (1 - share) * (old[1] ** 2 + share * shift**2) + share * new[1] ** 2
    return old[0] + share * shift, np.sqrt(variance)


def _counts(columns: np.ndarray) -> np.ndarray:
    counts = np.full((len(columns), 1), columns.shape[1])
    gappy = np.isnan(columns[:, -1])
    counts[gappy, 0] -= np.isnan(columns[gappy]).sum(axis=1)
    return counts
