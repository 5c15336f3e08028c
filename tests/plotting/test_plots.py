import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.calibration import calibration_curve
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet.evaluation import comparison_report, diagnostic_report
from skbcnet.plotting import DiagnosticDisplay, ForestDisplay, TrainingCurveDisplay

RNG = np.random.default_rng(0)
P = RNG.random(400)
X, Y = P[:, None], (RNG.random(400) < P).astype(int)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_each_diagnostic_panel_shows_the_right_numbers():
    counts, roc, calibration, benefit = DiagnosticDisplay.from_predictions(
        Y, P, threshold=0.3
    ).ax_
    tn, fp, fn, tp = confusion_matrix(Y, P >= 0.3).ravel()
    assert [int(text.get_text().split()[0]) for text in counts.texts] == [
        tn,
        fp,
        fn,
        tp,
    ]
    assert roc.lines[0].get_label() == f"AUC {roc_auc_score(Y, P):.3f}"
    assert_allclose(roc.lines[1].get_xydata(), [[fp / (fp + tn), tp / (tp + fn)]])
    assert_allclose(
        calibration.lines[0].get_data()[::-1],
        calibration_curve(Y, P, n_bins=5, strategy="uniform"),
    )
    assert_allclose(benefit.lines[0].get_xydata()[29], [0.3, (tp - fp * 3 / 7) / 400])
    everyone = (tp + fn - (fp + tn) * 3 / 7) / 400
    assert_allclose(benefit.lines[1].get_xydata()[29], [0.3, everyone])


def test_the_operating_point_is_the_estimators_own():
    model = SensitivityThresholdClassifier(LogisticRegression(), random_state=0).fit(
        X, Y
    )
    axes = plt.subplots(1, 4)[1]
    display = DiagnosticDisplay.from_estimator(model, X, Y, ax=axes)
    assert axes[1].lines[1].get_ydata()[0] == model.predict(X)[Y == 1].mean()
    assert display.figure_ is axes[0].figure
    with pytest.raises(ValueError, match="trained on"):
        DiagnosticDisplay.from_estimator(model, X, Y + 1)


def test_the_positive_class_is_the_models_own_at_any_depth():
    inner = SensitivityThresholdClassifier(LogisticRegression(), pos_label=0)
    model = make_pipeline(StandardScaler(), inner).fit(X, Y)
    display = DiagnosticDisplay.from_estimator(model, X, Y)
    assert display.display_labels == ("1", "0")
    assert display.ax_[1].lines[1].get_ydata()[0] == np.mean(
        model.predict(X)[Y == 0] == 0
    )
    with pytest.raises(ValueError, match="pos_label="):
        DiagnosticDisplay.from_predictions(np.take(["survived", "died"], Y), P)
    with pytest.raises(ValueError, match="groups are patients"):
        DiagnosticDisplay.from_predictions(Y, P, groups=np.arange(400) % 3)


def test_the_smooth_calibration_curve_matches_statsmodels():
    p = 0.02 + 0.96 * P**2
    ax = DiagnosticDisplay.from_predictions(Y, p).ax_[2]
    risks, curve = ax.lines[1].get_data()
    fit = smf.logit("y ~ cr(z, df=4) - 1", pd.DataFrame({"y": Y, "z": logit(p)})).fit(
        disp=0
    )
    expected = fit.get_prediction(pd.DataFrame({"z": logit(risks)}))
    assert_allclose(curve, expected.predicted, atol=0.005)
    band = ax.collections[1].get_paths()[0].vertices
    heights = band[band[:, 0] == risks[100], 1]
    assert_allclose(np.sort(heights), expected.conf_int()[100], atol=0.01)
    bars = ax.patches[0].get_data()
    counts = np.histogram(p, bars.edges)[0]
    heights = bars.values - bars.baseline
    assert_allclose(heights / heights.max(), counts / counts.max())


@pytest.mark.parametrize("at_once", [True, False])
def test_several_models_share_a_figure_in_their_own_colours(at_once):
    scores = {"_old $": P**2, "index": 2 + 4 * P, "new": P}
    if at_once:
        axes = DiagnosticDisplay.from_predictions(Y, scores).ax_
    else:
        axes = None
        for name, own in scores.items():
            axes = DiagnosticDisplay.from_predictions(Y, own, name=name, ax=axes).ax_
    axes[0].figure.canvas.draw()
    legend = axes[1].get_legend()
    assert [text.get_text().split(":")[0] for text in legend.texts] == list(scores)
    old, index, new = (line.get_color() for line in legend.legend_handles)
    assert len({old, index, new}) == 3
    assert [text.get_color() for text in axes[0].texts] == [old] * 4 + [new] * 4
    for panel in axes[2:]:
        assert [line.get_color() for line in panel.lines[:2]] == [old, new]


