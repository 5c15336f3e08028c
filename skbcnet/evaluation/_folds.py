"""The splits of a study: folds, a hold-out or centres, always of whole patients."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import LeaveOneGroupOut

from skbcnet._shared.checks import check_number
from skbcnet._shared.patients import hold_out, patient_codes, rarest_classes
from skbcnet._shared.splits import Split, patient_splits
from skbcnet.evaluation._study import Study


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
    if centres is None:
        splits = [s for _ in range(n_repeats) for s in _once(study, X, cv, groups, rng)]
    else:
        try:
            codes = patient_codes(centres, len(study.y))
            splits = [
                s for _ in range(n_repeats) for s in _once(study, X, cv, codes, rng)
            ]
        except ValueError as error:
            raise ValueError(
                "centres are split whole, in the place of groups and patients, and "
                f"that failed: {error}"
            ) from error
        splits = [(_strangers(study.patients, *split), split[1]) for split in splits]
    if not splits or not all(len(rows) for split in splits for rows in split):
        raise ValueError("cv must give splits, each with training and test rows.")
    return splits


def _once(
    study: Study, X: Any, cv: Any, units: ArrayLike | None, rng: np.random.Generator
) -> list[Split]:
    if isinstance(cv, Integral) or not isinstance(cv, Real):
        return patient_splits(cv, X, study.y, units, rng)
    codes = patient_codes(units, len(study.y))
    share = check_number("cv", cv, Real, "(0, 1)")
    held = hold_out(rarest_classes(study.codes, codes), share, rng)[codes]
    return [(np.flatnonzero(~held), np.flatnonzero(held))]


def _strangers(patients: NDArray, train: NDArray, test: NDArray) -> NDArray:
    """Drop the training rows of a patient who also came to a tested centre."""
    return train[~np.isin(patients[train], patients[test])]
