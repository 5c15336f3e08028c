from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
)
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    RepeatedStratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skbcnet import SensitivityThresholdClassifier
from skbcnet.evaluation import (
    comparison_report,
    cross_val_comparison,
    cross_val_report,
    diagnostic_report,
)
from skbcnet.evaluation._retraining import Reliance, added_variance, reliance

QUICK = {"n_refits": 0, "n_resamples": 100}
FITS = []


class Means(ClassifierMixin, BaseEstimator):
    """A quick discriminant on the first column, which notes the rows in the last."""

    def __init__(self, fewest=0):
        self.fewest = fewest

    def fit(self, X, y, groups=None):
        if y.sum() < self.fewest:
            raise ValueError("Too few positives.")
        FITS.append({"train": X[:, -1].astype(int), "groups": groups})
        self.classes_, self.prior_ = np.array([0, 1]), logit(y.mean())
        self.means_ = X[y == 0, 0].mean(), X[y == 1, 0].mean()
        return self

    def predict_proba(self, X):
        FITS[-1]["test"] = X[:, -1].astype(int)
        low, high = self.means_
        p = expit(self.prior_ + (high - low) * (X[:, 0] - (low + high) / 2))
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@pytest.fixture
def table(study):
    FITS.clear()
    y, p = study
    return np.column_stack([logit(p) / 2, np.arange(400)]), y


def width(report):
    return report.upper - report.lower


def test_estimates_are_cross_val_predicts_and_retraining_only_widens(table):
    X, y = pd.DataFrame(table[0], index=np.arange(400)[::-1]), table[1]
    cv = KFold(3, shuffle=True, random_state=0)
    scores = cross_val_predict(GaussianNB(), X, y, cv=cv, method="predict_proba")
    fixed = diagnostic_report(y, scores, threshold=0.3)
    assert_allclose(
        cross_val_report(GaussianNB(), X, y, cv=cv, threshold=0.3, n_refits=0), fixed
    )
    report = cross_val_report(GaussianNB(), X, y, cv=cv, threshold=0.3)
    assert_allclose(report.estimate, fixed.estimate)
    assert (width(report) >= width(fixed) - 1e-9).all()
    assert_allclose(report.loc["majority_baseline"], fixed.loc["majority_baseline"])


def test_intervals_follow_the_spread_of_whole_studies():
    """With a weak signal, the prevalence moves sensitivity most."""
    rng = np.random.default_rng(0)
    rows = []
    for seed in range(40):
        y = (rng.random(400) < 0.4).astype(int)
        X = rng.normal(0.6 * y)[:, None]
        report = cross_val_report(Means(), X, y, n_resamples=100, random_state=seed)
        rows.append(report.loc["sensitivity"])
    rows = pd.DataFrame(rows)
    truth = rows.estimate.mean()
    assert np.mean((rows.lower < truth) & (truth < rows.upper)) >= 0.85
    assert 0.8 < width(rows).mean() / (3.92 * rows.estimate.std()) < 1.5


def test_the_thresholds_specificity_is_as_unsure_as_it_is(wdbc):
    model = SensitivityThresholdClassifier(LogisticRegression(), random_state=0)
    report, predictions = cross_val_report(model, *wdbc, return_predictions=True)
    fixed = diagnostic_report(**predictions)
    assert_allclose(report.estimate, fixed.estimate)
    assert report.estimate["sensitivity"] > 0.95
    assert width(report)["specificity"] > 3 * width(fixed)["specificity"]


def test_the_refits_are_a_jackknife_of_cross_validation():
    """Each block has a known part as test rows, and another as training rows."""
    tested, trained = np.random.default_rng(0).normal(size=(2, 10))
    tested, trained = tested - tested.mean(), trained - trained.mean()
    pairs = [pair[::step] for pair in combinations(range(10), 2) for step in (1, -1)]
    parts = [(tested[i] - (trained[i] + trained[j]) / 8) / 9 for i, j in pairs]
    cells = np.array([10 * i + j for i, j in pairs])
    added = added_variance(parts, cells, 10, Reliance(1, 1, 0.2), 0.95)
    expected = 10 * (np.var(tested + trained, ddof=1) - np.var(tested, ddof=1))
    assert added == pytest.approx(expected * (2.262157 / 1.959964) ** 2, rel=1e-5)


