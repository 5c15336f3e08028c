"""Reports from out-of-fold predictions, with intervals that include retraining."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Bunch, check_consistent_length

from skbcnet._shared.checks import Seed, check_flag, make_rng
from skbcnet._shared.labelled_look_alikes import are_many
from skbcnet._shared.labels import check_labels
from skbcnet._shared.row_order import check_same_order
from skbcnet.evaluation._folds import study_splits, unnamed_patients
from skbcnet.evaluation._inputs import named_models, shared_pos_label
from skbcnet.evaluation._out_of_fold import Models, refit_counts
from skbcnet.evaluation._study import Study
from skbcnet.evaluation._table import tabulate


def cross_val_report(
    estimator: BaseEstimator,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    cv: Any = None,
    n_repeats: int = 1,
    n_refits: int | None = None,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    by: Any = None,
    prevalence: float | None = None,
    net_benefit_at: ArrayLike = (),
    confidence: float = 0.95,
    n_resamples: int = 2000,
    n_jobs: int | None = None,
    verbose: bool | None = None,
    random_state: Seed = 0,
    return_predictions: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, Bunch]:
    """Report on predictions for each row from a model that never saw its patient.

    The intervals are for the procedure's average result at this sample size: they
    include how the model would change with other training patients. By default that
    takes 50 fits, five for the estimates and 45 for the intervals.

    Parameters
    ----------
    estimator : classifier
        A classifier, Pipeline or search. Without `predict_proba`, its
        `decision_function` is taken as a marker.
    X : array-like of length n_samples
        Whatever the estimator takes.
    y : array-like of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,), default=None
        The patient of each row: for the folds, the intervals and an estimator that
        takes `groups`. By default, rows that are copies or look-alikes of each other
        are one patient.
    centres : array-like of shape (n_samples,), default=None
        The centre of each row. `cv` then splits whole centres, and a patient of a
        tested centre is not trained on at any other.
    cv : int, float, splitter or iterable, default=None
        A number of shuffled, stratified folds of whole patients; the share of them
        to hold out once; or any splits that part no patient. By default five folds
        or, with `centres`, one centre at a time. The estimates pool all test rows.
    n_repeats : int, default=1
        How often to draw the folds or the hold-out afresh.
    n_refits : int, default=None
        The most further fits to spend on the intervals, from 10. By default 45, each
        on 80% of the patients; if the estimator refuses so few, 190 on 90%. With 0
        the intervals leave retraining out, and can be far too narrow.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for training. In the report, each row counts once.
    pos_label : label, default=None
        The disease, as in :func:`diagnostic_report`; by default the estimator's
        `pos_label`, at any depth, if it has one.
    threshold : float, default=None
        Flag a row if its score is at least this. By default each fold's model
        decides, through `predict`, so a tuned threshold is tested too.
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
    n_jobs : int, default=None
        The number of fits to run at once.
    verbose : bool, default=None
        Whether to show a progress bar; by default once the fits have taken a second.
    random_state : int, RandomState or None, default=0
        Seeds the splits and the resamples, but not the estimator.
    return_predictions : bool, default=False
        Whether to return the out-of-fold predictions too.

    Returns
    -------
    report : DataFrame
        The table of :func:`diagnostic_report`. Where rows are tested several times,
        the counts are averages. `attrs["n_patients"]` counts the study's patients.
    predictions : Bunch
        Only with `return_predictions`: `y_true`, `y_score` (a column per class) and
        `y_pred` (None with a `threshold`), for each row's first test, in the order
        of the rows. If some rows are never tested, or the positive class was stated,
        `y_true` is a Series: its index names the rows as that of `y` does, and it
        tells reports and plots that class.

    See Also
    --------
    cross_val_comparison : Several models on the same splits.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbcnet.datasets import load_wdbc
    >>> from skbcnet.evaluation import cross_val_report
    >>> report = cross_val_report(GaussianNB(), *load_wdbc(return_X_y=True))
    >>> report.loc["roc_auc"].round(2).tolist()
    [0.99, 0.97, 0.99]
    """
    return _cross_validate(
        {None: estimator},
        X,
        y,
        groups=groups,
        centres=centres,
        cv=cv,
        n_repeats=n_repeats,
        n_refits=n_refits,
        sample_weight=sample_weight,
        pos_label=pos_label,
        threshold=threshold,
        by=by,
        prevalence=prevalence,
        net_benefit_at=net_benefit_at,
        confidence=confidence,
        n_resamples=n_resamples,
        n_jobs=n_jobs,
        verbose=verbose,
        random_state=random_state,
        return_predictions=return_predictions,
    )


def cross_val_comparison(
    models: Mapping[Any, Any],
    X: Any,
    y: ArrayLike,
    *,
    threshold: float | Mapping[Any, float] | None = None,
    marker: bool | Mapping[Any, bool] | None = None,
    **options: Any,
) -> pd.DataFrame | tuple[pd.DataFrame, Bunch]:
    """Train and test models on the same splits, and test their differences.

    The intervals and p-values include retraining, which by default takes 50 fits of
    each estimator.

    Parameters
    ----------
    models : dict
        By name, each classifier, or the scores that a marker or a finished model
        gives the rows. The others are compared with the first.
    X : array-like of length n_samples
        Whatever the estimators take.
    y : array-like of shape (n_samples,)
        The labels.
    threshold : float or dict, default=None
        The least score that is flagged, for all models or by name. By default an
        estimator decides through `predict`. Beside probabilities, a marker needs
        its own by name.
    marker : bool or dict, default=None
        Whether given scores are no probabilities, as in :func:`comparison_report`.
    **options : dict
        The other keyword arguments of :func:`cross_val_report`.

    Returns
    -------
    report : DataFrame
        The table of :func:`comparison_report`.
    predictions : Bunch
        Only with `return_predictions`: as in :func:`cross_val_report`, but `y_score`
        and `y_pred` are dicts by the models' names.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbcnet.datasets import load_wdbc
    >>> from skbcnet.evaluation import cross_val_comparison
    >>> X, y = load_wdbc(return_X_y=True)
    >>> models = {"radius": X["mean radius"], "naive Bayes": GaussianNB()}
    >>> auc = cross_val_comparison(models, X, y).loc["naive Bayes", "roc_auc"]
    >>> auc["difference":"difference_upper"].round(2).tolist()
    [0.05, 0.03, 0.07]
    """
    named = named_models("models", models)
    return _cross_validate(named, X, y, threshold=threshold, marker=marker, **options)


def _cross_validate(
    named: dict[Any, Any],
    X: Any,
    y: ArrayLike,
    *,
    threshold: Any,
    marker: Any = None,
    groups: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    cv: Any = None,
    n_repeats: int = 1,
    n_refits: int | None = None,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
    n_jobs: int | None = None,
    verbose: bool | None = None,
    random_state: Seed = 0,
    return_predictions: bool = False,
    **options: Any,
) -> pd.DataFrame | tuple[pd.DataFrame, Bunch]:
    check_flag("return_predictions", return_predictions)
    counts = refit_counts(n_refits)
    check_same_order(
        X=X,
        y=y,
        groups=groups,
        centres=centres,
        sample_weight=sample_weight,
        by=options.get("by"),
        models=named,
    )
    if pos_label is None:
        pos_label = shared_pos_label(named, check_labels(y)[1])
    study = Study(
        y, pos_label=pos_label, groups=groups, random_state=random_state, **options
    )
    models = Models(named, X, study, threshold, marker, n_jobs, verbose)
    models.metadata = {"groups": groups, "sample_weight": sample_weight}
    check_consistent_length(study.y, sample_weight)
    if groups is None:
        study.patients = unnamed_patients(study, models.X, models.estimators.values())
        if are_many(study.patients):
            models.metadata["groups"] = study.patients
    rng = make_rng(random_state)
    splits = study_splits(study, models.X, cv, n_repeats, groups, centres, rng)
    tested, refits, predictions = models.cross_validate(splits, counts, rng)
    report = tabulate(study, tested, refits)
    report.attrs["n_patients"] = int(study.patients.max() + 1)
    return (report, predictions) if return_predictions else report
