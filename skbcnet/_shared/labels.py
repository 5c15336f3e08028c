"""Checks on class labels, and which of them is the positive class."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

_HEALTHY = {"benign", "control", "healthy", "negative", "no", "norm", "normal"}
_DENIALS = {"absent", "clear", "free", "no", "non", "none", "not", "without"}


def check_no_missing_labels(y: Any) -> None:
    missing = pd.isna(y)
    if np.ndim(missing) == 1 and missing.any():
        raise ValueError(f"Input y contains NaN, in row {missing.argmax()}.")


def check_labels(y: Any) -> tuple[NDArray, NDArray]:
    """Return the labels as a vector, and their two or more sorted classes."""
    y = column_or_1d(y, warn=True)
    check_no_missing_labels(y)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) < 2:
        found = f"one class, {classes[0]}" if len(y) else "0 samples"
        raise ValueError(f"y holds {found}; two classes are needed.")
    return y, classes


def positive_index(classes: NDArray, pos_label: Any) -> int:
    """Find the positive class: as given, else as the two labels make plain."""
    labels = classes.tolist()
    if pos_label is not None:
        if pos_label not in labels:
            raise ValueError(f"pos_label={pos_label!r} is not one of {labels}.")
        return labels.index(pos_label)
    if labels in ([0, 1], [-1, 1]):
        return 1
    if len(labels) == 2:
        names = [re.findall(r"[^\W_]+", str(label).lower()) for label in labels]
        for index in (0, 1):
            if _is_disease(names[index], beside=names[1 - index]):
                return index
    raise ValueError(f"Say which of {labels} is the disease, with pos_label=.")


def _is_disease(words: list[str], beside: list[str]) -> bool:
    """Tell whether the other label means health, and this one cannot."""
    if beside == ["b"]:
        return words == ["m"]
    if " ".join(beside) not in _HEALTHY:
        return False
    if words[1:] == beside and words[0] in _DENIALS:  # "not benign"
        return True
    # Beside "no finding", it is "benign" that is the finding.
    return bool(words) and (_HEALTHY | _DENIALS).isdisjoint(words)
