"""Fitting each model on each split, and collecting its predictions."""

from collections.abc import Callable, Iterable, Mapping
from math import isqrt
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch, indexable
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from skbcnet._shared.checks import check_flag, check_number
from skbcnet._shared.fitting import fit_on_rows, model_input
from skbcnet._shared.nesting import holds_frozen_classifier, holds_threshold
from skbcnet._shared.splits import Split
from skbcnet.evaluation._inputs import (
    Prediction,
    check_scores,
    check_thresholds,
    naming,
    per_model,
)
from skbcnet.evaluation._retraining import Blocks
from skbcnet.evaluation._study import Study
from skbcnet.evaluation._table import Refits, Tested

# Ten blocks; then twenty, whose fits train on 90%, for a model that refuses 80%.
_DEFAULT_REFITS = (45, 190)
_SECONDS_BEFORE_BAR = 1


def refit_counts(n_refits: int | None) -> tuple[int, ...]:
    """List the numbers of refits to try in turn."""
    if check_number("n_refits", n_refits, Integral, "[0, 5000)", [None]) is None:
        return _DEFAULT_REFITS
    if n_refits == 0:
        return ()
    return (check_number("n_refits", n_refits, Integral, "[10, 5000)", ["0"]),)


class Models:
    """Estimators to be fitted, beside any scores that need no fit."""

    def __init__(
        self,
        models: Mapping[Any, Any],
        X: Any,
        study: Study,
        threshold: Any,
        marker: Any,
        n_jobs: int | None,
        verbose: bool | None,
    ) -> None:
        self.X, _ = indexable(X, study.y)
        self.metadata: dict[str, Any] = {}  # the `groups` and weights for each fit
        self.study, self.n_jobs = study, n_jobs
        self.verbose = verbose if verbose is None else check_flag("verbose", verbose)
        self.estimators, self.scores = {}, {}
        self.markers = per_model("marker", marker, models)
        for name, model in models.items():
            with naming(name):
                if name is None or hasattr(model, "fit"):
                    self.estimators[name] = _check_estimator(model)
                    self.markers[name] = not hasattr(model, "predict_proba")
                else:
                    self.scores[name], self.markers[name] = check_scores(
                        model, len(study.y), study.classes, self.markers[name]
                    )
        self.thresholds = check_thresholds(threshold, self.markers)
        study.check_one_class_option("threshold", threshold)

    def cross_validate(
        self, splits: list[Split], counts: tuple[int, ...], rng: np.random.Generator
    ) -> tuple[Tested, Refits | None, Bunch]:
        """Give the results of `splits`, of the refits, and those for the user."""
        study = self.study
        rows = np.concatenate([test for _, test in splits])
        even = any(map(holds_threshold, self.estimators.values()))
        designs = [
            Blocks(study, (1 + isqrt(1 + 8 * n)) // 2, rng, even) for n in counts
        ]
        n_fits = len(splits) + sum(len(blocks.pairs) for blocks in designs[:1])
        with tqdm(
            total=n_fits * len(self.estimators),
            unit="fit",
            disable=self.verbose is False or not self.estimators,
            delay=0 if self.verbose else _SECONDS_BEFORE_BAR,
        ) as bar:
            predictions = self._predict(lambda: splits, rows, bar)
            tested = Tested(rows, study.outcomes(predictions, rows))
            self._check_not_given_away(predictions, rows)
            refits = self._refit(designs, splits, bar) if designs else None
        return tested, refits, self._first_predictions(predictions, rows)

    def _check_not_given_away(
        self, predictions: dict[Any, Prediction], rows: NDArray
    ) -> None:
        """Refuse a faultless model beside the labels' column, which others may drop."""
        y, column = self.study.y, self.study.column
        is_there = column is not None and column in list(getattr(self.X, "columns", []))
        if not (is_there and np.array_equal(self.X[column], y)):
            return
        for name in self.estimators:
            best = self.study.classes[predictions[name].scores.argmax(axis=1)]
            if np.array_equal(best, y[rows]):
                raise ValueError(
                    f"X still holds the labels, in its column {column!r}, and so every "
                    "prediction is right. Drop that column."
                )

    def _refit(self, designs: list[Blocks], splits: list[Split], bar: tqdm) -> Refits:
        blocks, *others = designs
        rows, cells = blocks.tested()
        try:
            predictions = self._predict(blocks.splits, rows, bar)
        except ValueError as error:
            if others:
                bar.total = bar.n + len(others[0].pairs) * len(self.estimators)
                return self._refit(others, splits, bar)
            raise ValueError(
                f"The intervals need refits on {1 - 2 / blocks.count:.0%} of the "
                f"patients, and one failed. {error} (A greater n_refits trains each on "
                "more patients; n_refits=0 gives intervals without retraining.)"
            ) from error
        tested = Tested(rows, self.study.outcomes(predictions, rows))
        return Refits(tested, cells, blocks.count, splits)

    def _predict(
        self, splits: Callable[[], Iterable[Split]], rows: NDArray, bar: tqdm
    ) -> dict[Any, Prediction]:
        """Give each model's predictions for `rows`, the splits' test rows in turn."""
        predictions = {}
        for name, marker in self.markers.items():
            threshold = self.thresholds[name]
            with naming(name):
                if name in self.scores:
                    scores, decisions = self.scores[name][rows], None
                else:
                    scores, decisions = self._fit_each(name, splits(), bar)
                    classes = self.study.classes
                    scores, _ = check_scores(scores, len(rows), classes, marker)
            decisions = decisions if threshold is None else None
            predictions[name] = Prediction(scores, decisions, threshold, marker)
        return predictions

    def _fit_each(
        self, name: Any, splits: Iterable[Split], bar: tqdm
    ) -> tuple[NDArray, NDArray]:
        data = self.estimators[name], self.X, self.study.y, self.study.classes
        folds = []
        for fold in Parallel(n_jobs=self.n_jobs, return_as="generator")(
            delayed(_predict_fold)(*data, split, **self.metadata) for split in splits
        ):
            folds.append(fold)
            bar.update()
        scores, decisions = map(np.concatenate, zip(*folds, strict=True))
        return scores, decisions

    def _first_predictions(self, models: dict[Any, Prediction], rows: NDArray) -> Bunch:
        """Give each tested row once, in order, as the plots and reports take them."""
        rows, first = np.unique(rows, return_index=True)
        y_true = self.study.labels(rows)
        taken = {name: prediction.take(first) for name, prediction in models.items()}
        y_score = {name: prediction.scores for name, prediction in taken.items()}
        y_pred = {name: prediction.decisions for name, prediction in taken.items()}
        if None in models:
            return Bunch(y_true=y_true, y_score=y_score[None], y_pred=y_pred[None])
        return Bunch(y_true=y_true, y_score=y_score, y_pred=y_pred)


def _check_estimator(estimator: Any) -> Any:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise TypeError(f"Give an instance, {name}(), and not the class {name}.")
    if not (
        hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    ):
        raise TypeError(
            f"A report needs a classifier's scores, and this {type(estimator).__name__}"
            " has neither predict_proba nor decision_function."
        )
    if holds_frozen_classifier(estimator):
        raise ValueError(
            "A frozen classifier cannot be trained again on each fold, so it would be "
            "tested on rows that it may have learned. Give the classifier itself or, "
            "if these rows are new to it, give its scores to diagnostic_report."
        )
    return estimator


def _predict_fold(
    estimator: Any, X: Any, y: NDArray, classes: NDArray, split: Split, **metadata: Any
) -> tuple[NDArray, NDArray]:
    train, test = split
    model = fit_on_rows(estimator, X, y, train, **metadata)
    X_test = model_input(estimator, X, test, train)
    if hasattr(estimator, "predict_proba"):
        # A rare class may be absent from the training rows: its probability is zero.
        scores = np.zeros((len(test), len(classes)))
        columns = np.searchsorted(classes, model.classes_)
        scores[:, columns] = model.predict_proba(X_test)
    else:
        scores = model.decision_function(X_test)
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores])
        if scores.shape[1] != len(classes):
            raise ValueError(
                f"decision_function gave {scores.shape[1]} columns for {len(classes)} "
                "classes. Is a class missing from a fold's training rows?"
            )
    return scores, model.predict(X_test)
