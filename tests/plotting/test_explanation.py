import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from export_tables import QUICK, fitted, new_patients, patients
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet.plotting import ExplanationDisplay


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def bars(display):
    labels = [label.get_text() for label in display.ax_.get_yticklabels()]
    return pd.Series([bar.get_width() for bar in display.ax_.patches], labels)


def test_the_bars_are_the_explanation_largest_first_with_the_rest_summed():
    net, X = fitted(), new_patients()
    shares = net.explain(X[8:9]).iloc[0].sort_values(key=abs, ascending=False)
    display = ExplanationDisplay.from_estimator(net, X.iloc[8], max_features=4)
    assert_allclose(bars(display), [*shares[:3], shares[3:].sum()])
    assert bars(display).index[-1] == "4 other columns"
    assert "age = unknown" in bars(display.plot())
    risk = net.predict_proba(X[8:9])[0, 1]
    assert display.ax_.get_title("right") == f"Probability of malignant: {risk:.1%}"


@pytest.mark.parametrize("classes", [2, 3])
def test_behind_encoders_the_shares_belong_to_the_users_columns(classes):
    model, one = fitted("usual", classes), new_patients()[20:21].assign(type="Lobular")
    other = one.assign(type="Ductal NST")
    first, second = (
        ExplanationDisplay.from_estimator(model, X.iloc[:, ::-1], pos_label="benign")
        for X in (one, other)
    )
    assert list(first.contributions.index) == list(one)
    assert "type = Lobular" in bars(first)
    change = logit(model.predict_proba(one)) - logit(model.predict_proba(other))
    difference = first.contributions - second.contributions
    assert_allclose(difference.sum(), change[0, 0])
    assert difference.abs().idxmax() == "type"


def test_of_several_classes_the_likeliest_is_explained():
    net, X = fitted(classes=3), new_patients()[:1]
    assert ExplanationDisplay.from_estimator(net, X).pos_label == net.predict(X)[0]


def test_a_threshold_names_the_class_and_mixed_columns_keep_their_own_names(wdbc):
    X, y = wdbc
    pipeline = make_pipeline(PCA(2), ScratchNetClassifier(**QUICK))
    search = GridSearchCV(pipeline, {}, cv=2)
    model = SensitivityThresholdClassifier(search, pos_label=0).fit(X, y)
    display = ExplanationDisplay.from_estimator(model, X[0])
    pca, net = model.estimator_.best_estimator_
    assert list(display.contributions.index) == ["pca0", "pca1"]
    assert_allclose(display.contributions, -net.explain(pca.transform(X[:1])).iloc[0])


def test_what_cannot_be_explained_is_refused(wdbc):
    calibrated = CalibratedClassifierCV(ScratchNetClassifier(**QUICK), cv=2).fit(*wdbc)
    with pytest.raises(TypeError, match="CalibratedClassifierCV gives no explanation"):
        ExplanationDisplay.from_estimator(calibrated, wdbc[0][:1])
    with pytest.raises(ValueError, match="one patient"):
        ExplanationDisplay.from_estimator(fitted(), patients()[0])


def test_names_stay_as_typed():
    shares = pd.Series(np.array([1.0, -2.0]), [r"$\nonsense$", "_b"])
    display = ExplanationDisplay(shares, pos_label=r"$\x$").plot()
    display.figure_.canvas.draw()
    assert list(bars(display).index) == ["_b", r"$\nonsense$"]
