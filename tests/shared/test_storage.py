"""Stored models: old files open, and new ones hold nothing private."""

import io
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone

import skbcnet
from skbcnet import BreastCancerMLP, PGMImageVectorizer, ScratchNetClassifier, datasets
from skbcnet._shared.storage import FORMAT_VERSION

STORED = Path(__file__).parents[1] / "stored"
ESTIMATORS = [name for name in skbcnet.__all__ if name[0].isupper()]


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.joblib")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_every_format_opens_whole(path):
    model, method, X, expected = joblib.load(path)
    if hasattr(model, "feature_names_in_"):
        X = pd.DataFrame(X, columns=model.feature_names_in_)
    if method == "predict":
        assert_array_equal(model.predict(X), expected)
    else:  # OpenCV's releases interpolate differently
        slack = 0.02 if path.stem == "LesionDetector" else 0
        assert_allclose(getattr(model, method)(X), expected, rtol=1e-5, atol=slack)
    if hasattr(model, "partial_fit"):
        epochs = model.n_iter_
        assert model.feature_importances_.sum() == pytest.approx(1)
        assert np.isfinite(model.explain(X[:2]).to_numpy()).all()
        assert model.partial_fit(X, model.predict(X)).n_iter_ == epochs + 1
    if path.stem != "SciKerasClassifier":  # whose function runs on one Python only
        refitted = refit(clone(model), X)
        assert vars(refitted).keys() == vars(model).keys(), "this needs a new format"


def refit(model, X):
    if isinstance(model, skbcnet.LesionDetector):
        films = datasets.make_mammograms(5, size=64, random_state=0)
        return model.fit(films.images, films.regions)
    if X.ndim > 2:
        return model.fit(X)
    y = np.resize(["B", "M"], 60)
    return model.fit(pd.concat([X] * 3), y, groups=np.arange(60))


def test_each_estimator_is_stored_in_the_current_format():
    stored = (STORED / f"format-{FORMAT_VERSION}").glob("*.joblib")
    assert sorted(path.stem for path in stored) == sorted(ESTIMATORS)


@pytest.fixture(params=[ScratchNetClassifier, BreastCancerMLP, PGMImageVectorizer])
def fitted(request):
    """An estimator, the method that gives its output, and an input."""
    if request.param is PGMImageVectorizer:
        images = datasets.make_mammograms(2, size=64, random_state=0).images
        vectorizer = PGMImageVectorizer(features="texture", align=True)
        return (
            vectorizer.set_output(transform="pandas").fit(images),
            "transform",
            images,
        )
    X, y = datasets.load_wdbc(return_X_y=True)
    with config_context(enable_metadata_routing=True):
        net = request.param(random_state=0).set_fit_request(sample_weight="weight")
    return net.fit(X, y.map({0: "B", 1: "M"})), "predict_proba", X


def test_a_file_names_only_numpy_and_a_public_path(fitted):
    named = set()

    class Spy(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module.partition("numpy")[1] or module, name))
            return super().find_class(module, name)

    loaded = Spy(io.BytesIO(pickle.dumps(fitted[0]))).load()
    assert {n for n in named if n[0] != "numpy"} == {("skbcnet", type(loaded).__name__)}
    assert str(loaded.get_metadata_routing()) == str(fitted[0].get_metadata_routing())


def test_skops_needs_to_trust_only_the_estimator(fitted):
    model, method, X = fitted
    loaded = skops.io.loads(
        skops.io.dumps(model), trusted=[f"skbcnet.{type(model).__name__}"]
    )
    assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))


def test_a_newer_format_is_refused(fitted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("skbcnet._shared.storage.FORMAT_VERSION", FORMAT_VERSION + 1)
        stored = pickle.dumps(fitted[0])
    with pytest.raises(ValueError, match=f"format {FORMAT_VERSION + 1}.*Upgrade"):
        pickle.loads(stored)


@pytest.mark.parametrize("network", [ScratchNetClassifier, BreastCancerMLP])
def test_training_resumes_after_a_reload_as_if_never_stored(network, tmp_path):
    X, y = datasets.load_wdbc(return_X_y=True)
    net = network(dropout=0.2, warm_start=True, random_state=0).fit(X, y)
    joblib.dump(net, tmp_path / "net.joblib")
    loaded = joblib.load(tmp_path / "net.joblib", mmap_mode="r")
    assert_array_equal(
        loaded.fit(X, y).predict_proba(X), net.fit(X, y).predict_proba(X)
    )
