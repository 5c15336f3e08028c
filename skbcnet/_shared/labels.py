"""Checks on class labels, and which of them is the positive class."""

import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from skbcnet._shared.cells import category_key

_MANY_CLASSES = 100
_HEALTHY = {"benign", "control", "healthy", "negative", "no", "norm", "normal"}
_DENIALS = {"absent", "clear", "free", "no", "non", "none", "not", "without"}


def check_no_missing_labels(y: Any) -> None:
    missing = pd.isna(y)
    if np.ndim(missing) == 1 and missing.any():
        raise ValueError(f"Input y contains NaN, in row {missing.argmax()}.")


def classes_of(y: NDArray, n_rows: float) -> NDArray:
    """Sort the classes, and refuse what is more likely a slip than a class."""
    if y.dtype.kind in "biuU" and len(classes := np.unique(y)) == 2:
        return classes  # the checks below take as long as a small fit
    distinct = pd.unique(y.ravel())
    if len({isinstance(label, str) for label in distinct}) > 1:
        is_text = np.array([isinstance(label, str) for label in y])
        raise ValueError(
            f"y mixes text, as in row {is_text.argmax()}, with numbers, as in row "
            f"{is_text.argmin()}."
        )
    if y.dtype == object and any(isinstance(v, Real | np.bool_) for v in distinct):
        raise ValueError(
            "Unknown label type: y holds numbers or booleans as Python objects, which "
            "scikit-learn can neither split nor score. Pass y.astype(int)."
        )
    if len(distinct) > max(_MANY_CLASSES, n_rows / 2):
        raise ValueError(
            f"Unknown label type: y has {len(distinct):,} different values, like an "
            "identifier or a continuous measurement. It must hold classes."
        )
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) > 2 and isinstance(classes[0], str):
        _check_spellings(y, classes.tolist())
    return classes


def _check_spellings(y: NDArray, labels: list[str]) -> None:
    first: dict[str | None, str] = {}
    for label in sorted(labels, key=lambda label: -np.sum(y == label)):
        key = category_key(label)
        if key is None or first.setdefault(key, label) != label:
            fault = "a gap" if key is None else f"another spelling of {first[key]!r}"
            raise ValueError(
                f"Row {np.argmax(y == label)} of y is {label!r}, which looks like "
                f"{fault}. Mend or drop such rows; if it is a class, rename it."
            )


def check_labels(y: Any) -> tuple[NDArray, NDArray]:
    """Return the labels as a vector, and their two or more sorted classes."""
    y = column_or_1d(y, warn=True)
    check_no_missing_labels(y)
    assert_all_finite(y, input_name="y")
    classes = classes_of(y, len(y))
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
