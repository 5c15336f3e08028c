import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from skbcnet import (
    PGMImageVectorizer,
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
    datasets,
    to_onnx,
)


def assert_exports(model, X):
    import onnx
    from onnxruntime import InferenceSession

    exported = to_onnx(model)
    onnx.checker.check_model(exported, full_check=True)
    session = InferenceSession(exported.SerializeToString())
    labels, probabilities = session.run(None, {"X": np.asarray(X, np.float32)})
    assert_array_equal(labels, model.predict(X))
    assert_allclose(probabilities, model.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("labels", [[0, 1], ["B", "M"], [False, True], [2.0, 4.0]])
def test_a_network_with_any_labels(network, labels):
    X, y = datasets.load_wdbc(return_X_y=True)
    assert_exports(network(random_state=0).fit(X, np.array(labels)[y]), X)


@pytest.mark.parametrize(
    "params",
    [
        {"hidden_layer_sizes": (), "standardize": False},
        {"hidden_layer_sizes": (5, 4), "activation": "tanh", "n_estimators": 1},
        {"activation": "sigmoid", "fit_intercept": False},
    ],
)
def test_a_searched_pipeline_with_several_classes(params):
    X, y = load_wine(return_X_y=True)
    X[::7, 2] = np.nan
    net = ScratchNetClassifier(random_state=0, **params)
    pipeline = make_pipeline(
        SimpleImputer(), "passthrough", StandardScaler(), PCA(5), net
    )
    assert_exports(GridSearchCV(pipeline, {}, cv=2).fit(X, y), X)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_threshold_inside_or_around_a_pipeline(positive, seed):
    X, y = datasets.load_wdbc(return_X_y=True)
    net = ScratchNetClassifier(random_state=seed)
    options = {"pos_label": positive, "random_state": seed}
    for model in (
        make_pipeline(StandardScaler(), SensitivityThresholdClassifier(net, **options)),
        SensitivityThresholdClassifier(make_pipeline(StandardScaler(), net), **options),
    ):
        assert_exports(model.fit(X, y), X)


def test_a_step_that_cannot_be_exported_is_named(wdbc):
    steps = [("scale", StandardScaler()), ("squash", FunctionTransformer(np.tanh))]
    with pytest.raises(ValueError, match=r"'squash' \(FunctionTransformer\)"):
        to_onnx(Pipeline([*steps, ("net", ScratchNetClassifier())]).fit(*wdbc))
    with pytest.raises(ValueError, match=r"'last' \(LogisticRegression\)"):
        to_onnx(Pipeline([("last", LogisticRegression())]).fit(*wdbc))
    images = make_pipeline(PGMImageVectorizer(), ScratchNetClassifier())
    with pytest.raises(ValueError, match=r"PGMImageVectorizer.*not a table"):
        to_onnx(images.fit(np.eye(4).reshape(4, 2, 2), [0, 1, 0, 1]))
    with pytest.raises(NotFittedError):
        to_onnx(ScratchNetClassifier())
