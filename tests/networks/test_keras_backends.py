"""The Keras estimators on whichever backend Keras is set to: CI runs both."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import PLAIN
from keras_models import dense
from numpy.testing import assert_allclose, assert_array_equal

from skbcnet import BreastCancerMLP, SciKerasClassifier, ScratchNetClassifier
from skbcnet._shared.keras_startup import start_keras

SMALL = PLAIN | {"epochs": 4, "batch_size": 16, "alpha": 0.5, "random_state": 0}


@pytest.fixture
def keras():
    start_keras()
    import keras

    assert keras.backend.backend() == os.environ.get("KERAS_BACKEND", "tensorflow")
    return keras


def table(rows=43, classes=2, seed=0):
    y = np.arange(rows) % classes
    return np.random.default_rng(seed).normal(y[:, None], size=(rows, 4)), y


def assert_numpy_agrees(net, X, y):
    reference = ScratchNetClassifier(**net.get_params()).fit(X, y)
    for ours, theirs in zip(
        net.coefs_ + net.intercepts_,
        reference.coefs_ + reference.intercepts_,
        strict=True,
    ):
        assert_allclose(ours, theirs, atol=2e-5)
    assert_allclose(net.history_["loss"], reference.history_["loss"], rtol=1e-4)


@pytest.mark.parametrize(
    ("hidden", "classes", "params"),
    [
        ((6, 5), 2, {"n_estimators": 3, "dropout": 0.3}),
        ((128, 5), 3, {"n_estimators": 2, "dropout": 0.3, "optimizer": "sgd"}),
        ((6,), 3, {"optimizer": "rmsprop", "activation": "tanh"}),
        ((), 3, {"optimizer": "sgd", "loss": "squared_error"}),
    ],
)
def test_the_backend_gives_numpys_weights(keras, hidden, classes, params):
    X, y = table(classes=classes)
    assert_numpy_agrees(BreastCancerMLP(hidden, **SMALL | params).fit(X, y), X, y)


def test_global_switches_change_nothing(keras):
    X, y = table()
    eagerly = lambda on: None  # noqa: E731
    if keras.backend.backend() == "tensorflow":
        eagerly = pytest.importorskip("tensorflow").config.run_functions_eagerly
    eagerly(True)
    keras.config.set_dtype_policy("mixed_float16")
    keras.config.set_floatx("float64")
    try:
        net = BreastCancerMLP((7, 2), **SMALL).fit(X, y)  # a shape not yet compiled
    finally:
        eagerly(False)
        keras.config.set_dtype_policy("float32")
        keras.config.set_floatx("float32")
    assert_numpy_agrees(net, X, y)


@pytest.mark.parametrize(("cpu", "expected"), [(False, [256]), (True, [125] * 8)])
def test_a_large_table_goes_whole_to_a_gpu_and_in_blocks_to_a_cpu(
    keras, monkeypatch, cpu, expected
):
    from skbcnet._networks.training import keras_trainer

    loads = []

    class Spy(keras_trainer._compiler()):
        on_cpu = staticmethod(lambda: cpu)

        def __init__(self, *arguments):
            super().__init__(*arguments)
            load = self.load
            self.load = lambda table: loads.append(len(table)) or load(table)

    monkeypatch.setattr(keras_trainer, "_compiler", lambda: Spy)
    monkeypatch.setattr(keras_trainer, "_VALUES", 1000)  # many calls; a large table
    keras_trainer._cached_loop.cache_clear()
    X, y = table(rows=200)
    assert_numpy_agrees(BreastCancerMLP((3,), **SMALL).fit(X, y), X, y)
    assert loads == [*expected, 0]


def test_threads_that_share_a_loop_keep_their_own_tables(keras):
    def fit(seed):
        net = BreastCancerMLP((6, 5), **SMALL | {"early_stopping": True, "epochs": 20})
        return net.fit(*table(seed=seed)).coefs_[0]

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(fit, range(8))), list(map(fit, range(8))))


def test_an_own_model_trains_alike_twice_and_is_stored(keras):
    X, y = table(rows=64)
    net = SciKerasClassifier(
        dense, metrics=["AUC"], epochs=8, optimizer__learning_rate=0.1, random_state=0
    )
    expected = net.fit(X, y).predict_proba(X)
    assert net.score(X, y) > 0.7
    assert net.history_["auc"][-1] > 0.8
    assert_array_equal(pickle.loads(pickle.dumps(net)).predict_proba(X), expected)
    assert_array_equal(net.fit(X, y).predict_proba(X), expected)
