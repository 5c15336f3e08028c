"""From the labels, weights and groups of a call to rows, or to an error."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d

from skbcnet._networks.training.rows import Rows
from skbcnet._shared.labels import check_no_missing_labels
from skbcnet._shared.patients import patient_codes
from skbcnet._shared.weights import check_sample_weight


def checked_labels(y: Any, X: np.ndarray) -> np.ndarray:
    check_no_missing_labels(y)
    # scikit-learn's checks take as long as a small fit; plain labels pass them.
    if type(y) is not np.ndarray or y.shape != (len(X),) or y.dtype.kind not in "biuU":
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(X, y)
    return y


def all_rows(
    y: np.ndarray,
    classes: np.ndarray,
    name: str,
    sample_weight: Any = None,
    groups: Any = None,
) -> Rows:
    n, labels = len(y), pd.Index(classes).get_indexer(y)
    if labels.min() < 0:
        row = labels.argmin()
        raise ValueError(
            f"Row {row} of {name} has the label {y[row : row + 1].tolist()[0]!r}, "
            f"which is not among the classes {classes.tolist()}."
        )
    patients = None if groups is None else patient_codes(groups, n)
    return Rows(np.arange(n), labels, check_sample_weight(sample_weight, n), patients)
