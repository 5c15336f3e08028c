import json

import numpy as np
import pytest
from export_tables import (
    NUMBERS,
    PREPARATIONS,
    QUICK,
    TEXTS,
    fitted,
    new_patients,
    patients,
    ticked_patients,
)
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    Normalizer,
    OneHotEncoder,
    PowerTransformer,
    StandardScaler,
)

from skbcnet import (
    PGMImageVectorizer,
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
    datasets,
    to_onnx,
)


def run(exported, X):
    """Feed a model as its inputs ask."""
    import onnx
    from onnxruntime import InferenceSession

    onnx.checker.check_model(exported, full_check=True)
    session = InferenceSession(exported.SerializeToString())
    feed = {}
    for wanted in session.get_inputs():
        values = X if wanted.name == "X" else X[[wanted.name]]
        if wanted.type == "tensor(string)":
            feed[wanted.name] = values.fillna("").to_numpy(object)
        else:
            dtype = wanted.type[7:-1].replace("float", "float32")
            feed[wanted.name] = np.asarray(values, dtype)
    return session.run(["label", "probabilities"], feed)


def assert_same(exported, model, X, atol=1e-4):
    labels, probabilities = run(exported, X)
    assert_allclose(probabilities, model.predict_proba(X), atol=atol, rtol=0)
    assert_array_equal(labels, model.predict(X))


def assert_exports(model, X):
    assert_same(to_onnx(model), model, X)


@pytest.mark.parametrize("labels", [[0, 1], ["B", "M"], [False, True], [2.0, 4.0]])
def test_a_network_with_any_labels(network, labels):
    X, y = datasets.load_wdbc(return_X_y=True)
    assert_exports(network(**QUICK).fit(X, np.array(labels)[y]), X)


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
    net = ScratchNetClassifier(**QUICK | params)
    pipeline = make_pipeline(
        SimpleImputer(), "passthrough", StandardScaler(), PCA(5), net
    )
    assert_exports(GridSearchCV(pipeline, {}, cv=2).fit(X, y), X)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("seed", range(2))
def test_the_threshold_inside_or_around_a_pipeline(positive, seed):
    X, y = datasets.load_wdbc(return_X_y=True)
    net = ScratchNetClassifier(**QUICK | {"random_state": seed})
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


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("preparation", PREPARATIONS)
def test_text_gaps_and_unseen_categories_by_name(preparation, classes):
    model, X = fitted(preparation, classes), new_patients()
    assert_exports(model, X)
    assert_same(to_onnx(model, dtype=np.float64), model, X, atol=1e-12)


def test_every_spelling_of_a_gap_and_of_many_categories():
    X, y = patients(600)
    X["type"] = [f"Site {k % 69}" if k % 70 else "7" for k in range(600)]
    X.loc[::9, "type"] = np.nan
    net = ScratchNetClassifier(categorical_features=["type"], **QUICK).fit(X, y)
    X["type"] = X.type.str.upper().str.replace(" ", "\N{NO-BREAK SPACE}\t")
    X.loc[:6, "type"] = ["?", " N/A", "NULL", "nan", "7.00", "site 690", "site"]
    assert_exports(net, X)


def test_ticks_and_words_for_none():
    assert_exports(*ticked_patients())


def test_the_metadata_and_the_inputs():
    X, y = patients()
    X = X.rename(columns={"nodes": "label"})
    net = ScratchNetClassifier(**QUICK)
    model = SensitivityThresholdClassifier(net, 0.8, random_state=0).fit(X, y)
    exported = to_onnx(model)
    assert {p.key: json.loads(p.value) for p in exported.metadata_props} == {
        "feature_names": list(X),
        "categories": {
            "type": ["a.b (c)", "Ductal NST", "Lobular", "Médullaire"],
            "ER/PR": ["+/+", "+/-", "-/-"],
        },
        "classes": ["benign", "malignant"],
        "threshold": model.threshold_,
        "pos_label": "malignant",
    }
    labels, _ = run(exported, X.rename(columns={"label": "label_"}))
    assert_array_equal(labels, model.predict(X))


def test_numbers_alone_are_one_float32_matrix_unless_named():
    X, y = patients()
    X = X.drop(columns=TEXTS)
    X["never measured"] = np.nan
    net = ScratchNetClassifier(categorical_features=["grade"], **QUICK).fit(X, y)
    exported, named = to_onnx(net), to_onnx(net, named=True)
    assert [i.name for i in exported.graph.input] == ["X"]
    assert [i.name for i in named.graph.input] == list(X)
    assert run(exported, X)[1].dtype == np.float32
    assert_same(exported, net, X)
    assert_same(named, net, X)


def test_a_dropped_first_column_has_no_input():
    X, y = patients()
    columns = make_column_transformer(("drop", ["age"]), remainder="passthrough")
    net = ScratchNetClassifier(**QUICK)
    model = make_pipeline(columns.set_output(transform="pandas"), net).fit(X, y)
    assert [i.name for i in to_onnx(model).graph.input] == list(X)[1:]
    assert_exports(model, X)


