"""What `to_html` writes and refuses. test_browser.py opens the page."""

import base64
import re
import zlib
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pytest
from export_tables import QUICK, fitted, patients
from sklearn.exceptions import NotFittedError
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

from skbcnet import (
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
    evaluation,
    to_html,
)


def test_the_page_is_written_and_returned(tmp_path):
    page = to_html(
        fitted(), tmp_path / "risk.html", labels={"age": "Years", 2: "Found"}
    )
    assert (tmp_path / "risk.html").read_text(encoding="utf-8") == page
    for words in ("not a medical device", "gave no validation", ">Years<", ">Found<"):
        assert words in page
    assert len(repr(page)) < 30
    assert "Permission is hereby granted" in page  # the parser's licence


@pytest.mark.parametrize(
    "step", [Normalizer(), KNNImputer(), FunctionTransformer(np.tanh)]
)
def test_a_step_that_it_cannot_carry_is_named_with_the_remedy(wdbc, step):
    model = Pipeline([("mine", step), ("net", ScratchNetClassifier((), epochs=1))])
    with pytest.raises(ValueError, match=r"'mine' \(\w+\).*Fit again without"):
        to_html(model.fit(*wdbc))


def test_other_models_are_refused(wdbc):
    with pytest.raises(ValueError, match="must be a ScratchNetClassifier"):
        to_html(LogisticRegression().fit(*wdbc))
    with pytest.raises(NotFittedError):
        to_html(ScratchNetClassifier())
    wide = ScratchNetClassifier((), epochs=1, alpha=1).fit(np.eye(4, 1001), [0, 1] * 2)
    with pytest.raises(ValueError, match="1,001 columns"):
        to_html(wide)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"Age": "x"}}, r"labels names \['Age'\]"),
        ({"units": {7: "x"}}, r"units names \[7\]"),
        ({"class_labels": {1: "x"}}, r"class_labels names \[1\]"),
        ({"pos_label": "M"}, "pos_label='M'"),
        ({"report": "good"}, "report must be"),
    ],
)
def test_a_wrong_option_is_named_and_writes_nothing(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        to_html(fitted(), tmp_path / "risk.html", **options)
    assert not list(tmp_path.iterdir())


def test_a_report_is_shown_only_for_its_own_class():
    y, scores = ["malignant"] * 20 + ["benign"] * 30, [0.9] * 23 + [0.2] * 27
    report = evaluation.diagnostic_report(y, scores, n_resamples=100)
    page = to_html(fitted(), report=report)
    assert re.search(r"Specificity.*<td>90.0%</td><td>74\.\d% to 9\d\.\d%", page)
    with pytest.raises(ValueError, match="one positive class"):
        to_html(fitted(), report=report, pos_label="benign")
    with pytest.raises(ValueError, match="compares models"):
        to_html(
            fitted(), report=evaluation.comparison_report(y, {1: scores, 2: scores})
        )


def test_a_report_must_decide_as_the_page_does():
    X, y = patients()
    model = SensitivityThresholdClassifier(fitted(), random_state=0).fit(X, y)
    X, y = patients(60, seed=1)
    report = partial(
        evaluation.diagnostic_report, y, model.predict_proba(X), n_resamples=100
    )
    with pytest.raises(ValueError, match=r"decides at 0.5, .*y_pred=model.predict"):
        to_html(model, report=report())
    with pytest.raises(ValueError, match=r"decides at 0.2, .* page at 0.5"):
        to_html(fitted(), report=report(threshold=0.2))
    by_decisions = to_html(model, report=report(y_pred=model.predict(X)))
    assert by_decisions == to_html(model, report=report(threshold=model.threshold_))


def test_a_report_of_several_classes_has_a_group_for_each():
    net, (X, y) = fitted(classes=3), patients(60, classes=3, seed=1)
    report = evaluation.diagnostic_report(y, net.predict_proba(X), n_resamples=100)
    page = to_html(net, report=report, class_labels={"uncertain": "atypical"})
    headings = re.findall(r'rowgroup" colspan="3">(\w+)', page)
    assert headings == ["benign", "malignant", "atypical", "overall"]


def test_it_holds_no_patients_row():
    X = np.random.default_rng(0).normal(size=(400, 5))
    page = to_html(ScratchNetClassifier(**QUICK).fit(X, X[:, 0] > 0))
    packed = re.search('id="arrays">(.*?)</script>', page)[1].replace("~", "<")
    planes = np.frombuffer(zlib.decompress(base64.a85decode(packed)), np.uint8)
    stored = planes.reshape(8, -1).T.copy().view("<f8")
    # A median or the edge of a bin is some patient's value, but only one of hers.
    assert 0 < np.isin(X, stored).sum(axis=1).max() < 3


def test_a_model_without_ranges_says_that_it_flags_nothing():
    folder = Path(__file__).parents[1] / "stored" / "format-1"
    old, *_ = joblib.load(folder / "ScratchNetClassifier.joblib")
    assert "is not flagged" in to_html(old)
    assert "is not flagged" not in to_html(fitted())
