"""The forms in which a batch of images may arrive."""

from collections.abc import Iterable, Mapping, Set
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from skbcnet._images.dicom import is_dicom
from skbcnet._images.read import File

_SMALLEST_FILM = 32  # pixels each way
_ALIKE = 0.3  # a film's neighbouring rows differ by far less of what distant ones do


def listed_films(films: Any) -> np.ndarray | list:
    """Return a sequence with a file, dataset or array for each film."""
    listed = listed_images(films)
    if listed is None:
        raise ValueError("Expected a sequence of films. Pass a single one as [film].")
    return listed


def listed_images(X: Any) -> np.ndarray | list | None:
    """Return X as a sequence of files or 2-D arrays, or None for a table of numbers."""
    if _is_file(X):
        raise ValueError(
            "Expected a sequence of images, got a single path or file. Pass [path], "
            "or datasets.load_films(folder).paths for a folder."
        )
    if sparse.issparse(X):
        return None
    if isinstance(X, Set | Mapping):
        raise ValueError(f"Images must come in order, got a {type(X).__name__}.")
    if hasattr(X, "__array__"):
        X = np.asarray(X)
        if X.dtype.kind not in "OSU" and X.ndim < 3:
            return None
        if X.ndim == 3 and X.shape[2] in (3, 4) and min(X.shape[:2]) >= _SMALLEST_FILM:
            raise ValueError(
                f"An array of shape {X.shape} is a single image with colour channels. "
                "Pass it as [image]."
            )
    elif isinstance(X, Iterable):
        # Not through NumPy, which would copy arrays and drop a file's last zero bytes.
        X = list(X)
    else:
        return None
    if len(X) == 0:
        raise ValueError("Got no images; at least 1 is required.")
    if _is_file(X[0]) or not _is_row(X[0]):
        return X
    cells = X[0] if len(X[0]) != 1 else (cell for row in X for cell in row)
    if not any(_is_file(cell) or isinstance(cell, np.ndarray) for cell in cells):
        return None
    if len(X[0]) > 1:
        raise ValueError(
            f"Expected one column of images, got {len(X[0])} columns. "
            "Select the column of paths."
        )
    return [row[0] for row in X]


def _is_file(item: Any) -> bool:
    return isinstance(item, File) or is_dicom(item)


def _is_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return not item or not isinstance(item[0], list | tuple | np.ndarray)
    return np.ndim(item) == 1


def refuse_single_film(rows: np.ndarray) -> None:
    """Tell one bare film from a table of flat images: its rows change smoothly."""
    if min(rows.shape) < _SMALLEST_FILM:
        return
    sample = np.linspace(0, len(rows) - 2, _SMALLEST_FILM).astype(int)
    here, below = rows[sample].astype(np.float32), rows[sample + 1]
    distant = np.roll(here, _SMALLEST_FILM // 4, axis=0)
    steps = np.abs(here - below).mean(axis=1)
    # A table that repeats its rows has steps of zero and a few large ones.
    if 0 < np.median(steps) < _ALIKE * np.abs(here - distant).mean():
        raise ValueError(
            f"This array of shape {rows.shape} looks like a single image. Pass it as "
            "[image]; if each row is an image, set image_shape=(height, width)."
        )


def guess_shape(n_pixels: int) -> tuple[int, int] | None:
    """The square that has this many pixels, if there is one."""
    side = isqrt(n_pixels)
    return (side, side) if side * side == n_pixels else None
