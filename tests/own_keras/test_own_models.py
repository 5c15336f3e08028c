"""SciKerasClassifier with the models, optimisers and callbacks that users bring."""

import pickle

import numpy as np
import pytest
from keras_models import QUICK, dense
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

from skbcnet import SciKerasClassifier
from skbcnet._shared.keras_startup import start_keras


@pytest.fixture
def keras():
    start_keras()
    import keras

    return keras


def test_routed_parameters_are_searched(wdbc):
    grid = {"model__units": [5], "optimizer__learning_rate": [1e-6, 0.1]}
    net = SciKerasClassifier(dense, random_state=0, **QUICK)
    best = GridSearchCV(net, grid, cv=2).fit(*wdbc).best_estimator_.model_
    assert best.layers[1].units == 5
    assert float(best.optimizer.learning_rate) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("outputs", "activation", "loss"),
    [
        (1, "sigmoid", "BinaryCrossentropy"),
        (1, None, "BinaryCrossentropy"),
        (2, "softmax", "CategoricalCrossentropy"),
        (2, None, "SparseCategoricalCrossentropy"),
    ],
)
def test_a_compiled_model_gets_the_targets_of_its_loss(
    keras, wdbc, outputs, activation, loss
):
    def build(meta):
        model = dense(meta, outputs=outputs, activation=activation)
        objective = getattr(keras.losses, loss)(from_logits=activation is None)
        model.compile(keras.optimizers.Adam(0.05), objective, run_eagerly=True)
        return model

    net = SciKerasClassifier(build, epochs=3, batch_size=200, random_state=0)
    assert net.fit(*wdbc).score(*wdbc) > 0.9


def test_callbacks_and_optimisers_start_afresh_in_each_fit(keras, wdbc):
    stop = keras.callbacks.EarlyStopping(patience=1, min_delta=0.05)
    optimizer = keras.optimizers.SGD(0.1)
    net = SciKerasClassifier(
        dense,
        optimizer=optimizer,
        callbacks=[stop],
        validation_split=0.2,
        random_state=0,
    )
    first = net.fit(*wdbc).history_
    assert 1 < net.n_iter_ < 10
    assert net.fit(*wdbc).history_ == first
    assert not optimizer.built


def test_images_and_own_layers_survive_pickling(keras):
    class Halve(keras.layers.Layer):
        def call(self, x):
            return x / 2

    def build():
        layers = keras.layers
        pooled = [layers.Conv2D(2, 3), Halve(), layers.GlobalAveragePooling2D()]
        return keras.Sequential([*pooled, layers.Dense(1, "sigmoid")])

    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(y[:, None, None, None], size=(40, 8, 8, 1))
    net = SciKerasClassifier(build, random_state=0, **QUICK | {"epochs": 12}).fit(X, y)
    assert net.score(X, y) > 0.9
    loaded = pickle.loads(pickle.dumps(net))
    assert_array_equal(loaded.predict_proba(X), net.predict_proba(X))
    with pytest.raises(ValueError, match=r"rows of shape \(8, 7, 1\)"):
        net.predict(X[:, :, :7])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"units": 3}, "model__units"),
        ({"model__outputs": 3}, "2 classes"),
        ({"model__activation": "relu"}, "not probabilities"),
        ({"epochs": 0}, "epochs"),
        ({"validation_split": 1.5}, "validation_split"),
    ],
)
def test_mistakes_are_named(wdbc, params, message):
    with pytest.raises(ValueError, match=message):
        SciKerasClassifier(dense, random_state=0, **QUICK | params).fit(*wdbc)


def test_a_built_model_is_refused(keras, wdbc):
    with pytest.raises(ValueError, match="function that returns a new"):
        SciKerasClassifier(keras.Sequential([keras.layers.Dense(1)])).fit(*wdbc)
