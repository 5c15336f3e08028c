import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from MLstatkit import Delong_test
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from statsmodels.stats.contingency_tables import mcnemar

from skbcnet.evaluation import comparison_report, diagnostic_report, format_report
from skbcnet.evaluation._outcomes import OneAgainstRest

DIFFERENCE = ["difference", "difference_lower", "difference_upper", "p_value"]


@pytest.fixture
def pair(study):
    y, p = study
    noise = np.random.default_rng(1).normal(0, 0.8, len(y))
    return y, {"old": expit(logit(p) + noise).round(2).clip(0.01, 0.99), "new": p}


def test_each_model_keeps_its_own_report(pair):
    y, scores = pair
    report = comparison_report(y, pd.DataFrame(scores), threshold=0.3)
    assert report.index.names == ["model", "metric"]
    assert report.columns.tolist() == ["estimate", "lower", "upper", *DIFFERENCE]
    for name, own in scores.items():
        assert_allclose(
            report.loc[name, :"upper"], diagnostic_report(y, own, threshold=0.3)
        )
    assert_allclose(
        report.difference["new"], report.estimate["new"] - report.estimate["old"]
    )
    assert report.loc["old", DIFFERENCE].isna().all(axis=None)
    assert report.loc[("new", "majority_baseline"), DIFFERENCE].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("n_rows", [30, 400])
def test_the_difference_in_auc_is_delongs(pair, n_rows):
    y, scores = pair[0][:n_rows], pd.DataFrame(pair[1])[:n_rows]
    _, p_value, *_, old, new, info = Delong_test(y, scores.old, scores.new)
    reach = 1.959964 * np.sqrt(info["var_diff"])
    expected = [new - old, new - old - reach, new - old + reach, p_value]
    row = comparison_report(y, scores).loc["new", "roc_auc"]
    assert_allclose(row[DIFFERENCE], expected, rtol=1e-5)


def test_decisions_and_losses_are_paired(pair):
    y, scores = pair
    p_values = comparison_report(y, scores).p_value["new"]
    table = pd.crosstab(*((own >= 0.5) == y for own in scores.values()))
    expected = mcnemar(table, exact=False, correction=False).pvalue
    assert p_values["accuracy"] == pytest.approx(expected)
    change = (scores["new"] - y) ** 2 - (scores["old"] - y) ** 2
    fit = sm.OLS(change, np.ones(400)).fit(cov_type="HC0")
    assert p_values["brier_score"] == pytest.approx(fit.pvalues[0])


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_a_rows_influence_is_what_leaving_it_out_changes(study, prevalence):
    y, p = study
    outcome = OneAgainstRest(y == 1, p, p >= 0.4, marker=False)
    whole = outcome.measure(400, prevalence, [0.2])
    rows = np.arange(0, 400, 40)
    without = [
        outcome.take(np.arange(400) != row).measure(400, prevalence, [0.2])
        for row in rows
    ]
    for name, metric in whole.items():
        changes = [metric.estimate - others[name].estimate for others in without]
        assert_allclose(
            metric.influence()[rows], changes, rtol=0.1, atol=1e-5, err_msg=name
        )


def test_copies_of_a_patient_do_not_make_a_difference_surer(pair):
    y, scores = pair
    copies = y.repeat(4), {name: own.repeat(4) for name, own in scores.items()}
    reports = (
        comparison_report(*copies, groups=np.arange(400).repeat(4)),
        comparison_report(y, scores),
    )
    reaches = [(r.difference_upper - r.difference)["new"][4:] for r in reports]
    assert_allclose(*reaches, rtol=0.15)


def test_models_that_agree_here_may_still_differ():
    y = np.arange(60) < 20
    report = comparison_report(y, {"a": 0.1 + 0.8 * y, "b": 0.1 + 0.8 * y}).loc["b"]
    assert (report.p_value.dropna() == 1).all()
    unseen = 1 - report.lower["sensitivity"]
    assert_allclose(report.difference_upper[["sensitivity", "roc_auc"]], unseen)


