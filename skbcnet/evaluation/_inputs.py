"""Checks on the scores and decisions that a study is given, model by model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d

from skbcnet._shared.checks import check_flag, check_number
from skbcnet._shared.nesting import is_estimator, own_pos_label

# Sums of float32 probabilities overshoot 0 or 1 by less than this.
_ROUNDING = 1e-6
# Two classes' scores have a constant sum, to within this when saved to two decimals.
_MIRRORED = 0.03


class Prediction(NamedTuple):
    """What one model says of some rows."""

    scores: NDArray  # of the positive class, or a column per class
    decisions: NDArray | None  # labels, which come before the threshold
    threshold: float | None
    marker: bool  # whether the scores are no probabilities

    def take(self, rows: NDArray) -> "Prediction":
        decisions = None if self.decisions is None else self.decisions[rows]
        return self._replace(scores=self.scores[rows], decisions=decisions)


@contextmanager
def naming(model: Any) -> Iterator[None]:
    """Put a model's name in the errors about it. A lone model is called None."""
    try:
        yield
    except ValueError as error:
        if model is None:
            raise
        raise ValueError(f"Model {model!r}: {error}") from error


def as_columns(value: Any) -> Any:
    """Turn a table of pandas, polars or pyarrow into a dict; leave all else."""
    if not hasattr(value, "columns"):
        return value
    names = list(getattr(value, "column_names", value.columns))
    if len(set(names)) < len(names):
        raise ValueError(f"Two of the columns {names} have the same name.")
    return {name: value[name] for name in names}


def named_models(argument: str, models: Any) -> dict[Any, Any]:
    """Read a dict of two or more models, or a DataFrame with a column for each."""
    if not isinstance(models := as_columns(models), Mapping):
        raise TypeError(
            f"{argument} must be a dict that names each model, such as "
            f"{{'old': ..., 'new': ...}}; got a {type(models).__name__}."
        )
    if len(models) < 2 or None in models:
        raise ValueError(f"{argument} needs two or more names; got {list(models)}.")
    return dict(models)


def per_model(argument: str, value: Any, models: Mapping[Any, Any]) -> dict[Any, Any]:
    """Give each model its entry in a dict, or else the one value for all."""
    if not isinstance(value, Mapping):
        return dict.fromkeys(models, value)
    if unknown := [name for name in value if name not in models]:
        raise ValueError(f"{argument} names {unknown}; the models are {list(models)}.")
    return {name: value.get(name) for name in models}


def shared_pos_label(models: Mapping[Any, Any], classes: NDArray) -> Any:
    """Find the class that the estimators were told to find; None if none was."""
    own = {
        name: label
        for name, model in models.items()
        if is_estimator(model) and (label := own_pos_label(model, classes)) is not None
    }
    if len(set(own.values())) > 1:
        raise ValueError(
            f"The models have different positive classes, {own}. Say which counts, "
            "with pos_label=."
        )
    return next(iter(own.values()), None)


def check_predictions(
    y: NDArray,
    classes: NDArray,
    y_scores: Mapping[Any, ArrayLike],
    y_pred: Any,
    threshold: Any,
    marker: Any,
) -> dict[Any, Prediction]:
    """Check each model's scores, and settle how they become decisions."""
    if not (y_pred is None or len(y_scores) == 1 or isinstance(y_pred, Mapping)):
        raise TypeError("With several models, y_pred must be a dict by their names.")
    decisions = per_model("y_pred", y_pred, y_scores)
    markers = per_model("marker", marker, y_scores)
    scores = {}
    for name, y_score in y_scores.items():
        with naming(name):
            scores[name], markers[name] = check_scores(
                y_score, len(y), classes, markers[name]
            )
            if decisions[name] is not None:
                decisions[name] = _check_decisions(decisions[name], y)
    thresholds = check_thresholds(threshold, markers)
    return {
        name: Prediction(scores[name], decisions[name], thresholds[name], markers[name])
        for name in y_scores
    }


def check_scores(
    y_score: ArrayLike, n_rows: int, classes: NDArray, marker: bool | None
) -> tuple[NDArray, bool]:
    """Return a vector or a column per class, and whether they are a marker's."""
    if isinstance(y_score, Mapping):
        raise TypeError("y_score is a dict. For several models, use comparison_report.")
    try:
        scores = check_array(
            y_score, ensure_2d=False, dtype=float, ensure_all_finite=False
        )
    except ValueError as error:
        raise ValueError(
            "y_score must hold numbers, as predict_proba(X) or frame['marker'] does: "
            f"{error}"
        ) from error
    n_classes, names = len(classes), list(getattr(y_score, "columns", []))
    labels = classes.tolist()
    if n_classes == len(names) and set(labels) == set(filter(np.isscalar, names)):
        scores = scores[:, [names.index(label) for label in labels]]
    if scores.shape[1:] == (1,):
        scores = scores[:, 0]
    is_vector = n_classes == 2 and scores.shape == (n_rows,)
    if not is_vector and scores.shape != (n_rows, n_classes):
        raise ValueError(
            f"y_score has shape {scores.shape}, but y_true holds {n_rows} rows and "
            f"{n_classes} classes. Give a row per label and a column per class."
        )
    if len(names) == 2 and np.ptp(scores.sum(axis=1)) > _MIRRORED:
        raise ValueError(
            "y_score's two columns are not the scores of the two classes. Give "
            "one column or, for several models, a dict by their names."
        )
    if len(gaps := np.nonzero(~np.isfinite(scores))[0]):
        raise ValueError(
            f"y_score contains NaN or infinity, first in row {gaps[0]}. Keep only the "
            "rows that every model scores."
        )
    outside = bool(scores.min() < -_ROUNDING or scores.max() > 1 + _ROUNDING)
    if outside if marker is None else check_flag("marker", marker):
        return scores, True
    if outside:
        raise ValueError(
            f"y_score runs from {scores.min():g} to {scores.max():g}, but must hold "
            "probabilities, as predict_proba gives them."
        )
    return scores.clip(0, 1), False


def check_thresholds(threshold: Any, markers: Mapping[Any, bool]) -> dict[Any, Any]:
    """Give each model its threshold. One for probabilities is none for a marker."""
    thresholds = per_model("threshold", threshold, markers)
    shared_with_risks = not isinstance(threshold, Mapping) and not all(markers.values())
    for name, value in thresholds.items():
        with naming(name):
            check_number("threshold", value, Real, "(-inf, inf)", [None])
            if not (markers[name] or value is None or 0 <= value <= 1):
                raise ValueError(
                    f"threshold must be from 0 to 1 for probabilities, not {value}."
                    + ("" if name is None else " Give a dict by the models' names.")
                )
        if markers[name] and shared_with_risks:
            thresholds[name] = None
    return thresholds


def _check_decisions(y_pred: ArrayLike, y: NDArray) -> NDArray:
    """Return predicted labels that can be compared with the true ones."""
    decisions = column_or_1d(y_pred)
    if len(decisions) != len(y) or not set(decisions.tolist()) <= set(y.tolist()):
        raise ValueError(f"y_pred must hold {len(y)} labels of the classes in y_true.")
    return decisions
