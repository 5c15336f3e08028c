"""Splits that keep each patient on one side."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedKFold, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from skbcnet.evaluation._inputs import patient_codes

Split = tuple[NDArray, NDArray]


def takes_groups(cv: Any) -> bool:
    """Tell whether a splitter uses `groups`; the others warn when given them."""
    is_foreign = hasattr(cv, "split") and not hasattr(cv, "get_metadata_routing")
    return is_foreign or bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def patient_splits(
    cv: Any, X: Any, y: NDArray, groups: ArrayLike | None, rng: np.random.Generator
) -> list[Split]:
    """List the training and test rows of `cv`, refusing any that part a patient."""
    patients = patient_codes(groups, len(y))
    if isinstance(cv, Integral):
        return _stratified_folds(int(cv), y, patients, rng)
    splitter = check_cv(cv)
    splits = list(splitter.split(X, y, groups if takes_groups(splitter) else None))
    for train, test in splits:
        if shared := len(np.intersect1d(patients[train], patients[test])):
            raise ValueError(
                f"cv puts {shared} patient(s) in both the training and the test rows. "
                "Give a number of folds, or a splitter such as StratifiedGroupKFold."
            )
    return splits


def stratified_holdout(
    share: float, positive: NDArray, patients: NDArray, rng: np.random.Generator
) -> Split:
    """Hold out a share of the patients with a positive row, and of the others."""
    diseased = np.bincount(patients, positive) > 0
    held = np.zeros(len(diseased), dtype=bool)
    for stratum in np.flatnonzero(diseased), np.flatnonzero(~diseased):
        size = min(round(share * len(stratum)), len(stratum) - 1)
        held[rng.permutation(stratum)[:size]] = True
    return np.flatnonzero(~held[patients]), np.flatnonzero(held[patients])


def _stratified_folds(
    n_folds: int, y: NDArray, patients: NDArray, rng: np.random.Generator
) -> list[Split]:
    # Each patient stands for her rarest class, which most needs to be spread evenly.
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    commonness = np.argsort(np.argsort(counts, kind="stable"))
    strata = np.full(patients.max() + 1, len(counts))
    np.minimum.at(strata, patients, commonness[codes])
    folds = StratifiedKFold(n_folds, shuffle=True, random_state=rng.integers(2**31))
    tested = (np.isin(patients, test) for _, test in folds.split(strata, strata))
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in tested]