def test_one_or_two_positive_patients_prove_no_difference():
    scores = {"old": np.arange(30.0), "new": np.r_[14.5, 16.5, np.arange(28.0)]}
    one, two = (
        comparison_report(np.arange(30) < count, scores).loc["new", "roc_auc"]
        for count in (1, 2)
    )
    assert one.difference > 0.5
    assert one["difference_lower":].isna().all()
    assert two.p_value > 0.05


def test_a_marker_beside_a_model(pair):
    y, scores = pair
    models = {"index": 2 + 4 * scores["old"], "new": scores["new"]}
    report = comparison_report(y, models, threshold=0.25)
    assert report.difference["new"].dropna().index.tolist() == [
        "majority_baseline",
        "roc_auc",
        "average_precision",
    ]
    cut = comparison_report(y, models, threshold={"index": 3, "new": 0.25})
    same = comparison_report(y, scores, threshold=0.25)
    assert_allclose(cut.loc["new"][:12], same.loc["new"][:12])


def test_models_subgroups_and_classes_go_together():
    rng = np.random.default_rng(0)
    scores = {name: rng.dirichlet([1, 1, 1], 90) for name in ("z", "a")}
    y, site = rng.choice(list("DFG"), 90), np.arange(90) % 2
    report = comparison_report(y, scores, by=site, n_resamples=100)
    assert report.index.names == ["model", "subgroup", "positive class", "metric"]
    part = {name: own[site == 1] for name, own in scores.items()}
    alone = comparison_report(y[site == 1], part, pos_label="F", n_resamples=100)
    assert_allclose(
        report.loc["a", 1, "F"].loc["roc_auc", DIFFERENCE].astype(float),
        alone.loc[("a", "roc_auc"), DIFFERENCE],
    )


def test_a_comparison_as_text(pair):
    report = comparison_report(*pair)
    text = format_report(report, "roc_auc", digits=3).to_numpy()
    row = report.loc["new", "roc_auc"]
    assert text[0, 1:].tolist() == ["", ""]
    assert text[1, 1] == "{:.3f} ({:.3f} to {:.3f})".format(*row[DIFFERENCE])
    assert text[1, 2] == f"{row.p_value:.3f}"


@pytest.mark.parametrize(
    ("new", "options", "cause"),
    [
        ([0.1, 0.2], {}, r"'new'.*shape \(2,\)"),
        ([0.1, np.nan, 0.3], {}, "'new'.*NaN.*row 1"),
        (pd.array([0.1, 0.2, None], "Float64"), {}, "'new'.*NaN.*row 2"),
        (["low", "high", "high"], {}, "'new'.*low"),
        (np.eye(3), {}, "'new'.*a column per class"),
        ([0, 1, 1], {"y_pred": {"new": [0, 1]}}, "'new'.*y_pred"),
        ([3, 4, 5], {"threshold": 4}, "'old'.*dict"),
        ([0, 1, 1], {"threshold": {"newer": 0.3}}, "newer"),
    ],
)
def test_errors_name_the_model(new, options, cause):
    with pytest.raises(ValueError, match=cause):
        comparison_report([0, 1, 1], {"old": [0.1, 0.2, 0.3], "new": new}, **options)


def test_a_model_that_lacks_a_class_is_named():
    with pytest.raises(ValueError, match=r"'new'.*3 classes"):
        comparison_report([0, 1, 2], {"old": np.eye(3), "new": np.eye(3)[:, :2]})


def test_a_table_of_models_is_not_taken_for_one_of_classes(pair):
    y, scores = pair
    with pytest.raises(ValueError, match="for several models"):
        diagnostic_report(y, pd.DataFrame(scores))
    with pytest.raises(TypeError, match="comparison_report"):
        diagnostic_report(y, scores)
    classes = pd.DataFrame({"well": 1 - scores["new"], "ill": scores["new"]})
    assert_allclose(
        diagnostic_report(y, classes),
        comparison_report(y, pl.DataFrame(scores)).loc["new", :"upper"],
    )


def test_models_need_names():
    with pytest.raises(TypeError, match="dict"):
        comparison_report([0, 1], [[0, 1], [1, 0]])
    with pytest.raises(ValueError, match="two or more"):
        comparison_report([0, 1], {"only": [0, 1]})