def test_folds_and_a_hold_out_rest_differently_on_their_fits():
    folds, everyone = list(KFold(5).split(range(100))), np.ones(100, bool)
    assert_allclose(reliance(folds, everyone), [1, 1, 1 / 5])
    assert_allclose(reliance(folds[:1], everyone), [5 / 4, 0, 1])
    assert_allclose(reliance(folds, np.arange(100) < 20), [5 / 4, 0, 1])


@pytest.mark.parametrize(("n_refits", "n_fits"), [(None, 50), (0, 5), (20, 20)])
def test_every_fit_keeps_patients_whole_and_draws_nobody_twice(table, n_refits, n_fits):
    groups = np.arange(400) // 4
    cross_val_report(Means(), *table, groups=groups, n_refits=n_refits)
    assert len(FITS) == n_fits
    for fit in FITS:
        assert_array_equal(np.sort(np.r_[fit["train"], fit["test"]]), np.arange(400))
        assert not set(groups[fit["train"]]) & set(groups[fit["test"]])
        assert_array_equal(fit["groups"], groups[fit["train"]])


def test_refits_train_on_more_patients_where_a_model_needs_them(table):
    X, y = table
    cross_val_report(Means(fewest=0.7 * y.sum()), X, y)
    assert len(FITS) == 50
    needy = Means(fewest=0.83 * y.sum())
    assert np.isfinite(cross_val_report(needy, X, y, cv=10).upper["roc_auc"])
    assert len(FITS) == 50 + 10 + 190
    with pytest.raises(ValueError, match=r"80% of the patients.*Too few.*n_refits"):
        cross_val_report(needy, X, y, cv=10, n_refits=45)


def test_refits_are_equally_large_but_a_threshold_keeps_its_positives(table):
    X, y = table
    cross_val_report(Means(), X, y)
    assert np.ptp([len(fit["train"]) for fit in FITS[5:]]) <= 4
    assert np.ptp([y[fit["train"]].sum() for fit in FITS[5:]]) > 10
    FITS.clear()
    model = SensitivityThresholdClassifier(Means(), confidence=None)
    cross_val_report(model, X, y, groups=np.arange(400))
    assert np.ptp([y[fit["train"]].sum() for fit in FITS[5:]]) <= 2


