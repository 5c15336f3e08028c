"""The forms in which a batch of images may arrive."""

from collections.abc import Iterable, Mapping, Set
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from skbcnet._images.read import File


def listed_images(X: Any) -> np.ndarray | list | None:
    """Return X as a sequence of files or 2-D arrays, or None for a table of numbers."""
    if isinstance(X, File):
        raise ValueError(
            "Expected a sequence of images, got a single path or file. Pass [path], "
            "or sorted(Path(folder).glob('*.pgm')) for a folder."
        )
    if sparse.issparse(X):
        return None
    if isinstance(X, Set | Mapping):
        raise ValueError(f"Images must come in order, got a {type(X).__name__}.")
    if hasattr(X, "__array__"):
        X = np.asarray(X)
        if X.dtype.kind not in "OSU" and X.ndim < 3:
            return None
    elif isinstance(X, Iterable):
        # Not through NumPy, which would copy arrays and drop a file's last zero bytes.
        X = list(X)
    else:
        return None
    if len(X) == 0:
        raise ValueError("Got no images; at least 1 is required.")
    if isinstance(X[0], File) or not _is_row(X[0]):
        return X
    cells = X[0] if len(X[0]) != 1 else (cell for row in X for cell in row)
    if not any(isinstance(cell, File | np.ndarray) for cell in cells):
        return None
    if len(X[0]) > 1:
        raise ValueError(
            f"Expected one column of images, got {len(X[0])} columns. "
            "Select the column of paths."
        )
    return [row[0] for row in X]


def _is_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return not item or not isinstance(item[0], list | tuple | np.ndarray)
    return np.ndim(item) == 1


def guess_shape(n_pixels: int) -> tuple[int, int] | None:
    """The square that has this many pixels, if there is one."""
    side = isqrt(n_pixels)
    return (side, side) if side * side == n_pixels else None
