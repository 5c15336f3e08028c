"""Standardising that wild values can neither distort nor escape."""

import numpy as np

from skbcnet._shared.chunks import chunks

CLIP = 3.0
Z_LIMIT = 1e6  # the clip is flat long before this, and its square cannot overflow
_FENCE = 10  # in typical deviations; 6.7 standard deviations of a normal column


def robust_moments(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation, with wild values pulled in to a fence."""
    n = len(rows)
    mean, std = np.empty((2, X.shape[1]))
    for part in chunks(X.shape[1], n):
        columns = np.ascontiguousarray(X[rows, part].T, dtype=np.float64)
        columns.sort()
        median = columns[:, [n // 2]]
        columns -= median
        # The median of the deviations that are not zero, so that a column which is
        # mostly one value, such as a rare symptom, keeps its others.
        deviations = np.sort(np.abs(columns))
        middle = n - 1 - np.count_nonzero(deviations, axis=1, keepdims=True) // 2
        fence = _FENCE * np.take_along_axis(deviations, middle, axis=1)
        np.clip(columns, -fence, fence, out=columns)
        mean[part] = median[:, 0] + columns.mean(axis=1)
        std[part] = columns.std(axis=1)
    std[std <= 1e-14 * np.abs(mean)] = 0  # constant but for rounding
    return mean, std


def pool_moments(
    old: tuple[np.ndarray, np.ndarray], new: tuple[np.ndarray, np.ndarray], share: float
) -> tuple[np.ndarray, np.ndarray]:
    """The moments of a mixture in which `new` has the given share."""
    shift = new[0] - old[0]
    variance = (1 - share) * (old[1] ** 2 + share * shift**2) + share * new[1] ** 2
    return old[0] + share * shift, np.sqrt(variance)


def divisors(std: np.ndarray) -> np.ndarray:
    return np.where(std > 0, std, 1.0)


def standardize(X: np.ndarray, mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """Z-scores under the smooth clip `z / sqrt(1 + (z / CLIP)^2)`."""
    z = X - mean
    z /= divisors(std)
    z.clip(-Z_LIMIT, Z_LIMIT, out=z)
    damping = z * z
    damping *= CLIP**-2
    damping += 1
    z /= np.sqrt(damping, out=damping)
    return z