def test_a_value_that_stands_for_missing():
    X, y = patients()
    X = X.fillna({"size (mm)": -1, "type": "?"})
    text = SimpleImputer(missing_values="?", strategy="most_frequent")
    columns = make_column_transformer(
        (SimpleImputer(missing_values=-1, add_indicator=True), NUMBERS),
        (make_pipeline(text, OneHotEncoder(drop="first")), TEXTS),
    )
    assert_exports(make_pipeline(columns, ScratchNetClassifier(**QUICK)).fit(X, y), X)


@pytest.mark.parametrize(
    "cell", [("type", "Tubular"), ("age", np.inf), ("grade", 0), ("nodes", np.nan)]
)
def test_what_python_refuses_stops_the_run(cell):
    X, y = patients()
    columns = make_column_transformer(
        (StandardScaler(), NUMBERS),
        (OneHotEncoder(), TEXTS),
        (FunctionTransformer(np.log), ["grade"]),
        (PCA(1), ["age", "nodes"]),
    )
    exported = to_onnx(make_pipeline(columns, ScratchNetClassifier(**QUICK)).fit(X, y))
    X.loc[3, cell[0]] = cell[1]
    with pytest.raises(Exception, match="infinity_or_a_value_that_an_encoder_refuses"):
        run(exported, X)


@pytest.mark.parametrize("step", [KNNImputer(), Normalizer()])
def test_a_step_that_skl2onnx_converts_beside_text(step):
    X, y = patients()
    if not isinstance(step, KNNImputer):
        step = make_pipeline(SimpleImputer(), step)
    # Without ties, among which the nearest neighbours would be a matter of rounding.
    X["age"] += np.random.default_rng(0).normal(size=len(X))
    columns = make_column_transformer(
        (make_pipeline(StandardScaler(), step), NUMBERS), (OneHotEncoder(), TEXTS)
    )
    assert_exports(make_pipeline(columns, ScratchNetClassifier(**QUICK)).fit(X, y), X)


@pytest.mark.parametrize(
    "steps",
    [
        [PowerTransformer(), PowerTransformer()],
        [KNNImputer(add_indicator=True)],
        [LinearDiscriminantAnalysis()],
    ],
)
def test_a_step_that_skl2onnx_converts_wrongly_is_refused(wdbc, steps):
    model = make_pipeline(*steps, ScratchNetClassifier((), alpha=1, epochs=1))
    with pytest.raises(ValueError, match=f"{type(steps[-1]).__name__}. cannot be"):
        to_onnx(model.fit(wdbc[0][:, :2], wdbc[1]))


def test_a_scaler_that_clips(wdbc):
    if "clip" not in MaxAbsScaler().get_params():
        pytest.skip("this scikit-learn's MaxAbsScaler cannot clip")
    model = make_pipeline(MaxAbsScaler(clip=True), ScratchNetClassifier(**QUICK))
    assert_exports(model.fit(*wdbc), 3 * wdbc[0])


@pytest.mark.parametrize("steps", [[], [StandardScaler()], [PCA(3)]])
@pytest.mark.parametrize("kind", ["offset", "rounding"])
def test_values_too_fine_for_float32_are_refused_and_right_in_float64(
    wdbc, steps, kind
):
    X, y, rounded = wdbc[0][:, :3].copy(), wdbc[1], float(np.float32(0.1))
    X[:, 1] = X[:, 1] + 1e6 if kind == "offset" else np.where(y, 0.1, rounded)
    model = make_pipeline(*steps, ScratchNetClassifier(**QUICK)).fit(X, y)
    with pytest.raises(ValueError, match=r"'x1'.*dtype=np.float64"):
        to_onnx(model)
    assert_same(to_onnx(model, dtype=np.float64), model, X)


@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_large_values_that_float32_holds_exactly_lose_nothing(wdbc, steps):
    X, y = (wdbc[0][:, :3] * 5).round() + 1e6, wdbc[1]
    assert_exports(make_pipeline(*steps, ScratchNetClassifier(**QUICK)).fit(X, y), X)


@pytest.mark.parametrize(
    "options",
    [{}, {"target_opset": 15}, {"target_opset": 21, "options": {"zipmap": False}}],
)
def test_skl2onnx_takes_our_estimators_by_itself(wdbc, options):
    import skl2onnx

    X, y = wdbc
    net = ScratchNetClassifier(**QUICK)
    for model in (
        net,
        make_pipeline(StandardScaler(), net),
        SensitivityThresholdClassifier(make_pipeline(PCA(5), net), random_state=0),
    ):
        model.fit(X, y)
        exported = skl2onnx.to_onnx(model, X[:1].astype(np.float32), **options)
        assert_same(exported, model, X)


def test_skl2onnx_takes_a_frame_with_text():
    import skl2onnx

    X, y = patients()
    X = X[["age", "type", "nodes"]].fillna("")
    net = ScratchNetClassifier(**QUICK).fit(X, y)
    assert_same(skl2onnx.to_onnx(net, X[:1], target_opset=21), net, X)
