"""Checks on the labels and scores that a study is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from skbcnet._checks import check_no_missing_labels

_HEALTHY = {"b", "benign", "control", "healthy", "negative", "no", "norm", "normal"}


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


def positive_index(
    classes: NDArray, pos_label: Any, *, default: int | None = None
) -> int:
    """Find the positive class: as given, else as the two labels make plain."""
    labels = classes.tolist()
    if pos_label is not None:
        if pos_label not in labels:
            raise ValueError(f"pos_label={pos_label!r} is not one of {labels}.")
        return labels.index(pos_label)
    if labels in ([0, 1], [-1, 1]):
        return 1
    diseased = [str(label).lower() not in _HEALTHY for label in labels]
    if len(labels) == 2 and sum(diseased) == 1:
        return diseased.index(True)
    if default is None:
        raise ValueError(f"Say which of {labels} is the disease, with pos_label=.")
    return default


def check_probabilities(y_score: ArrayLike, n_rows: int, n_classes: int) -> NDArray:
    """Return a vector of probabilities, or a matrix with a column per class."""
    scores = check_array(y_score, ensure_2d=False, dtype=float, input_name="y_score")
    if scores.shape[1:] == (1,):
        scores = scores[:, 0]
    if scores.shape != (n_rows, n_classes) and (*scores.shape, n_classes) != (
        n_rows,
        2,
    ):
        raise ValueError(
            f"y_score has shape {scores.shape}, but y_true holds {n_rows} rows and "
            f"{n_classes} classes. Give a row per label and a column per class."
        )
    if scores.min() < 0 or scores.max() > 1:
        raise ValueError(
            f"y_score runs from {scores.min():g} to {scores.max():g}, but must hold "
            "probabilities, as predict_proba gives them."
        )
    return scores


def one_against_rest(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any,
    threshold: float,
    y_pred: ArrayLike | None,
) -> tuple[Any, NDArray, NDArray, NDArray]:
    """Return the positive label and, per row: has it, its probability, is flagged."""
    y, classes = check_labels(y_true)
    scores = check_probabilities(y_score, len(y), len(classes))
    index = positive_index(classes, pos_label)
    label = classes.tolist()[index]
    if scores.ndim == 2:
        scores = scores[:, index]
    elif index == 0 and pos_label is None:
        raise ValueError(
            f"Is y_score the probability of {label!r}? Then pass pos_label={label!r}; "
            "or give both columns of predict_proba."
        )
    if y_pred is not None:
        return label, y == label, scores, check_decisions(y_pred, y) == label
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be from 0 to 1, not {threshold}.")
    return label, y == label, scores, scores >= threshold


def check_decisions(y_pred: ArrayLike, y: NDArray) -> NDArray:
    """Return predicted labels that can be compared with the true ones."""
    decisions = column_or_1d(y_pred)
    if len(decisions) != len(y) or not set(decisions.tolist()) <= set(y.tolist()):
        raise ValueError(f"y_pred must hold {len(y)} labels of the classes in y_true.")
    return decisions
