import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import calibration_curve
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet.plotting import DiagnosticDisplay, TrainingCurveDisplay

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
