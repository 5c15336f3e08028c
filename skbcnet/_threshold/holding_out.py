"""Which patients train the model, and which set its threshold."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator

from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.checks import check_number, make_rng
from skbcnet._shared.labelled_look_alikes import are_many, labelled_look_alikes
from skbcnet._shared.patients import count_patients, patient_codes
from skbcnet._shared.splits import Split, made_whole, patient_splits, stratified_holdout
from skbcnet._threshold.promise import Promise


def hold_out_patients(
    model: Any, promise: Promise, X: Any, y: NDArray, groups: Any, positive: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Return each row's patient, and the training and held-out rows of `model.cv`."""

    def split(patients: NDArray) -> Split:
        cv, rng = model.cv, make_rng(model.random_state)
        diseased = (np.bincount(patients, positive) > 0).astype(int)
        if cv is None:
            if isinstance(model.estimator, FrozenEstimator):
                return np.arange(0), np.arange(len(y))
            cv = promise.default_share(diseased.sum())
        if isinstance(cv, Integral):
            return patient_splits(cv, X, y, patients, rng)[0]
        if isinstance(cv, Real):
            share = check_number("cv", cv, Real, "(0, 1)")
            return stratified_holdout(share, diseased, patients, rng)
        first = patient_splits(cv, X, y, groups, rng)[:1]
        # With no promise at stake, listed rows stay as listed.
        stays = promise.confidence is None and isinstance(cv, Iterable)
        return (first if stays else made_whole(first, patients, rng))[0]

    if groups is None:
        patients = labelled_look_alikes(as_numbers(X), positive)
        train, held_out = split(patients)
        found = count_patients(patients[held_out[positive[held_out]]])
        if found >= promise.needed or are_many(patients[positive]):
            return patients, train, held_out
    patients = patient_codes(groups, len(y))
    return patients, *split(patients)
