import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from skbcnet.evaluation import diagnostic_report, format_report
from skbcnet.evaluation._bootstrap import MeanLoss, resample_losses, resampled_counts
from skbcnet.evaluation._ranking import AveragePrecision, Ranks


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


def test_average_precision_has_the_jackknifes_spread(study):
    y, p = study[0][:80], study[1][:80]
    left_out = np.array(
        [
            metrics.average_precision_score(y[keep], p[keep])
            for keep in ~np.eye(80, dtype=bool)
        ]
    )
    influence = AveragePrecision(Ranks(y == 1, p)).influence()
    assert_allclose(influence, left_out.mean() - left_out, atol=1e-12)


def test_a_resample_of_counts_equals_the_repeated_rows(study):
    p, patients = study[1], np.arange(400) // 4
    losses = MeanLoss(p**2, most=1), MeanLoss(p, most=1)
    resample_losses(losses, patients, 3, np.random.default_rng(0))
    counts = [*resampled_counts(patients, 3, np.random.default_rng(0))][1][-1]
    mean, error = (values[-1] for values in losses[1].resampled())
    means = p.reshape(100, 4).mean(axis=1).repeat(counts.astype(int))
    assert_allclose([mean, error], [means.mean(), means.std() / 10])


def test_observed_over_expected_matches_a_poisson_model(study):
    y, p = study
    fit = sm.GLM(y, np.ones(400), sm.families.Poisson(), exposure=p).fit(cov_type="HC0")
    expected = np.exp([fit.params[0], *fit.conf_int()[0]])
    row = diagnostic_report(y, p).loc["observed_over_expected"]
    assert_allclose(row, expected, rtol=1e-3)


def test_net_benefit_at_stated_risks(study):
    y, p = study
    report = diagnostic_report(y, p, net_benefit_at=[0.2, 0.5])
    for name, flagged in ("net_benefit_at_0.2", p >= 0.2), ("refer_all_at_0.2", True):
        gains = flagged * np.where(y, 1, -0.2 / 0.8)
        limits = sm.stats.DescrStatsW(gains).zconfint_mean()
        assert report.estimate[name] == pytest.approx(gains.mean())
        assert_allclose(report.loc[name][1:], limits, atol=0.002)
    assert report.index[-2] == "net_benefit_at_0.5"


def test_a_marker_gets_what_is_defined_for_it(study):
    y, p = study
    risks, marker = diagnostic_report(y, p, threshold=0.25), 2 + 4 * p
    defined = ["majority_baseline", "roc_auc", "average_precision"]
    for report in diagnostic_report(y, marker), diagnostic_report(y, p, marker=True):
        assert_allclose(report.dropna(), risks.loc[defined])
    cut = diagnostic_report(y, marker, threshold=3, net_benefit_at=0.25).dropna()
    assert_allclose(cut[:-2], risks[:"average_precision"])
    tp, _, fp, _ = cut.estimate[:4]
    assert cut.estimate["net_benefit_at_0.25"] == pytest.approx((tp - fp / 3) / 400)


@pytest.mark.parametrize("margin", [0, 1e-9])
def test_perfect_scores_have_no_calibration(margin):
    y = np.arange(50) < 20
    report = diagnostic_report(y, np.abs(y - margin))
    assert (
        report.loc[["calibration_slope", "calibration_intercept"]].isna().all(axis=None)
    )
    assert report.estimate["observed_over_expected"] == pytest.approx(1)


def test_each_subgroup_gets_its_own_report(study):
    y, p = study
    site, groups = np.where(np.arange(400) < 300, "south", "north"), np.arange(400) // 2
    report = diagnostic_report(y, p, groups=groups, by=site)
    assert report.index.unique("subgroup").tolist() == ["all", "north", "south"]
    for name, rows in ("all", site != ""), ("north", site == "north"):
        alone = diagnostic_report(y[rows], p[rows], groups=groups[rows])
        own = report.loc[name]
        assert_allclose(own.estimate, alone.estimate)
        assert_allclose(own[["lower", "upper"]], alone[["lower", "upper"]], rtol=0.05)
        size = [rows.sum(), rows.sum() / 2, y[rows].sum(), ""]
        assert own.loc["roc_auc", "n_rows":].tolist() == size


def test_no_subgroup_is_dropped(study):
    y, p = study
    site = np.full(400, "large", object)
    site[np.flatnonzero(y == 0)[:30]], site[np.flatnonzero(y)[0]] = "healthy", "lone"
    site[-12:], site[-40:-12] = "few", None
    report = diagnostic_report(y, p, by=site, prevalence=0.1, net_benefit_at=0.1)
    auc = report.xs("roc_auc", level="metric")
    assert auc.n_rows[1:].sum() == 400
    assert auc.n_rows["missing"] == 28
    assert auc.note[["few", "healthy", "lone"]].tolist() == [
        "small",
        *["one class"] * 2,
    ]
    assert auc.estimate.isna().tolist() == (auc.note == "one class").tolist()
    assert report.estimate["healthy", "specificity"] == np.mean(
        p[site == "healthy"] < 0.5
    )


@pytest.mark.parametrize("table", [pd.DataFrame, dict, pl.DataFrame, pa.table])
def test_each_column_gives_subgroups(study, table):
    by = table(
        {"grade": [0.0, 1.0, 1.0, None] * 100, "side": ["L", "L", "R", "R"] * 100}
    )
    names = diagnostic_report(*study, by=by, n_resamples=100).index.unique("subgroup")
    assert names.tolist() == [
        "all",
        "grade: 0",
        "grade: 1",
        "grade: missing",
        "side: L",
        "side: R",
    ]


