"""SciKerasClassifier with the models, optimisers and callbacks that users bring."""

import pickle

import numpy as np
import pytest
from keras_models import QUICK, dense
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV

from skbcnet import SciKerasClassifier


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


def test_steps_run_together_unless_a_callback_watches_each(keras, wdbc):
    steps = []
    watch = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda step, logs: steps.append(step)
    )
    options = {"epochs": 2, "batch_size": 6, "validation_split": 0.2, "random_state": 0}
    together, apart = (
        SciKerasClassifier(dense, model__dropout=0.1, callbacks=callbacks, **options)
        for callbacks in ([keras.callbacks.EarlyStopping(patience=2)], [watch])
    )
    assert together.fit(*wdbc).history_ == apart.fit(*wdbc).history_
    assert_array_equal(together.predict_proba(wdbc[0]), apart.predict_proba(wdbc[0]))
    assert together.model_.steps_per_execution > 1
    assert steps == [*range(76)] * 2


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
        ({"model__activation": "softplus"}, "not probabilities"),
        ({"fit__validation_data": ([[0]], [0])}, "X_val="),
        ({"fit__batch_size": 8}, "Set batch_size"),
        ({"fit__initial_epoch": 3}, "fit__ takes only"),
        ({"callbacks__0__patience": 3}, "matches nothing in callbacks"),
        ({"loss": lambda y, p: y[:, :, 0]}, "loss=.* cannot take 2 units"),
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


@pytest.mark.filterwarnings("ignore:.*from_logits=True")
@pytest.mark.parametrize(
    ("outputs", "activation", "loss"),
    [(1, "sigmoid", "BinaryCrossentropy"), (2, "softmax", "CategoricalCrossentropy")],
)
def test_activated_outputs_are_never_activated_again(
    keras, wdbc, outputs, activation, loss
):
    def build(meta, hidden_from_keras=False):
        model = dense(meta, outputs=outputs, activation=activation)
        if hidden_from_keras:
            model.add(keras.layers.Lambda(lambda p: p * 1))
        return model

    loss = getattr(keras.losses, loss)(from_logits=True)
    net = SciKerasClassifier(build, loss=loss, random_state=0, **QUICK)
    if keras.backend.backend() == "tensorflow":
        p = net.fit(*wdbc).predict_proba(wdbc[0])
        assert_allclose(p[:, 1], np.asarray(net.model_(wdbc[0]))[:, -1], atol=1e-6)
        assert net.score(*wdbc) > 0.9
        net.set_params(model__hidden_from_keras=True)
    with pytest.raises(ValueError, match="Set from_logits=False"):
        net.fit(*wdbc)


@pytest.mark.filterwarnings("ignore:.*softmax over axis")
def test_one_softmax_unit_is_refused_but_a_saturated_sigmoid_is_not(keras, wdbc):
    with pytest.raises(ValueError, match="always 1"):
        SciKerasClassifier(dense, model__outputs=1).fit(*wdbc)

    def build():
        high = keras.initializers.Constant(99)
        return keras.Sequential(
            [keras.layers.Dense(1, "sigmoid", bias_initializer=high)]
        )

    assert SciKerasClassifier(build, **QUICK | {"epochs": 1}).fit(*wdbc).n_iter_ == 1


@pytest.mark.parametrize(
    ("outputs", "activation", "loss"),
    [
        (1, "sigmoid", "BinaryCrossentropy"),
        (1, None, "BinaryCrossentropy"),
        (2, "softmax", "SparseCategoricalCrossentropy"),
        (2, None, "CategoricalCrossentropy"),
    ],
)
def test_metrics_agree_with_scikit_learn(keras, wdbc, outputs, activation, loss):
    X, y = wdbc[0][:, :2], wdbc[1]
    net = SciKerasClassifier(
        dense,
        model__outputs=outputs,
        model__activation=activation,
        loss=getattr(keras.losses, loss)(from_logits=not activation, name="renamed"),
        metrics=[
            "AUC",
            "Precision",
            keras.metrics.Recall(name="found_2"),
            keras.metrics.F1Score(name="f1"),
            keras.metrics.AUC(from_logits=not activation, name="again"),
        ],
        random_state=0,
        **QUICK | {"epochs": 2, "compile__run_eagerly": outputs == 1 or not activation},
    )
    last = {k: v[-1] for k, v in net.fit(X, y, X_val=X, y_val=y).history_.items()}
    calls, auc = net.predict(X), roc_auc_score(y, net.predict_proba(X)[:, 1])
    assert_allclose([last["val_auc"], last["val_again"]], auc, atol=0.003)
    assert_allclose(last["val_precision"], precision_score(y, calls), rtol=1e-5)
    assert_allclose(last["val_found_2"], recall_score(y, calls), rtol=1e-5)
    assert_allclose(last["val_f1"], f1_score(y, calls, average=None), rtol=1e-5)


def test_metrics_that_the_function_compiled_are_named_if_they_do_not_fit(wdbc):
    def build(meta):
        model = dense(meta)
        model.compile("adam", "sparse_categorical_crossentropy", metrics=["F1Score"])
        return model

    with pytest.raises(ValueError, match="metrics="):
        SciKerasClassifier(build).fit(*wdbc)


def test_any_callable_builds_the_model_and_own_classes_need_no_registering(keras, wdbc):
    class Study:
        def build(self, meta, units):
            return dense(meta, units)

    class Scaled(keras.Loss):
        def __init__(self, factor):
            super().__init__()
            self.factor = factor

        def call(self, y, p):
            return self.factor * keras.losses.sparse_categorical_crossentropy(y, p)

    class Hits(keras.metrics.SparseCategoricalAccuracy):
        pass

    net = SciKerasClassifier(
        Study().build,
        loss=Scaled(2),
        metrics=[Hits("hits")],
        model__units=3,
        random_state=0,
        **QUICK,
    )
    assert net.fit(*wdbc).score(*wdbc) > 0.9
    assert net.model_.layers[1].units == 3
    assert net.history_["hits"][-1] > 0.9
    assert pickle.loads(pickle.dumps(net)).loss.factor == 2
