"""Reports on predictions that you have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skbcnet._shared.checks import Seed
from skbcnet._shared.row_order import check_same_order
from skbcnet.evaluation._inputs import named_models
from skbcnet.evaluation._study import USUAL_THRESHOLD, Study
from skbcnet.evaluation._table import Tested, tabulate


def diagnostic_report(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    threshold: float | None = None,
    y_pred: ArrayLike | None = None,
    marker: bool | None = None,
    groups: ArrayLike | None = None,
    by: Any = None,
    prevalence: float | None = None,
    net_benefit_at: ArrayLike = (),
    confidence: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Tabulate how well scores diagnose, with an interval for each metric.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true labels of rows that the model has not seen.
    y_score : array-like of shape (n_samples,) or (n_samples, n_classes)
        The probability of the positive class, or of each class in sorted order
        (a DataFrame's columns may name the classes); or a marker that rises with the
        disease.
    pos_label : label, default=None
        The disease. It may be left out for 0/1 labels, or if the other class is
        called "benign", "normal" or the like. Left out with more than two classes,
        each is set against the rest, and a row is given its likeliest class.
    threshold : float, default=None
        A row is flagged if its score is at least this: by default 0.5 for a
        probability. A marker has no default.
    y_pred : array-like of shape (n_samples,), default=None
        The model's own decisions, to use in place of `threshold`.
    marker : bool, default=None
        Whether the scores are no probabilities, and so have no losses or
        calibration. By default, whether any lies outside 0 to 1.
    groups : array-like of shape (n_samples,), default=None
        The patient of each row. Estimates are still over rows; the intervals allow
        for the likeness of one patient's rows.
    by : array-like of shape (n_samples,) or DataFrame, default=None
        The subgroup or centre of each row, to report on each beside "all". Each
        column of a DataFrame gives its own subgroups.
    prevalence : float, default=None
        The prevalence at which to give `ppv` and `npv`; by default the sample's.
    net_benefit_at : float or sequence of float, default=()
        The risks at which one would act, to give the net benefit at each.
    confidence : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=2000
        Bootstrap resamples for the Brier score and log loss.
    random_state : int, RandomState or None, default=0
        Seeds the resamples.

    Returns
    -------
    DataFrame
        A row per metric, with the columns `estimate`, `lower` and `upper`; NaN where
        the data do not define a metric. The index's name and `attrs["pos_label"]`
        state the positive class, and `attrs["threshold"]` any cut that decided. With
        several classes, the index is (class, metric) and ends with the "overall"
        accuracy and majority baseline. `by` puts the subgroup first in the index, and
        adds the columns `n_rows`, `n_patients`, `n_positives` (rows) and `note`.

    See Also
    --------
    cross_val_report : The same table from out-of-fold predictions.
    comparison_report : Several models side by side.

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
    return _report(
        y_true,
        {None: y_score},
        y_pred,
        threshold,
        marker,
        pos_label=pos_label,
        groups=groups,
        by=by,
        prevalence=prevalence,
        net_benefit_at=net_benefit_at,
        confidence=confidence,
        n_resamples=n_resamples,
        random_state=random_state,
    )


def comparison_report(
    y_true: ArrayLike,
    y_score: Mapping[Any, ArrayLike] | pd.DataFrame,
    *,
    threshold: float | Mapping[Any, float] | None = None,
    y_pred: Mapping[Any, ArrayLike | None] | None = None,
    marker: bool | Mapping[Any, bool] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Set models side by side on the same patients, and test their differences.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true labels of rows that no model has seen.
    y_score : dict or DataFrame
        Each model's scores by its name, as :func:`diagnostic_report` takes them.
        The others are compared with the first.
    threshold : float or dict, default=None
        The least score that is flagged, for all models or by name; by default 0.5
        for probabilities. Beside probabilities, a marker needs its own by name.
    y_pred : dict, default=None
        Some models' own decisions by name, to use in place of `threshold`.
    marker : bool or dict, default=None
        Whether scores are no probabilities, for all models or by name. By default,
        whether any of a model's lies outside 0 to 1.
    **options : dict
        `pos_label`, `groups`, `by`, `prevalence`, `net_benefit_at`, `confidence`,
        `n_resamples` and `random_state`, as in :func:`diagnostic_report`.

    Returns
    -------
    DataFrame
        Indexed by (model, metric): each model's :func:`diagnostic_report`, then its
        `difference` from the first model, `difference_lower`, `difference_upper` and
        the two-sided `p_value`, which is not adjusted for the number of tests.

    See Also
    --------
    cross_val_comparison : The same table for models that have yet to be trained.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more
    correlated receiver operating characteristic curves: a nonparametric approach.
    Biometrics 44, 837-845.

    Examples
    --------
    >>> from skbcnet.datasets import load_wdbc
    >>> from skbcnet.evaluation import comparison_report
    >>> X, y = load_wdbc(return_X_y=True)
    >>> markers = {"mean": X["mean radius"], "worst": X["worst radius"]}
    >>> auc = comparison_report(y, markers).loc["worst", "roc_auc"]
    >>> auc["difference":"p_value"].round(3).tolist()
    [0.033, 0.021, 0.045, 0.0]
    """
    models = named_models("y_score", y_score)
    return _report(y_true, models, y_pred, threshold, marker, **options)


def _report(
    y_true: ArrayLike,
    models: dict[Any, Any],
    y_pred: Any,
    threshold: Any,
    marker: Any,
    **options: Any,
) -> pd.DataFrame:
    columns = {name: options.get(name) for name in ("groups", "by")}
    check_same_order(y_true=y_true, y_score=models, y_pred=y_pred, **columns)
    study = Study(y_true, **options)
    outcomes = study.given_outcomes(models, y_pred, threshold, marker)
    report = tabulate(study, Tested(np.arange(len(study.y)), outcomes))
    outcome: Any = outcomes.get(None, {}).get(study.pos_label)
    if y_pred is None and outcome is not None and outcome.flagged is not None:
        report.attrs["threshold"] = USUAL_THRESHOLD if threshold is None else threshold
    return report