def test_bands_keep_their_order(study):
    bands = pd.cut(np.arange(400), [-1, 50, 100, 400])
    names = diagnostic_report(*study, by=bands, n_resamples=100).index.unique(
        "subgroup"
    )
    assert names.tolist() == ["all", "(-1, 50]", "(50, 100]", "(100, 400]"]


def test_a_report_becomes_latex(study):
    report = diagnostic_report(*study, confidence=0.9)
    assert r"\begin{tabular}" in report.to_latex()
    latex = format_report(report, ["roc_auc"]).to_latex(escape=True)
    assert r"estimate (90\% CI)" in latex
    assert (
        r"roc\_auc & {:.2f} ({:.2f} to {:.2f})".format(*report.loc["roc_auc"]) in latex
    )
    with pytest.raises(ValueError, match="'auc'"):
        format_report(report, ["auc"])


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
    six = [(k % 2 == 0, 1.0 - k % 2, k) for k in range(6)]
    y, p, groups = zip(*six, *rows, strict=True)
    report = diagnostic_report(
        y,
        p,
        groups=groups,
        by=np.arange(len(y)) % 2 + np.greater(groups, 3),
        prevalence=prevalence,
        net_benefit_at=0.2,
        n_resamples=100,
    )
    report = report.dropna(subset="estimate")
    assert (report.lower <= report.estimate + 1e-9).all()
    assert (report.estimate <= report.upper + 1e-9).all()
    assert (
        report.loc["all"]
        .loc["sensitivity":"brier_score", :"upper"]
        .stack()
        .between(0, 1)
        .all()
    )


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
        ({"y_true": ["a", "b", "overall"], "y_score": np.eye(3)}, "Rename the class"),
        ({"y_true": ["B", None, "M"]}, "NaN, in row 1"),
        ({"y_score": [0.1, 0.2]}, "y_score has shape"),
        ({"y_score": [-2, 0.2, 3], "marker": False}, "probabilities"),
        ({"y_score": [0.1, np.nan, 0.3]}, "y_score contains NaN"),
        ({"y_pred": ["B", "M", "M"]}, "y_pred"),
        ({"groups": [1, 2]}, "groups"),
        ({"groups": [1, None, 2]}, "groups contains NaN, in row 1"),
        ({"groups": [1, 1, 1]}, "groups are patients"),
        ({"by": ["a", "b"]}, "by must give a subgroup for each of the 3 rows"),
        ({"by": ["all", "b", "b"]}, "Rename"),
        ({"net_benefit_at": [0.1, 10]}, "net_benefit_at"),
        ({"threshold": 50}, "threshold"),
        ({"prevalence": 5}, "prevalence"),
        ({"confidence": 95}, "confidence"),
        ({"n_resamples": 10**9}, "n_resamples"),
    ],
)
def test_bad_input_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        diagnostic_report(**{"y_true": [0, 1, 1], "y_score": [0.1, 0.2, 0.3]} | change)


@pytest.mark.parametrize("count", [2, 5])
def test_centres_given_as_groups_are_refused(study, count):
    with pytest.raises(ValueError, match="groups are patients"):
        diagnostic_report(*study, groups=np.arange(400) % count)


def test_a_measurement_is_refused_as_subgroups():
    with pytest.raises(ValueError, match=r"600 different values.*pandas\.cut"):
        diagnostic_report([0, 1] * 300, [0.5] * 600, by=np.arange(600) / 7)


def test_columns_named_after_the_classes_may_come_in_any_order(study):
    y, p = np.take(["B", "M"], study[0]), study[1]
    named = pd.DataFrame({"M": p, "B": 1 - p})
    assert_allclose(diagnostic_report(y, named), diagnostic_report(y, p))


def test_the_other_classes_risks_are_pointed_out(study):
    y, p = study
    with pytest.warns(UserWarning, match="fall with 1.*both columns"):
        diagnostic_report(y, 1 - p)


def test_scores_in_another_order_are_refused(study):
    y, p = map(pd.Series, study)
    with pytest.raises(ValueError, match="y_true and y_score have the same index"):
        diagnostic_report(y, p.sort_values())
    assert_allclose(
        diagnostic_report(y, p.set_axis(p.index + 1)), diagnostic_report(y, p)
    )


def test_a_report_states_the_cut_that_decided(study):
    y, p = study
    options = {}, {"threshold": 0.2}, {"y_pred": y}, {"marker": True}
    cuts = [diagnostic_report(y, p, **own).attrs.get("threshold") for own in options]
    assert cuts == [0.5, 0.2, None, None]


def test_resampling_in_lots_keeps_the_interval_of_a_skewed_loss(monkeypatch):
    rng = np.random.default_rng(0)
    p = np.sort(rng.beta(0.1, 10, 3000))
    y = rng.random(3000) < p
    in_lots = diagnostic_report(y, p).loc["log_loss"]
    monkeypatch.setattr("skbcnet.evaluation._bootstrap._MOST_LOTS", 3000)
    singly = diagnostic_report(y, p).loc["log_loss"]
    assert_allclose(in_lots - in_lots.estimate, singly - singly.estimate, rtol=0.15)
