import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from skbcnet import SensitivityThresholdClassifier
from skbcnet.evaluation import cross_val_report, diagnostic_report
from skbcnet.evaluation._bootstrap import MeanLoss, Ranking


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    z = rng.normal(-0.5, 2, 400)
    y = (rng.random(400) < expit(0.7 * z + 0.3)).astype(int)
    return y, expit(z).round(2).clip(0.01, 0.99)  # Rounded, so that scores tie.


def width(report):
    return report.upper - report.lower


def test_estimates_match_scikit_learn(study):
    y, p = study
    flagged = p >= 0.3
    tn, fp, fn, tp = metrics.confusion_matrix(y, flagged).ravel()
    expected = {
        "true_positives": tp,
        "false_negatives": fn,
        "false_positives": fp,
        "true_negatives": tn,
        "sensitivity": metrics.recall_score(y, flagged),
        "specificity": metrics.recall_score(y, flagged, pos_label=0),
        "ppv": metrics.precision_score(y, flagged),
        "npv": metrics.precision_score(y, flagged, pos_label=0),
        "accuracy": metrics.accuracy_score(y, flagged),
        "majority_baseline": max(y.mean(), 1 - y.mean()),
        "roc_auc": metrics.roc_auc_score(y, p),
        "average_precision": metrics.average_precision_score(y, p),
        "brier_score": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
    }
    report = diagnostic_report(y, p, threshold=0.3)
    assert report.estimate[list(expected)].to_dict() == pytest.approx(expected)


def test_calibration_matches_statsmodels(study):
    y, p = study
    binomial = sm.families.Binomial()
    models = {
        "calibration_slope": sm.GLM(y, sm.add_constant(logit(p)), binomial),
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=logit(p)),
    }
    report = diagnostic_report(y, p)
    for name, model in models.items():
        fits = model.fit(cov_type="HC0"), model.fit()
        widest = max(np.ptp(fit.conf_int()[-1]) for fit in fits)
        assert report.estimate[name] == pytest.approx(fits[0].params[-1], abs=1e-6)
        assert width(report)[name] == pytest.approx(widest, rel=0.03)


def test_proportions_get_wilson_intervals(study):
    y, p = study
    expected = proportion_confint((p[y == 1] >= 0.5).sum(), y.sum(), 0.1, "wilson")
    report = diagnostic_report(y, p, confidence=0.9)
    assert_allclose(report.loc["sensitivity", ["lower", "upper"]], expected)


def test_auc_interval_is_as_wide_as_delongs(study):
    y, p = study
    wins = (np.sign(p[y == 1, None] - p[y == 0]) + 1) / 2
    variance = sum(m.var(ddof=1) / len(m) for m in (wins.mean(0), wins.mean(1)))
    expected = 2 * 1.96 * np.sqrt(variance)
    assert width(diagnostic_report(y, p))["roc_auc"] == pytest.approx(
        expected, rel=0.06
    )


def test_a_resample_of_counts_equals_the_repeated_rows(study):
    y, p = study
    patients = np.arange(len(y)) // 4
    counts = np.random.default_rng(0).poisson(size=100)
    y_again, p_again = y.repeat(counts[patients]), p.repeat(counts[patients])
    auc, precision = Ranking(y == 1, p, patients).measure(counts[None])[0]
    assert auc == pytest.approx(metrics.roc_auc_score(y_again, p_again))
    assert precision == pytest.approx(metrics.average_precision_score(y_again, p_again))
    mean, error = MeanLoss(p, patients).measure(counts[None])[0]
    means = p.reshape(100, 4).mean(axis=1).repeat(counts)
    assert_allclose([mean, error], [means.mean(), means.std() / np.sqrt(len(means))])


def test_predictive_values_at_a_stated_prevalence(study):
    y, p = study
    report = diagnostic_report(y, p, prevalence=0.01)
    tp, fn, fp, tn = report.estimate[:4]
    ratio = tp / (tp + fn) / (fp / (fp + tn))
    limits = confint_proportions_2indep(tp, tp + fn, fp, fp + tn, "log", "ratio")
    assert report.estimate["ppv"] == pytest.approx(ratio / (ratio + 99))
    assert_allclose(report.loc["ppv"][1:], [r / (r + 99) for r in limits], rtol=0.01)
    same = diagnostic_report(y, p, prevalence=y.mean())
    assert_allclose(same.estimate, diagnostic_report(y, p).estimate)


def test_copies_of_a_patient_add_no_certainty(study):
    y, p = study
    copies = y.repeat(4), p.repeat(4)
    groups = [f"patient {row // 4}" for row in range(4 * len(y))]
    alone = width(diagnostic_report(y, p))[4:]
    assert_allclose(
        width(diagnostic_report(*copies, groups=groups))[4:], alone, rtol=0.1
    )
    assert (width(diagnostic_report(*copies))[4:] < 0.6 * alone).all()


@pytest.mark.parametrize("copies", [1, 5])
def test_a_perfect_score_on_twenty_positives_is_not_certain(copies):
    groups = np.arange(60).repeat(copies)
    y = groups < 20
    report = diagnostic_report(y, np.where(y, 0.9, 0.2), groups=groups)
    rows = report.loc[["sensitivity", "ppv", "roc_auc", "average_precision"]]
    assert_allclose(rows, [[1, proportion_confint(20, 20, method="wilson")[0], 1]] * 4)
    assert report.loc["calibration_slope"].isna().all()
    brier = diagnostic_report(y, 1.0 * y, groups=groups).loc["brier_score"]
    assert_allclose(
        brier, [0, 0, proportion_confint(0, 60, method="wilson")[1]], atol=1e-12
    )


