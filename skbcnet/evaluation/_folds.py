"""The splits of a study: folds, a hold-out or centres, always of whole patients."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.utils import get_tags

from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.checks import check_number
from skbcnet._shared.labelled_look_alikes import are_many, labelled_look_alikes
from skbcnet._shared.patients import patient_codes, rarest_classes
from skbcnet._shared.splits import (
    Split,
    made_whole,
    names_rows,
    patient_splits,
    stratified_holdout,
)
from skbcnet.evaluation._study import Study


def unnamed_patients(study: Study, X: Any, estimators: Collection[Any]) -> NDArray:
    """Number the patients of a study without `groups`: look-alike rows are one."""
    if not estimators or any(get_tags(e).input_tags.pairwise for e in estimators):
        return study.patients  # A kernel's rows lie close without being alike.
    commonest_first = np.argsort(-np.bincount(study.codes), kind="stable").argsort()
    patients = labelled_look_alikes(as_numbers(X), commonest_first[study.codes])
    if are_many(patients):
        warn(
            f"The {len(patients)} rows of X look like copies or visits of "
            f"{patients.max() + 1} patients, so each one's rows are kept in one fold. "
            "Name the patients with groups=, or pass groups=np.arange(len(y)) if each "
            "row is another patient.",
            stacklevel=4,
        )
    return patients


def study_splits(
    study: Study,
    X: Any,
    cv: Any,
    n_repeats: int,
    groups: ArrayLike | None,
    centres: ArrayLike | None,
    rng: np.random.Generator,
) -> list[Split]:
    """List the training and test rows behind a report's estimates."""
    if cv is None:
        cv = 5 if centres is None else LeaveOneGroupOut()
    n_repeats = check_number("n_repeats", n_repeats, Integral, "[1, 1000)")
    if n_repeats > 1 and not isinstance(cv, Real):
        raise ValueError("n_repeats needs cv to be a number of folds, or a share.")
    if isinstance(cv, LeaveOneGroupOut) and centres is None and groups is None:
        raise ValueError("LeaveOneGroupOut needs centres=, or patients as groups=.")

    def split(units: Any) -> list[Split]:
        return [s for _ in range(n_repeats) for s in _once(study, X, cv, units, rng)]

    if centres is not None:
        try:
            splits = split(patient_codes(centres, len(study.y)))
        except ValueError as error:
            raise ValueError(
                "centres are split whole, in the place of groups and patients, and "
                f"that failed: {error}"
            ) from error
    elif isinstance(cv, Real):
        splits = split(study.patients)
    elif groups is not None or names_rows(cv):
        splits = split(groups)
    else:
        splits = [s for s in made_whole(split(None), study.patients, rng) if len(s[1])]
    splits = [(_strangers(study.patients, *split), split[1]) for split in splits]
    if not splits or not all(len(rows) for split in splits for rows in split):
        raise ValueError("cv must give splits, each with training and test rows.")
    return splits


def _once(
    study: Study, X: Any, cv: Any, units: Any, rng: np.random.Generator
) -> list[Split]:
    if isinstance(cv, Integral) or not isinstance(cv, Real):
        return patient_splits(cv, X, study.y, units, rng)
    share = check_number("cv", cv, Real, "(0, 1)")
    return [stratified_holdout(share, rarest_classes(study.codes, units), units, rng)]


def _strangers(patients: NDArray, train: NDArray, test: NDArray) -> NDArray:
    """Drop the training rows of tested patients: at another centre, or look-alikes."""
    return train[~np.isin(patients[train], patients[test])]
