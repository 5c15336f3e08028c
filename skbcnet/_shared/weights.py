"""Sample and class weights."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array, compute_class_weight

from skbcnet._shared.checks import check_number


def check_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}; X has {n_rows} rows."
        )
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative in row {weights.argmin()}.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row.")
    return weights


def class_factors(
    class_weight: Any, classes: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """The weight of each class, given the total sample weight in each."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        present = totals > 0
        return totals.sum() / present.sum() / np.where(present, totals, np.inf)
    if not isinstance(class_weight, dict):
        raise ValueError(
            f"class_weight must be None, 'balanced' or a dict; got {class_weight!r}."
        )
    factors = compute_class_weight(class_weight, classes=classes, y=classes).tolist()
    return np.array(
        [check_number("class_weight", f, Real, "[0, inf)") for f in factors]
    )
