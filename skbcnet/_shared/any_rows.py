"""Whatever an estimator may be given, as a matrix in which to look for look-alikes."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from joblib import hash as content_hash
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

# A sparse table or a picture is cut down to about this many columns.
_WIDEST = 512
# A long sparse table is cut down further, to so many cells, but keeps so many columns.
_MOST_CELLS, _NARROWEST = 2**24, 32


def as_numbers(X: Any) -> NDArray:
    """Make a finite matrix whose rows are alike where those of `X` are."""
    if issparse(X):
        return _folded(csr_array(X, dtype=float))
    if hasattr(X, "column_names"):  # pyarrow
        columns = X.columns
    elif hasattr(X, "iter_columns"):  # polars
        columns = X.iter_columns()
    elif isinstance(X, pd.DataFrame) and not all(map(_is_plain, X.dtypes)):
        columns = (column for _, column in X.items())
    elif _is_list_of_objects(X):
        return _identities(X)
    else:
        array = np.asarray(X)
        if array.dtype.names:
            return as_numbers(pd.DataFrame(array))
        if array.ndim > 2:
            return _sampled_pixels(array)
        array = array.reshape(len(array), -1)
        if _is_plain(array.dtype) and np.isfinite(array).all():
            return array
        columns = array.T
    numbers = [_column_numbers(column) for column in columns]
    return np.reshape(numbers, (len(numbers), len(X))).T


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _is_list_of_objects(X: Any) -> bool:
    """Tell paths, records and pictures of several sizes from an array's rows."""
    if hasattr(X, "__array__"):
        array = np.asarray(X)
        return array.ndim == 1 and array.dtype.kind in "OSU"
    if not all(isinstance(item, np.ndarray | list | tuple) for item in X):
        return True
    return len({getattr(item, "shape", len(item)) for item in X}) > 1


def _identities(items: Any) -> NDArray:
    """Give each different item a random row of categories, far from all others."""
    names = [_name(item) for item in items]
    codes = pd.factorize(np.array(names, object), sort=True)[0]
    rows = np.random.default_rng(0).integers(4, size=(len(names), 32), dtype=np.int8)
    return rows[codes]


def _name(item: Any) -> str:
    if isinstance(item, str | PathLike):
        return str(item)
    if isinstance(item, np.ndarray | bytes | dict | list | tuple):
        return content_hash(item)
    return f"object {id(item)}"


def _text(cell: Any) -> str:
    return content_hash(cell) if isinstance(cell, np.ndarray) else str(cell)


def _sampled_pixels(stack: NDArray) -> NDArray:
    size = stack[0].size
    places = np.random.default_rng(0).choice(size, min(size, _WIDEST), replace=False)
    return as_numbers(stack.reshape(-1, size)[:, places])


def _folded(X: csr_array) -> NDArray:
    """Add a wide table's columns, each on its own scale, into a few."""
    values = np.nan_to_num(X.data, posinf=0, neginf=0)
    largest = np.full(X.shape[1], np.finfo(float).tiny)
    np.maximum.at(largest, X.indices, np.abs(values))
    width = min(max(_MOST_CELLS // X.shape[0], _NARROWEST), _WIDEST, X.shape[1])
    parts = values / largest[X.indices], X.indices % width, X.indptr
    return csr_array(parts, (X.shape[0], width)).toarray()


def _column_numbers(column: Any) -> NDArray:
    """Read a column as numbers if most of its cells are, and else as categories."""
    cells = np.asarray(column)
    if cells.dtype.kind not in "biuf":
        try:
            codes, levels = pd.factorize(cells)
        except TypeError:  # cells that are arrays or lists
            codes, levels = pd.factorize(np.array([*map(_text, cells)], object))
        # Each level is read once. A gap has the code -1, and so comes last.
        names = np.array([*map(str, levels), ""], object)
        read = levels if cells.dtype.kind in "mM" else names[:-1]
        numbers = np.append(pd.to_numeric(read, errors="coerce"), np.nan)[codes]
        if 2 * np.isfinite(numbers).sum() <= np.sum(codes >= 0):
            codes = names.argsort().argsort()[codes]
            # A name for each row says nothing on which rows are alike.
            return codes * (len(np.unique(codes)) < len(codes))
        cells = numbers
    known = np.isfinite(cells := cells.astype(float))
    return np.where(known, cells, np.median(cells[known]) if known.any() else 0)
