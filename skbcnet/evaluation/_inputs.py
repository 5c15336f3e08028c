"""Checks on the labels and scores that a study is given."""

from typing import Any

from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d

from skbcnet._shared.labels import check_labels, positive_index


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
