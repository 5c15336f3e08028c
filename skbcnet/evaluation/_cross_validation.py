"""The diagnostic report from out-of-fold predictions."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Bunch, indexable
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from skbcnet._shared.checks import Seed, make_rng
from skbcnet._shared.fitting import fit_on_rows, take_rows
from skbcnet._shared.labels import check_labels, positive_index
from skbcnet._shared.splits import Split, patient_splits
from skbcnet.evaluation._report import check_options, diagnostic_report


def cross_val_report(
    estimator: BaseEstimator,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: Seed = 0,
    return_predictions: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, Bunch]:
    """Report on predictions for each row from a model that never saw its patient.

    Parameters
    ----------
    estimator : classifier
        A classifier, Pipeline or search with `predict_proba`.
    X : array-like of length n_samples
        Whatever the estimator takes.
    y : array-like of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,), default=None
        The patient of each row: for the folds, the intervals and an estimator that
        takes `groups`.
    cv : int, splitter or iterable, default=5
        A number gives shuffled, stratified folds of whole patients. Any other
        splits must test each row once and part no patient.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for training. In the report, each row counts once.
    pos_label : label, default=None
        The disease, as in :func:`diagnostic_report`; by default the estimator's
        `pos_label`, if it has one.
    threshold : float, default=None
        Flag a row if its probability is at least this. By default each fold's model
        decides, through `predict`, so a tuned threshold is tested too.
    prevalence : float, default=None
        The prevalence at which to give `ppv` and `npv`; by default the sample's.
    confidence : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=2000
        The number of bootstrap resamples.
    n_jobs : int, default=None
        The number of folds to fit at once.
    verbose : bool, default=False
        Whether to show a progress bar of the folds.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the resamples, but not the estimator.
    return_predictions : bool, default=False
        Whether to return the out-of-fold predictions too.

    Returns
    -------
    report : DataFrame
        The table of :func:`diagnostic_report`.
    predictions : Bunch
        Only with `return_predictions`: `y_true`, `y_score` (a column per class) and
        `y_pred` (None with a `threshold`), in the order of the rows.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbcnet.datasets import load_wdbc
    >>> from skbcnet.evaluation import cross_val_report
    >>> report = cross_val_report(GaussianNB(), *load_wdbc(return_X_y=True))
    >>> report.loc["roc_auc"].round(2).tolist()
    [0.99, 0.98, 0.99]
    """
    check_options(prevalence, confidence, n_resamples)
    if not hasattr(estimator, "predict_proba"):
        raise TypeError(
            f"A report needs probabilities, and this {type(estimator).__name__} has no "
            "predict_proba. Wrap the classifier in CalibratedClassifierCV."
        )
    labels, classes = check_labels(y)
    X, labels, groups, sample_weight = indexable(X, labels, groups, sample_weight)
    if pos_label is None:
        pos_label = getattr(estimator, "pos_label", None)
    if len(classes) == 2 or (pos_label, threshold, prevalence) != (None, None, None):
        pos_label = classes[positive_index(classes, pos_label)]

    splits = patient_splits(cv, X, labels, groups, make_rng(random_state))
    tested = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(len(labels))):
        raise ValueError(
            "cv must test each row exactly once, as k folds do. To repeat a "
            "cross-validation, call this again with another random_state."
        )
    folds = Parallel(n_jobs=n_jobs, return_as="generator")(
        delayed(_predict_fold)(
            estimator,
            X,
            labels,
            classes,
            split,
            groups=groups,
            sample_weight=sample_weight,
        )
        for split in splits
    )
    folds = list(tqdm(folds, total=len(splits), unit="fold", disable=not verbose))
    y_score, y_pred = (
        np.concatenate(parts)[np.argsort(tested)] for parts in zip(*folds, strict=True)
    )
    predictions = Bunch(
        y_true=labels, y_score=y_score, y_pred=y_pred if threshold is None else None
    )
    report = diagnostic_report(
        **predictions,
        pos_label=pos_label,
        threshold=0.5 if threshold is None else threshold,
        groups=groups,
        prevalence=prevalence,
        confidence=confidence,
        n_resamples=n_resamples,
        random_state=random_state,
    )
    return (report, predictions) if return_predictions else report


def _predict_fold(
    estimator: BaseEstimator,
    X: Any,
    y: NDArray,
    classes: NDArray,
    split: Split,
    **metadata: Any,
) -> tuple[NDArray, NDArray]:
    train, test = split
    model = fit_on_rows(estimator, X, y, train, **metadata)
    X_test = take_rows(X, test)
    # A rare class may be absent from the training rows: its probability is zero.
    scores = np.zeros((len(test), len(classes)))
    scores[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(X_test)
    return scores, model.predict(X_test)