def test_several_estimators_keep_their_own_decisions():
    models = {
        "plain": LogisticRegression().fit(X, Y),
        "wary": SensitivityThresholdClassifier(LogisticRegression()).fit(X, Y),
    }
    flagged = DiagnosticDisplay.from_estimator(models, X, Y).flagged
    for name, model in models.items():
        assert_array_equal(flagged[name], model.predict(X))


def test_a_marker_gets_its_roc_curve():
    axes = DiagnosticDisplay.from_predictions(Y, 10 * P).ax_
    assert axes[1].lines[0].get_label() == f"AUC {roc_auc_score(Y, P):.3f}"
    assert not axes[2].lines


def test_a_forest_shows_every_subgroup():
    site = np.where(np.arange(400) % 2, "$a_$", "b")
    site[np.flatnonzero(Y)[:4]] = "c"
    report = diagnostic_report(Y, P, by=site)
    auc = report.xs("roc_auc", level="metric")
    ax = ForestDisplay.from_report(report).ax_
    ax.figure.canvas.draw()
    assert_allclose(ax.lines[0].get_xdata(), auc.estimate)
    limits = [segment[:, 0] for segment in ax.collections[0].get_segments()[:3]]
    assert_allclose(limits, auc[["lower", "upper"]][:3])
    assert ax.lines[1].get_xdata()[0] == auc.estimate["all"]
    assert ax.get_yticklabels()[-1].get_text() == "c (n = 4, one class)"
    assert ax.texts[-1].get_text() == "not defined"
    with pytest.raises(ValueError, match="needs a comparison"):
        ForestDisplay.from_report(report, difference=True)


def test_a_forest_shows_differences():
    report = comparison_report(Y, {"old": P**2, "new": P, "third": P**3})
    display = ForestDisplay.from_report(report, "brier_score", difference=True)
    expected = report.xs("brier_score", level="metric")[1:]
    assert display.table.label.tolist() == ["new", "third"]
    assert_allclose(display.table.upper, expected.difference_upper)
    assert display.reference == 0
    estimates = ForestDisplay.from_report(report).ax_
    assert display.ax_.lines[0].get_color() == estimates.lines[1].get_color()
    assert display.ax_.get_xlabel().startswith("Difference in brier score from old")


def test_labels_are_drawn_as_typed():
    labels = [r"$\nonsense$", r"cost $5_$"]  # Either one fails as mathtext.
    display = DiagnosticDisplay.from_predictions(
        np.take(labels, Y), P, pos_label=labels[1]
    )
    display.figure_.canvas.draw()
    assert [text.get_text() for text in display.ax_[0].get_xticklabels()] == labels


@pytest.mark.parametrize("early_stopping", [False, True])
def test_training_curves_come_from_the_network_inside(early_stopping):
    net = ScratchNetClassifier(epochs=4, early_stopping=early_stopping, random_state=0)
    model = SensitivityThresholdClassifier(make_pipeline(StandardScaler(), net)).fit(
        X, Y
    )
    history = model.estimator_[-1].history_
    display = TrainingCurveDisplay.from_estimator(model)
    for ax, key in zip(display.ax_, ["loss", "accuracy"], strict=True):
        keys = [key, f"val_{key}"] if early_stopping else [key]
        assert_array_equal(
            [line.get_ydata() for line in ax.lines], [history[k] for k in keys]
        )


def test_what_cannot_be_drawn_says_why(monkeypatch):
    with pytest.raises(NotFittedError):
        TrainingCurveDisplay.from_estimator(ScratchNetClassifier())
    with pytest.raises(TypeError, match="no history_"):
        TrainingCurveDisplay.from_estimator(LogisticRegression().fit(X, Y))
    with pytest.raises(ValueError, match="4 axes"):
        DiagnosticDisplay.from_predictions(Y, P, ax=plt.gca())
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"\[plot\] extra"):
        DiagnosticDisplay.from_predictions(Y, P)


def test_a_history_without_accuracy_gets_one_panel():
    display = TrainingCurveDisplay({"loss": [0.6, 0.3]}).plot()
    assert [ax.get_ylabel() for ax in display.ax_] == ["Loss"]
