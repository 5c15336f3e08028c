"""Splits that keep each patient on one side."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import PredefinedSplit, StratifiedShuffleSplit, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from skbcnet._shared.patients import (
    count_patients,
    deal_folds,
    hold_out,
    patient_codes,
    rarest_classes,
)

Split = tuple[NDArray, NDArray]

# A splitter may warn of a stratum of fewer patients.
_SMALL_STRATUM = 10


def names_rows(cv: Any) -> bool:
    """Tell whether `cv` lists its rows, where a splitter would deal them out."""
    return isinstance(cv, Iterable | PredefinedSplit)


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
    return _unparted(_listed(check_cv(cv), X, y, groups), patients)


def inner_splits(cv: Any, X: Any, y: Any, groups: NDArray, seed: Any) -> Any:
    """Make the `cv` of a search, a calibration or the like keep patients whole."""
    y = np.asarray(y)
    patients = patient_codes(groups, len(y))
    if patients.max() + 1 == len(y) and not takes_groups(cv):
        return cv
    if isinstance(cv, float):
        cv = StratifiedShuffleSplit(1, test_size=cv, random_state=seed)
    splitter = check_cv(cv, y, classifier=True)
    if names_rows(cv) or takes_groups(cv):
        return _unparted(_listed(splitter, X, y, groups), patients)
    # The splitter deals out patients as it would have dealt out rows.
    strata = _splitter_strata(np.unique(y, return_inverse=True)[1], patients)
    return [
        (_rows_of(train, patients), _rows_of(test, patients))
        for train, test in splitter.split(strata[:, None], strata)
    ]


def made_whole(
    splits: list[Split], patients: NDArray, rng: np.random.Generator
) -> list[Split]:
    """Move each patient's rows to the side of one of them, drawn at random."""
    if patients.max() + 1 == len(patients):
        return splits
    shuffled = rng.permutation(len(patients))
    drawn = shuffled[np.unique(patients[shuffled], return_index=True)[1]][patients]
    return [(_rows_of(train, drawn), _rows_of(test, drawn)) for train, test in splits]


def stratified_holdout(
    share: float, strata: NDArray, patients: NDArray, rng: np.random.Generator
) -> Split:
    """Hold out a share of the patients of each stratum."""
    held = hold_out(strata, share, rng)[patients]
    return np.flatnonzero(~held), np.flatnonzero(held)


def _splitter_strata(labels: NDArray, patients: NDArray) -> NDArray:
    """Give strata, with none for a few patients whose class many others have too."""
    strata = rarest_classes(labels, patients)
    sizes = np.bincount(strata)
    for stratum in np.flatnonzero((sizes > 0) & (sizes < _SMALL_STRATUM)):
        classes = np.unique(labels[strata[patients] == stratum])
        fewest = min(count_patients(patients[labels == k]) for k in classes)
        if fewest > 2 * sizes[stratum]:
            strata[strata == stratum] = sizes.argmax()
    return strata


def _rows_of(chosen: NDArray, patients: NDArray) -> NDArray:
    return np.flatnonzero(np.isin(patients, chosen))


def _listed(splitter: Any, X: Any, y: NDArray, groups: Any) -> list[Split]:
    given = splitter.split(X, y, groups if takes_groups(splitter) else None)
    rows = np.arange(len(y))  # Lists, masks and negative positions all index this.
    return [(rows[train,], rows[test,]) for train, test in given]


def _unparted(splits: list[Split], patients: NDArray) -> list[Split]:
    for train, test in splits:
        if shared := len(np.intersect1d(patients[train], patients[test])):
            raise ValueError(
                f"cv puts {shared} patient(s) in both the training and the test rows. "
                "Give a number of folds, or a splitter such as StratifiedGroupKFold."
            )
    return splits


def _stratified_folds(
    n_folds: int, y: NDArray, patients: NDArray, rng: np.random.Generator
) -> list[Split]:
    strata = rarest_classes(np.unique(y, return_inverse=True)[1], patients)
    if not 2 <= n_folds <= len(strata):
        raise ValueError(
            f"cv must be from 2 to the {len(strata)} patients; got {n_folds}."
        )
    folds = deal_folds(strata, n_folds, rng)[patients]
    return [
        (np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)
    ]