@given(
    rows=st.lists(
        st.tuples(st.booleans(), st.floats(0, 1), st.integers(0, 5)), max_size=25
    ),
    prevalence=st.sampled_from([None, 0.01]),
)
def test_every_interval_holds_its_estimate(rows, prevalence):
    y, p, groups = zip((True, 1.0, 0), (False, 0.0, 1), *rows, strict=True)
    report = diagnostic_report(
        y, p, groups=groups, prevalence=prevalence, n_resamples=100
    )
    report = report.dropna(subset="estimate")
    assert (report.lower <= report.estimate + 1e-9).all()
    assert (report.estimate <= report.upper + 1e-9).all()
    assert report.loc["sensitivity":"brier_score"].stack().between(0, 1).all()


def test_the_positive_class_is_stated_and_never_guessed(study):
    y, p = study
    report = diagnostic_report(np.take(["B", "M"], y), p)
    assert report.attrs["pos_label"] == "M"
    assert report.to_csv().startswith("positive class: M,estimate,lower,upper")
    films = np.take(["normal", "abnormal"], y)
    assert_array_equal(diagnostic_report(films, np.column_stack([p, 1 - p])), report)
    for labels in films, y + 1:
        with pytest.raises(ValueError, match="pos_label="):
            diagnostic_report(labels, p)


def test_several_classes_go_one_against_the_rest():
    rng = np.random.default_rng(0)
    p = rng.dirichlet([1, 1, 1], 200)
    y = np.array([rng.choice(list("DFG"), p=row) for row in p])
    likeliest = np.take(list("DFG"), p.argmax(axis=1))
    estimates = diagnostic_report(y, p, n_resamples=100).estimate
    aucs = metrics.roc_auc_score(y, p, multi_class="ovr", average=None)
    assert_allclose(estimates[:, "roc_auc"], aucs)
    recalls = metrics.recall_score(y, likeliest, average=None)
    assert_allclose(estimates[:, "sensitivity"], recalls)
    assert estimates["overall", "accuracy"] == np.mean(y == likeliest)
    assert (
        estimates["overall", "majority_baseline"]
        == pd.Series(y).value_counts().max() / 200
    )
    assert diagnostic_report(y, p, pos_label="F").estimate["roc_auc"] == pytest.approx(
        aucs[1]
    )
    with pytest.raises(ValueError, match="need pos_label="):
        diagnostic_report(y, p, threshold=0.2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y_true": [1, 1, 1]}, "one class"),
        ({"y_true": ["B", None, "M"]}, "NaN, in row 1"),
        ({"y_score": [0.1, 0.2]}, "y_score has shape"),
        ({"y_score": [-2, 0.2, 3]}, "probabilities"),
        ({"y_score": [0.1, np.nan, 0.3]}, "y_score contains NaN"),
        ({"y_pred": ["B", "M", "M"]}, "y_pred"),
        ({"groups": [1, 2]}, "groups"),
        ({"groups": [1, None, 2]}, "groups contains NaN, in row 1"),
        ({"groups": [1, 1, 1]}, "one patient"),
        ({"threshold": 50}, "threshold"),
        ({"prevalence": 5}, "prevalence"),
        ({"confidence": 95}, "confidence"),
        ({"n_resamples": 10**9}, "n_resamples"),
    ],
)
def test_bad_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        diagnostic_report(**{"y_true": [0, 1, 1], "y_score": [0.1, 0.2, 0.3]} | change)


def test_cross_validation_matches_cross_val_predict(study):
    y, p = study
    X, cv = (
        pd.DataFrame({"p": p}, index=np.arange(400)[::-1]),
        KFold(3, shuffle=True, random_state=0),
    )
    scores = cross_val_predict(
        LogisticRegression(), X, y, cv=cv, method="predict_proba"
    )
    report = cross_val_report(LogisticRegression(), X, y, cv=cv, threshold=0.3)
    pd.testing.assert_frame_equal(report, diagnostic_report(y, scores, threshold=0.3))


def test_cross_validation_tests_the_models_own_threshold(study):
    y, p = study
    model = SensitivityThresholdClassifier(LogisticRegression(), random_state=0)
    report, predictions = cross_val_report(
        model, p[:, None], y, return_predictions=True
    )
    assert report.estimate["sensitivity"] > 0.95
    pd.testing.assert_frame_equal(report, diagnostic_report(**predictions))


def test_groups_stop_a_model_from_recognising_the_patient():
    rng = np.random.default_rng(0)
    groups = np.arange(200).repeat(4)
    X, y = rng.random((200, 2))[groups], (groups < 80).astype(int)
    model = KNeighborsClassifier(1)
    assert cross_val_report(model, X, y).estimate["roc_auc"] > 0.95
    honest = cross_val_report(model, X, y, groups=groups)
    assert honest.lower["roc_auc"] < 0.5 < honest.upper["roc_auc"]


def test_a_class_absent_from_a_training_fold_gets_probability_zero():
    y = np.array(["a"] * 3 + ["b", "c"] * 10)
    _, predictions = cross_val_report(
        LogisticRegression(), np.eye(23), y, cv=KFold(3), return_predictions=True
    )
    assert_array_equal(predictions.y_score[:, 0] == 0, np.arange(23) < 8)


def test_unusable_estimators_and_splits_are_refused(study):
    y, p = study
    with pytest.raises(TypeError, match="CalibratedClassifierCV"):
        cross_val_report(LinearSVC(), p[:, None], y)
    with pytest.raises(ValueError, match="each row exactly once"):
        cross_val_report(LogisticRegression(), p[:, None], y, cv=ShuffleSplit())


def test_verbose_counts_the_folds(capsys):
    X, y = np.arange(30.0)[:, None], np.arange(30) % 2
    cross_val_report(LogisticRegression(), X, y, cv=3, verbose=True)
    assert "3/3" in capsys.readouterr().err
