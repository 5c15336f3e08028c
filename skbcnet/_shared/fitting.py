"""Fitting any estimator on some of the rows, with their patients and weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import has_fit_parameter

from skbcnet._shared.splits import takes_groups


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
        name: np.asarray(values)[rows]
        for name, values in metadata.items()
        if values is not None
    }
    if get_config()["enable_metadata_routing"]:
        fit_to_fit = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(type(estimator).__name__)
        router.add(estimator=estimator, method_mapping=fit_to_fit)
        params = router.route_params(caller="fit", params=given).estimator.fit
    else:
        params = {
            keyword: values
            for name, values in given.items()
            for keyword in _keywords(estimator, name)
        }
    return clone(estimator).fit(
        model_input(estimator, X, rows, rows), y[rows], **params
    )


def _keywords(estimator: Any, name: str) -> set[str]:
    """Spell `name` as `fit` expects it when metadata routing is off."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return {f"{step}__{keyword}" for keyword in _keywords(last, name)}
    if has_fit_parameter(estimator, name):
        return {name}
    if hasattr(estimator, "refit") and hasattr(estimator, "cv"):
        # A search keeps plain `groups` for its splitter and passes the rest on.
        inner = _keywords(estimator.estimator, name) - {"groups"}
        splits_by_group = name == "groups" and takes_groups(estimator.cv)
        return inner | {name} if splits_by_group else inner
    # Weights go even where no signature names them, so as never to be lost quietly.
    return set() if name == "groups" else {name}
