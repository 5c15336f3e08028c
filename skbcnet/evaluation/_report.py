"""The table of diagnostic metrics."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit

from skbcnet._shared.checks import Seed, check_number, make_rng
from skbcnet._shared.labels import check_labels
from skbcnet._shared.patients import patient_codes
from skbcnet.evaluation._bootstrap import MeanLoss, Ranking, resampled_counts
from skbcnet.evaluation._calibration import calibration_intercept, calibration_slope
from skbcnet.evaluation._inputs import (
    check_decisions,
    check_probabilities,
    one_against_rest,
)
from skbcnet.evaluation._proportions import (
    Interval,
    complement,
    predictive_value,
    proportion,
)

_EPS = np.finfo(float).eps


def diagnostic_report(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    threshold: float = 0.5,
    y_pred: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Tabulate how well probabilities diagnose, with an interval for each metric.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true labels of rows that the model has not seen.
    y_score : array-like of shape (n_samples,) or (n_samples, n_classes)
        The probability of the positive class, or of each class in sorted order.
    pos_label : label, default=None
        The disease. It may be left out for 0/1 labels, or if the other class is
        called "benign", "normal" or the like. Left out with more than two classes,
        each is set against the rest, and a row is given its likeliest class.
    threshold : float, default=0.5
        A row is flagged if its probability is at least this.
    y_pred : array-like of shape (n_samples,), default=None
        The model's own decisions, to use in place of `threshold`.
    groups : array-like of shape (n_samples,), default=None
        The patient of each row. Estimates are still over rows; the intervals allow
        for the likeness of one patient's rows.
    prevalence : float, default=None
        The prevalence at which to give `ppv` and `npv`; by default the sample's.
    confidence : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=2000
        Bootstrap resamples for the AUC, average precision, Brier score and log loss.
    random_state : int, RandomState or None, default=0
        Seeds the resamples.

    Returns
    -------
    DataFrame
        A row per metric, with the columns `estimate`, `lower` and `upper`; NaN where
        the data do not define a metric. The index's name and `attrs["pos_label"]`
        state the positive class. With several classes, the index is (class, metric)
        and ends with the "overall" accuracy and majority baseline.

    See Also
    --------
    cross_val_report : The same table from out-of-fold predictions.

    Examples
    --------
    >>> from skbcnet.evaluation import diagnostic_report
    >>> report = diagnostic_report(["M"] * 20 + ["B"] * 30, [0.9] * 23 + [0.2] * 27)
    >>> report.loc[["sensitivity", "specificity", "majority_baseline"]].round(2)
                       estimate  lower  upper
    positive class: M
    sensitivity             1.0   0.84   1.00
    specificity             0.9   0.74   0.97
    majority_baseline       0.6   0.46   0.72
    """
    check_options(prevalence, confidence, n_resamples)
    y, classes = check_labels(y_true)
    patients = patient_codes(groups, len(y))
    if patients.max() == 0:
        raise ValueError("groups names one patient; an interval needs several.")
    rng = make_rng(random_state)

    def report_on(label: Any, y_pred: ArrayLike | None) -> pd.DataFrame:
        label, truth, scores, flagged = one_against_rest(
            y, y_score, pos_label=label, threshold=threshold, y_pred=y_pred
        )
        report = _table(
            _decision_rows(truth, flagged, patients, prevalence, confidence)
            | _score_rows(truth, scores, patients, confidence, n_resamples, rng)
        )
        report.attrs["pos_label"] = label
        return report.rename_axis(f"positive class: {label}")

    if len(classes) == 2 or pos_label is not None:
        return report_on(pos_label, y_pred)
    if threshold != 0.5 or prevalence is not None:
        raise ValueError(
            f"y_true holds {len(classes)} classes, so threshold and prevalence need "
            "pos_label= to say which class they are for."
        )
    y_score = check_probabilities(y_score, len(y), len(classes))
    likeliest = classes[y_score.argmax(axis=1)]
    decisions = likeliest if y_pred is None else check_decisions(y_pred, y)
    reports = [report_on(label, decisions) for label in classes]
    overall = _table(_accuracy_rows(y, decisions, patients, confidence))
    return pd.concat(
        [*reports, overall],
        keys=[*classes.tolist(), "overall"],
        names=["positive class", "metric"],
    )


def check_options(
    prevalence: float | None, confidence: float, n_resamples: int
) -> None:
    """Refuse a report's options before any time is spent."""
    check_number("prevalence", prevalence, Real, "(0, 1)", [None])
    check_number("confidence", confidence, Real, "(0, 1)")
    check_number("n_resamples", n_resamples, Integral, "[100, 1e6)")


def _table(rows: dict[str, Interval]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=float)


def _accuracy_rows(
    y: NDArray, decisions: NDArray, patients: NDArray, confidence: float
) -> dict[str, Interval]:
    classes, counts = np.unique(y, return_counts=True)
    majority = classes[counts.argmax()]
    return {
        "accuracy": proportion(decisions == y, patients, confidence),
        "majority_baseline": proportion(y == majority, patients, confidence),
    }


def _decision_rows(
    truth: NDArray,
    flagged: NDArray,
    patients: NDArray,
    prevalence: float | None,
    confidence: float,
) -> dict[str, Interval]:
    def count(cell: NDArray) -> Interval:
        _, lower, upper = proportion(cell, patients, confidence)
        return Interval(cell.sum(), lower * len(cell), upper * len(cell))

    def correct_among(rows: NDArray) -> Interval:
        return proportion((truth == flagged)[rows], patients[rows], confidence)

    sensitivity, specificity = correct_among(truth), correct_among(~truth)
    if prevalence is None:
        ppv, npv = correct_among(flagged), correct_among(~flagged)
    else:
        ppv = predictive_value(sensitivity, complement(specificity), prevalence)
        npv = predictive_value(specificity, complement(sensitivity), 1 - prevalence)
    return {
        "true_positives": count(truth & flagged),
        "false_negatives": count(truth & ~flagged),
        "false_positives": count(~truth & flagged),
        "true_negatives": count(~truth & ~flagged),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": ppv,
        "npv": npv,
    } | _accuracy_rows(truth, flagged, patients, confidence)


def _score_rows(
    truth: NDArray,
    scores: NDArray,
    patients: NDArray,
    confidence: float,
    n_resamples: int,
    rng: np.random.Generator,
) -> dict[str, Interval]:
    clipped = scores.clip(_EPS, 1 - _EPS)
    ranking = Ranking(truth, scores, patients)
    brier = MeanLoss((scores - truth) ** 2, patients)
    log_loss = MeanLoss(-np.log(np.where(truth, clipped, 1 - clipped)), patients)
    blocks = [
        (ranking.measure(counts), brier.measure(counts), log_loss.measure(counts))
        for counts in resampled_counts(patients, n_resamples, rng)
    ]
    rankings, briers, log_losses = map(np.concatenate, zip(*blocks, strict=True))
    roc_auc, average_precision = ranking.intervals(rankings, confidence)
    calibration = truth, logit(clipped), patients, confidence
    return {
        "roc_auc": roc_auc,
        "average_precision": average_precision,
        "brier_score": brier.interval(briers, confidence, most=1),
        "log_loss": log_loss.interval(log_losses, confidence, most=-np.log(_EPS)),
        "calibration_slope": calibration_slope(*calibration),
        "calibration_intercept": calibration_intercept(*calibration),
    }
