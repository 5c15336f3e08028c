"""Fitting any estimator on some of the rows, with their patients and weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing, check_array, get_tags

from skbcnet._shared.carrying import fit_with


def take_rows(X: Any, rows: NDArray) -> Any:
    """Select rows by position from any table, array or list."""
    if hasattr(X, "column_names"):  # pyarrow, which scikit-learn 1.6 cannot index
        return X.take(rows)
    return _safe_indexing(X.tocsr() if issparse(X) else X, rows)


def model_input(estimator: Any, X: Any, rows: NDArray, train: NDArray) -> Any:
    """Select rows for a model fitted on `train`; of a kernel, those columns only."""
    if not get_tags(estimator).input_tags.pairwise:
        return take_rows(X, rows)
    X = check_array(X, accept_sparse="csr")
    if X.shape[0] != X.shape[1]:
        raise ValueError(f"A precomputed kernel must be square; X has shape {X.shape}.")
    return X[np.ix_(rows, train)]


def fit_on_rows(
    estimator: BaseEstimator, X: Any, y: NDArray, rows: NDArray, **metadata: Any
) -> BaseEstimator:
    """Fit a clone, handing on `groups` and `sample_weight` where they are taken."""
    given = {
        name: np.ravel(np.asarray(values)[rows])
        for name, values in metadata.items()
        if values is not None
    }
    X = model_input(estimator, X, rows, rows)
    return fit_with(clone(estimator), X, y[rows], given)