def test_repeats_are_averaged_and_add_no_patients(table):
    X, y = table
    cv = RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0)
    splits = list(cv.split(X, y))
    rounds = [
        cross_val_report(Means(), X, y, cv=splits[k : k + 4], **QUICK)
        for k in (0, 4, 8)
    ]
    report = cross_val_report(Means(), X, y, cv=cv, **QUICK)
    mean = sum(rounds) / 3
    assert_allclose(report.estimate[:6], mean.estimate[:6])
    assert_allclose(report.estimate, mean.estimate, atol=0.003)
    assert_allclose(width(report), width(mean), rtol=0.2)
    FITS.clear()
    cross_val_report(Means(), X, y, groups=np.arange(400) // 2, n_repeats=3, **QUICK)
    assert len({tuple(fit["test"]) for fit in FITS}) == 15


def test_a_hold_out_reports_on_its_test_rows(table):
    X, y = table
    groups = np.arange(400) // 2
    report, predictions = cross_val_report(
        Means(), X, y, groups=groups, cv=0.25, return_predictions=True
    )
    rows = predictions.y_true.index
    assert_array_equal(rows, FITS[0]["test"])
    assert len(rows) == 100 == 2 * len(set(groups[rows]))
    assert_allclose(report.estimate, diagnostic_report(**predictions).estimate)


def test_a_subgroup_that_is_never_tested_says_so(table):
    split = [(list(range(300)), list(range(300, 400)))]
    report = cross_val_report(Means(), *table, cv=split, by=np.arange(400) < 50)
    assert report.loc["True"].estimate.isna().all()
    assert report.loc["True", "roc_auc"]["n_rows":].tolist() == [0, 0, 0, "not tested"]


@pytest.mark.parametrize("cv", [None, LeaveOneGroupOut(), 4])
def test_centres_and_patients_work_together(table, cv):
    X, y = table
    groups, centres = np.arange(400) // 2, np.repeat(list("ABCD"), 100)
    centres[0] = "D"  # One patient came to two centres.
    report = cross_val_report(
        Means(), X, y, groups=groups, centres=centres, by=centres, cv=cv, **QUICK
    )
    assert sorted("".join(set(centres[fit["test"]])) for fit in FITS) == list("ABCD")
    for fit in FITS:
        assert_array_equal(
            fit["train"], np.flatnonzero(~np.isin(groups, groups[fit["test"]]))
        )
        assert_array_equal(fit["groups"], groups[fit["train"]])
    rows = centres == "B"
    assert report.estimate["B", "roc_auc"] == pytest.approx(
        roc_auc_score(y[rows], X[rows, 0])
    )


def test_models_share_their_splits_and_a_marker_needs_no_fit(table):
    X, y = table
    models = {"marker": X[:, 0], "means": Means(), "twin": Means()}
    report, predictions = cross_val_comparison(models, X, y, return_predictions=True)
    assert len(FITS) == 100
    assert_allclose(report.loc["means", :"upper"], cross_val_report(Means(), X, y))
    assert_allclose(report.loc["twin"], report.loc["means"])
    assert_allclose(report.loc["marker", :"upper"], diagnostic_report(y, X[:, 0]))
    assert_allclose(report.difference, comparison_report(**predictions).difference)


def test_a_comparison_includes_retraining(table):
    X, y = table[0][:, :1], table[1]
    models = {
        seed: SensitivityThresholdClassifier(GaussianNB(), random_state=seed)
        for seed in (0, 1)
    }
    rows = [
        cross_val_comparison(models, X, y, n_refits=n).loc[1, "specificity"]
        for n in (0, None)
    ]
    fixed, retrained = (row.difference_upper - row.difference for row in rows)
    assert retrained > 2 * fixed
    assert rows[1].p_value > 0.05


def copies(noise=0.0):
    """Four rows for each of 200 patients, whose labels are noise."""
    rng = np.random.default_rng(0)
    groups = np.tile(np.arange(200), 4)
    X = rng.normal(size=(200, 12))[groups] + noise * rng.normal(size=(800, 12))
    return X, (groups % 5 < 2).astype(int), groups


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize(
    "cv", [None, 0.3, KFold(4), RepeatedStratifiedKFold(n_repeats=2, random_state=0)]
)
def test_a_model_cannot_recognise_a_patient_even_without_groups(cv, noise):
    X, y, groups = copies(noise)
    model = KNeighborsClassifier(1)
    with pytest.warns(UserWarning, match=r"800 rows .* of (19|20)\d patients"):
        report = cross_val_report(model, X, y, cv=cv, **QUICK)
    assert report.lower["roc_auc"] < 0.5 < report.upper["roc_auc"]
    if cv is None:
        named = cross_val_report(model, X, y, groups=groups, **QUICK)
        assert width(report)["accuracy"] == pytest.approx(width(named)["accuracy"], 0.1)
        by_row = cross_val_report(model, X, y, groups=np.arange(800), **QUICK)
        assert by_row.estimate["roc_auc"] > 0.95


def test_listed_test_rows_stay_and_their_copies_are_not_trained_on():
    X, y, _ = copies()
    cv = [(np.arange(100, 800), np.arange(100))]
    with pytest.warns(UserWarning, match="copies"):
        report, predictions = cross_val_report(
            KNeighborsClassifier(1), X, y, cv=cv, return_predictions=True, **QUICK
        )
    assert_array_equal(predictions.y_true.index, range(100))
    assert report.estimate["roc_auc"] < 0.65


def test_sound_tables_are_split_by_row():
    rng = np.random.default_rng(0)
    y, age = rng.random(600) < 0.06, rng.integers(30, 90, 600)
    for X in (
        rng.integers(3, size=(600, 4)),
        np.c_[age, age**2, age > 60],
        rng.normal(size=(600, 10)) + 8 * y[:, None],  # a small class, far away
    ):
        assert cross_val_report(GaussianNB(), X, y, **QUICK).attrs["n_patients"] == 600


@pytest.mark.parametrize("name", ["y", "groups", "centres", "by", "sample_weight"])
def test_a_column_in_another_order_is_refused(table, name):
    X, y = pd.DataFrame(table[0]).sample(frac=1, random_state=0), pd.Series(table[1])
    with pytest.raises(ValueError, match=rf"different orders.*{name}\.loc\[X\.index\]"):
        cross_val_report(GaussianNB(), X, **{"y": y.loc[X.index], name: y})


def test_labels_left_in_the_table_are_refused_unless_the_model_drops_them(table):
    frame = pd.DataFrame({"score": table[0][:, 0], "outcome": table[1]})
    with pytest.raises(ValueError, match=r"still holds the labels.*'outcome'"):
        cross_val_report(GaussianNB(), frame, frame.outcome)
    chosen = make_column_transformer(("passthrough", ["score"]))
    model = make_pipeline(chosen, GaussianNB())
    assert cross_val_report(model, frame, frame.outcome, **QUICK).upper["roc_auc"] < 0.9


@pytest.mark.parametrize("labels", [(1, 0), ("lived", "died")])
def test_predictions_keep_the_index_and_the_positive_class(table, labels):
    y = pd.Series(np.take(labels, table[1]), np.arange(400)[::-1])
    groups = y.index.to_frame()  # A table of one column will do.
    report, predictions = cross_val_report(
        GaussianNB(),
        table[0],
        y,
        groups=groups,
        pos_label=labels[1],
        n_refits=0,
        return_predictions=True,
    )
    assert_array_equal(predictions.y_true.index, y.index)
    again = diagnostic_report(**predictions, groups=groups)
    assert again.attrs["pos_label"] == labels[1]
    assert_allclose(again, report)


def test_patients_with_both_labels_cause_no_warning_in_an_inner_split(table):
    y = np.tile([0, 0, 0, 1], 100)
    y[[3, 7]] = 0  # Only these two patients have no positive row.
    search = GridSearchCV(GaussianNB(), {}, cv=3)
    report = cross_val_report(search, table[0], y, groups=np.arange(400) // 4, **QUICK)
    assert report.attrs["n_patients"] == 100


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(Means(), {"fewest": [0]}, cv=GroupKFold(2)),
        CalibratedClassifierCV(Means(), cv=2),
        VotingClassifier([("means", Means())], voting="soft"),
        SensitivityThresholdClassifier(
            GridSearchCV(Means(), {"fewest": [0]}, cv=2), 0.8
        ),
        TunedThresholdClassifierCV(
            make_pipeline("passthrough", Means()), cv=2, thresholds=3
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_groups_reach_the_model_at_any_depth(table, model):
    groups = np.arange(400) // 2
    cross_val_report(model, *table, groups=groups, cv=2, **QUICK)
    for fit in FITS:
        rows = fit["train"]
        assert_array_equal(
            pd.factorize(fit["groups"])[0], pd.factorize(groups[rows])[0]
        )
        assert len(rows) == 2 * len(set(groups[rows]))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_model_with_folds_of_its_own_takes_groups(table):
    X, y = table[0][:, :1], table[1]
    model = LogisticRegressionCV(Cs=[1.0], cv=2)
    report = cross_val_report(model, X, y, groups=np.arange(400) // 4, **QUICK)
    assert report.estimate["roc_auc"] == pytest.approx(roc_auc_score(y, X), abs=0.02)


@pytest.mark.parametrize("search", [False, True])
def test_the_positive_class_is_the_models_own_at_any_depth(table, search):
    X, y = table[0][:, :1], table[1]
    inner = SensitivityThresholdClassifier(GaussianNB(), pos_label=0, random_state=0)
    model = make_pipeline(StandardScaler(), inner)
    if search:
        model = GridSearchCV(
            model,
            {"standardscaler__with_mean": [True]},
            cv=[(np.arange(290), np.arange(290, 300))],
        )
    report = cross_val_report(model, X, y, **QUICK)
    assert report.attrs["pos_label"] == 0
    assert report.estimate["sensitivity"] > 0.95 > report.estimate["specificity"]


def test_the_positive_class_is_never_guessed(table):
    X, y = table[0][:, :1], np.take(["no cancer", "cancer"], table[1])
    with pytest.raises(ValueError, match="pos_label="):
        cross_val_report(GaussianNB(), X, y)
    models = {
        label: SensitivityThresholdClassifier(GaussianNB(), pos_label=label)
        for label in ("cancer", "no cancer")
    }
    assert (
        cross_val_report(models["cancer"], X, y, **QUICK).attrs["pos_label"] == "cancer"
    )
    with pytest.raises(ValueError, match="different positive classes"):
        cross_val_comparison(models, X, y)


def test_a_frozen_model_is_refused(table):
    frozen = FrozenEstimator(GaussianNB().fit(*table))
    for model in (
        frozen,
        CalibratedClassifierCV(frozen),
        SensitivityThresholdClassifier(frozen),
    ):
        with pytest.raises(ValueError, match=r"frozen.*diagnostic_report"):
            cross_val_report(model, *table)
    with pytest.raises(ValueError, match=r"'old'.*frozen"):
        cross_val_comparison({"old": frozen, "new": GaussianNB()}, *table)


def test_a_precomputed_kernel_gives_the_same_marker(table):
    X, y = table[0][:100, :1], table[1][:100]
    report = cross_val_report(SVC(kernel="precomputed"), X @ X.T, y, n_refits=10)
    assert_allclose(
        report, cross_val_report(SVC(kernel="linear"), X, y, n_refits=10), atol=0.01
    )
    assert report.estimate["roc_auc"] > 0.7
    assert report.loc["brier_score":].isna().all(axis=None)


@pytest.mark.parametrize("kind", [pa.table, pl.DataFrame])
def test_any_table_gives_the_same_report(table, kind):
    X, y = table
    frame = kind({"a": X[:, 0], "b": X[:, 1], "y": y})
    report = cross_val_report(
        GaussianNB(), frame.select(["a", "b"]), frame["y"], **QUICK
    )
    assert_allclose(report, cross_val_report(GaussianNB(), X, y, **QUICK))


def test_a_class_absent_from_a_training_fold_gets_probability_zero():
    y = np.array(["a"] * 3 + ["b", "c"] * 10)
    _, predictions = cross_val_report(
        KNeighborsClassifier(15),
        np.eye(23),
        y,
        cv=KFold(3),
        n_refits=0,
        return_predictions=True,
    )
    assert_array_equal(predictions.y_score[:, 0] == 0, np.arange(23) < 8)


def test_several_classes_include_retraining():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=150)
    X = rng.normal(y)[:, None]
    fixed, report = (
        cross_val_report(GaussianNB(), X, y, n_refits=n) for n in (0, None)
    )
    assert_allclose(report.estimate, fixed.estimate)
    assert width(report)[1, "sensitivity"] > 1.2 * width(fixed)[1, "sensitivity"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_refits": 3}, "n_refits"),
        ({"n_repeats": 2, "cv": KFold()}, "n_repeats"),
        ({"cv": 1.5}, "cv"),
        ({"cv": []}, "cv must give splits"),
        ({"threshold": 50}, "threshold"),
        (
            {"groups": np.arange(400) % 4, "cv": LeaveOneGroupOut()},
            "groups are patients",
        ),
        ({"centres": np.arange(400) % 4, "cv": KFold()}, "centres are split whole"),
        ({"centres": [1, 2]}, "centres"),
        ({"cv": LeaveOneGroupOut()}, "needs centres="),
    ],
)
def test_bad_input_is_named_before_any_fit(table, options, cause):
    with pytest.raises(ValueError, match=cause):
        cross_val_report(Means(), *table, **options)
    assert not FITS


def test_unusable_models_are_named(table):
    with pytest.raises(TypeError, match="LinearRegression has neither"):
        cross_val_report(LinearRegression(), *table)
    with pytest.raises(TypeError, match=r"an instance, GaussianNB\(\)"):
        cross_val_report(GaussianNB, *table)
    with pytest.raises(ValueError, match=r"'index'.*frame\['marker'\]"):
        cross_val_comparison({"index": "a column's name", "means": Means()}, *table)
    with pytest.raises(ValueError, match="'needy': Too few"):
        cross_val_comparison({"easy": Means(), "needy": Means(999)}, *table)
    with pytest.raises(ValueError, match=r"'index'.*shape"):
        cross_val_comparison({"index": [1, 2], "means": Means()}, *table)


def test_the_bar_counts_the_fits(table, capsys, monkeypatch):
    monkeypatch.setattr("skbcnet.evaluation._out_of_fold._SECONDS_BEFORE_BAR", 0)
    cross_val_report(Means(), *table, cv=3)
    assert "48/48" in capsys.readouterr().err
    cross_val_report(Means(), *table, verbose=False)
    assert not capsys.readouterr().err
