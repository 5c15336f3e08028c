"""A stored SciKerasClassifier predicts as before, or says at once that it cannot."""

import pickle
from types import SimpleNamespace

import pytest
from keras_models import QUICK, dense
from numpy.testing import assert_array_equal
from sklearn.base import clone

from skbcnet import SciKerasClassifier


def fit(build, wdbc, **params):
    net = SciKerasClassifier(build, random_state=0, **QUICK | {"epochs": 1} | params)
    return net.fit(*wdbc)


def reloaded(net):
    return pickle.loads(pickle.dumps(net))


def on_another_python(stored, monkeypatch):
    with monkeypatch.context() as patch:
        later = SimpleNamespace(version_info=(3, 99), modules={})
        patch.setattr("skbcnet._own_keras.code.sys", later)
        return pickle.loads(stored)


def own_layers(keras):
    layers, ops = keras.layers, keras.ops

    def leaky(slope):
        def activation(x):
            return ops.leaky_relu(x, slope)

        return activation

    class Penalty(keras.Regularizer):  # which has no get_config
        def __call__(self, w):
            return 0.01 * ops.sum(w**2)

    class Scale(keras.Layer):
        def __init__(self, factor=1.0, **kwargs):
            super().__init__(**kwargs)
            self.factor = factor

        def call(self, x):
            return x * self.factor

        def get_config(self):
            return {"name": self.name}  # which forgets the factor

    return {
        "activations of one name": lambda: [
            layers.Dense(4, leaky(a)) for a in (0, 0.5)
        ],
        "regulariser": lambda: [layers.Dense(4, kernel_regularizer=Penalty())],
        "lambda": lambda: [layers.Lambda(lambda x: keras.ops.square(x))],
        "forgetful layer": lambda: [Scale(0.5)],
        "wrapped layer": lambda: [
            layers.Reshape((3, 10)),
            layers.TimeDistributed(Scale()),
            layers.Flatten(),
        ],
    }


@pytest.mark.parametrize(
    "kind",
    [
        "activations of one name",
        "regulariser",
        "lambda",
        "forgetful layer",
        "wrapped layer",
    ],
)
def test_own_code_anywhere_in_the_model_comes_back(keras, wdbc, kind):
    def build(hidden):
        return keras.Sequential([*hidden(), keras.layers.Dense(1, "sigmoid")])

    net = fit(build, wdbc, model__hidden=own_layers(keras)[kind])
    net.set_params(model=dense)  # for the next fit: no business of the trained model
    assert_array_equal(reloaded(net).predict_proba(wdbc[0]), net.predict_proba(wdbc[0]))


def test_a_model_that_would_come_back_changed_is_refused(keras, wdbc, monkeypatch):
    factors = [1.0, 1.1, 1.2, 1.3]

    def build(changing):
        factor = factors.pop() if changing else 2.0
        scale = keras.layers.Lambda(lambda x: x * factor)
        return keras.Sequential([scale, keras.layers.Dense(1, "sigmoid")])

    with pytest.raises(ValueError, match=r"cannot be stored.*outputs differ"):
        pickle.dumps(fit(build, wdbc, model__changing=True))
    stored = pickle.dumps(fit(build, wdbc, model__changing=False))
    with pytest.raises(ValueError, match="Python version that stored it"):
        on_another_python(stored, monkeypatch)


def test_what_another_python_cannot_load_is_asked_for(keras, wdbc, monkeypatch):
    def loss(y, p):
        return keras.losses.categorical_crossentropy(y, p)

    callbacks = [keras.callbacks.LambdaCallback(on_train_end=lambda logs: None)]
    net = fit(dense, wdbc, loss=loss, callbacks=callbacks)
    expected = net.predict_proba(wdbc[0])
    loaded = on_another_python(pickle.dumps(net), monkeypatch)
    assert_array_equal(loaded.predict_proba(wdbc[0]), expected)
    with pytest.raises(ValueError, match=r"\['callbacks', 'loss'\].*set_params"):
        clone(loaded).fit(*wdbc)
    assert callable(reloaded(loaded).loss)  # passing through there loses nothing
    loaded.set_params(loss=loss, callbacks=callbacks)
    assert_array_equal(loaded.fit(*wdbc).predict_proba(wdbc[0]), expected)
