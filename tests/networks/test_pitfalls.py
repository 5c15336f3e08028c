"""Faults that users of similar tools meet, ruled out for all three classifiers."""

import pickle
import random
from functools import partial

import numpy as np
import pandas as pd
import pytest
from keras_models import QUICK, dense
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import BreastCancerMLP, SciKerasClassifier, ScratchNetClassifier
from skbcnet._networks import BaseClassifier
from skbcnet._shared.keras_startup import start_keras

SMALL = {"alpha": 1.0, "dropout": 0.2, "epochs": 6, "random_state": 0}
MODELS = {
    "numpy": ScratchNetClassifier(**SMALL),
    "keras": BreastCancerMLP(**SMALL),
    "scikeras": SciKerasClassifier(
        dense, model__dropout=0.2, random_state=0, **QUICK | {"epochs": 2}
    ),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


def with_validation(model):
    if isinstance(model, SciKerasClassifier):
        return model.set_params(validation_split=0.2)
    return model.set_params(early_stopping=True, validation_fraction=0.2)


def test_sorted_labels_give_finite_auc(model, wdbc):
    X, y = wdbc
    order = np.argsort(y)
    assert (
        cross_val_score(model, X[order], y[order], cv=5, scoring="roc_auc").min() > 0.9
    )


@pytest.mark.parametrize(
    "wrap",
    [
        partial(CalibratedClassifierCV, cv=2),
        partial(TunedThresholdClassifierCV, cv=2),
        lambda model: StackingClassifier([("net", model)], cv=2),
    ],
    ids=["calibrated", "tuned", "stacked"],
)
def test_works_inside_meta_estimators(model, wdbc, wrap):
    assert wrap(model).fit(*wdbc).score(*wdbc) > 0.88


def test_a_row_predicts_the_same_alone_again_and_in_any_dtype(model, wdbc):
    X, y = wdbc
    together = model.fit(X.astype(np.float32), y).predict_proba(X)
    assert_array_equal(model.predict_proba(X), together)
    assert model.predict_proba(X[7:8]).shape == (1, 2)
    assert_allclose(model.predict_proba(X[7:8]), together[7:8], rtol=1e-10)
    assert_allclose(model.predict_proba(X.astype(np.float32)), together, atol=1e-5)
    whole = X.round()
    assert_array_equal(model.predict(whole.astype(int)), model.predict(whole))


def test_divergence_is_an_error_and_leaves_no_model(model, wdbc):
    model.fit(*wdbc).set_params(optimizer="sgd")
    if isinstance(model, SciKerasClassifier):
        model.set_params(optimizer__learning_rate=1e38, model__hidden="relu", epochs=4)
    else:
        model.set_params(learning_rate=1e30)
    with pytest.raises(ValueError, match=r"diverged.*Lower"):
        model.fit(*wdbc)
    with pytest.raises(NotFittedError):
        model.predict(wdbc[0])


def test_one_class_is_refused(model, wdbc):
    X, y = wdbc
    with pytest.raises(ValueError, match="two classes"):
        model.fit(X, np.ones_like(y))
    with pytest.raises(ValueError, match="two classes"):
        model.fit(X, y, sample_weight=y)


def test_columns_in_another_order_are_refused(model, wdbc):
    frame = pd.DataFrame(wdbc[0]).add_prefix("x")
    with pytest.raises(ValueError, match="same order"):
        model.fit(frame, wdbc[1]).predict(frame.iloc[:, ::-1])


def test_class_weights_equal_sample_weights_and_change_no_input(model, wdbc):
    X, y = wdbc
    weights = np.ones(len(y))
    weights.flags.writeable = False
    plain = model.fit(X, y).predict_proba(X)
    matching = model.fit(X, y, len(y) / 2 / np.bincount(y)[y]).predict_proba(X)
    model.set_params(class_weight="balanced").fit(X, y, weights)
    assert_allclose(model.predict_proba(X), matching, atol=1e-5)
    assert matching[:, 1].mean() > plain[:, 1].mean()


def test_seeds_reproduce_and_differ(model, wdbc):
    def predictions(seed):
        return model.set_params(random_state=seed).fit(*wdbc).predict_proba(wdbc[0])

    for kind in (int, np.random.RandomState):
        assert_array_equal(predictions(kind(1)), predictions(kind(1)))
        assert not np.allclose(predictions(kind(1)), predictions(kind(2)))
    assert not np.allclose(predictions(None), predictions(None))


@pytest.mark.parametrize("seed", [None, 0])
def test_global_generators_are_untouched(model, wdbc, seed):
    start_keras()
    import keras
    import tensorflow as tf

    def draws():
        numbers = random.random(), np.random.rand()  # noqa: NPY002
        return *numbers, float(tf.random.uniform(())), float(keras.random.uniform(()))

    def draws_after(work):
        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(5)
        draws()
        work()
        return draws()

    def fit_and_reload():
        fitted = model.set_params(random_state=seed).fit(*wdbc)
        pickle.loads(pickle.dumps(fitted)).predict(wdbc[0])
        if isinstance(model, BreastCancerMLP):
            fitted.to_keras()

    assert draws_after(fit_and_reload) == draws_after(lambda: None)


def test_clone_keeps_epochs_and_numpy_scalars(model, wdbc):
    model.set_params(
        epochs=np.int64(3), batch_size=np.int32(128), random_state=np.int64(1)
    )
    if isinstance(model, SciKerasClassifier):
        model.set_params(model__units=np.int64(4), model__dropout=np.float32(0.1))
    else:
        model.set_params(hidden_layer_sizes=np.array([32]), dropout=np.float32(0.1))
    assert clone(model).fit(*wdbc).n_iter_ == 3


@pytest.fixture
def splits(monkeypatch):
    """The training and validation rows of each fit."""
    found, split = [], BaseClassifier._split

    def spy(*args):
        found.append(split(*args))
        return found[-1]

    monkeypatch.setattr(BaseClassifier, "_split", spy)
    return found


def test_validation_takes_any_labels_is_stratified_and_keeps_patients(
    model, wdbc, splits
):
    X, y = wdbc
    order = np.argsort(y)
    labels, patients = np.array(["B", "M"])[y[order]], np.arange(len(y)) // 4
    with_validation(model).fit(X[order], labels, groups=[f"p{p}" for p in patients])
    train, held = (sample.rows.positions for sample in splits[0])
    assert len(train) + len(held) == len(y)
    assert not set(patients[train]) & set(patients[held])
    assert np.mean(labels[held] == "M") == pytest.approx(y.mean(), abs=0.02)
    assert len(held) == pytest.approx(0.2 * len(y), abs=8)
    assert len(model.history_["val_loss"]) == model.n_iter_


def test_given_validation_rows_are_the_ones_scored(model, wdbc):
    X, y = wdbc
    model.fit(X[:400], y[:400], X_val=X[400:], y_val=y[400:])
    losses = -model.predict_log_proba(X[400:])[np.arange(169), y[400:]]
    assert model.history_["val_loss"][-1] == pytest.approx(losses.mean(), rel=1e-4)


def test_groups_and_weights_arrive_through_metadata_routing(model, wdbc, splits):
    X, y = wdbc
    patients, weights = np.arange(len(y)) // 3, np.arange(len(y)) + 1.0
    with config_context(enable_metadata_routing=True):
        model = with_validation(model).set_fit_request(sample_weight=True)
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        pipeline = make_pipeline(scaler, model.set_score_request(sample_weight=True))
        if hasattr(pipeline, "set_score_request"):  # it asks for itself in 1.6
            pipeline.set_score_request(sample_weight=True)
        GridSearchCV(pipeline, {}, cv=GroupKFold(2)).fit(
            X, y, groups=patients, sample_weight=weights
        )
    assert len(splits) == 3
    for train, held in splits:
        # The weights tell which rows these are.
        sides = [set((side.rows.weights - 1) // 3) for side in (train, held)]
        assert len(sides[1]) > 10
        assert not sides[0] & sides[1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda X: X.assign(x0=np.inf), "infinity in row 0, column 'x0'"),
        (lambda X: X[:0], "0 sample"),
    ],
)
def test_bad_rows_are_named(model, wdbc, damage, message):
    X, y = pd.DataFrame(wdbc[0]).add_prefix("x"), wdbc[1]
    with pytest.raises(ValueError, match=message):
        model.fit(X, y).predict(damage(X))
    with pytest.raises(ValueError, match=message):
        model.fit(damage(X), y[: len(damage(X))])


def test_an_own_model_names_text_and_gaps(wdbc):
    X, y = pd.DataFrame(wdbc[0]).add_prefix("x"), wdbc[1]
    model = clone(MODELS["scikeras"])
    with pytest.raises(ValueError, match="NaN in row 5, column 'x3'"):
        model.fit(X.assign(x3=X.x3.mask(X.index == 5)), y)
    with pytest.raises(ValueError, match=r"columns \['x1'\] must be encoded"):
        model.fit(X.assign(x1="left"), y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": ["M", None, "B", "B"]}, "y contains NaN, in row 1"),
        ({"sample_weight": [1, 1, -1, 1]}, "sample_weight is negative in row 2"),
        ({"groups": [1, 2]}, "groups must name one patient"),
        ({"groups": [1, 2, None, 2]}, "groups contains NaN, in row 2"),
        ({"X_val": np.eye(4)}, "X_val and y_val"),
        ({"X_val": np.eye(3), "y_val": list("MBB")}, "X_val.*3 features"),
        (
            {"X_val": np.eye(4), "y_val": list("MBBm")},
            "Row 3 of y_val has the label 'm'",
        ),
    ],
)
def test_bad_fit_arguments_are_named(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.fit(**{"X": np.eye(4), "y": list("MMBB")} | arguments)
