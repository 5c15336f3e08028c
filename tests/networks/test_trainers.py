"""The two trainers against each other, and the compiled loop against Keras's `fit`."""

import numpy as np
import pytest
from helpers import PLAIN
from numpy.testing import assert_allclose, assert_array_equal

from skbcnet import BreastCancerMLP, ScratchNetClassifier
from skbcnet._networks.training.batches import BatchMaker

# Every optimiser, loss and activation, and every pair of them.
CASES = [
    ("adam", "log_loss", "relu", 2),
    ("adam", "squared_error", "tanh", 3),
    ("adam", "log_loss", "sigmoid", 3),
    ("rmsprop", "squared_error", "relu", 2),
    ("rmsprop", "log_loss", "tanh", 2),
    ("rmsprop", "squared_error", "sigmoid", 3),
    ("sgd", "log_loss", "relu", 3),
    ("sgd", "squared_error", "tanh", 2),
    ("sgd", "log_loss", "sigmoid", 2),
]


def small_problem(optimizer, loss, activation, classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(43, 4)), np.arange(43) % classes
    params = PLAIN | {
        "hidden_layer_sizes": (6, 5),
        "optimizer": optimizer,
        "loss": loss,
        "activation": activation,
        "batch_size": 16,
        "epochs": 4,
        "learning_rate": 0.02,
        "alpha": 0.5,
        "random_state": 0,
    }
    return X + y[:, None], y, rng.uniform(0.5, 2, 43), params


def assert_same_weights(a, b):
    for ours, theirs in zip(
        a.coefs_ + a.intercepts_, b.coefs_ + b.intercepts_, strict=True
    ):
        assert_allclose(ours, theirs, atol=2e-5)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_numpy_the_compiled_loop_and_keras_fit_agree(case, monkeypatch):
    X, y, weights, params = small_problem(*case)
    seen, gather = [], BatchMaker.gather
    monkeypatch.setattr(
        BatchMaker, "gather", lambda *args: seen.append(gather(*args)) or seen[-1]
    )
    start = ScratchNetClassifier(**params | {"learning_rate": 1e-30}).fit(X, y, weights)
    (batches,) = seen
    compiled = BreastCancerMLP(**params).fit(X, y, weights)
    assert_same_weights(compiled, ScratchNetClassifier(**params).fit(X, y, weights))

    import keras

    optimizer, loss, activation, classes = case
    penalty = keras.regularizers.L2(params["alpha"] / weights.sum() / 2)
    activations = [activation, activation, "sigmoid" if classes == 2 else "softmax"]
    model = keras.Sequential([keras.Input((4,))])
    for W, b, function in zip(
        start.coefs_, start.intercepts_, activations, strict=True
    ):
        model.add(keras.layers.Dense(b.size, function, kernel_regularizer=penalty))
        model.layers[-1].set_weights([W[0], b[0]])
    entropy = "binary_crossentropy" if classes == 2 else "categorical_crossentropy"
    model.compile(
        keras.optimizers.get(
            {"class_name": optimizer, "config": {"learning_rate": 0.02}}
        ),
        entropy if loss == "log_loss" else "mse",
    )

    def in_our_order():
        for inputs in batches.inputs[batches.order].reshape(4, 48, 5)[:, :43, :4]:
            order = [np.abs(X - row).sum(axis=1).argmin() for row in inputs]
            assert sorted(order) == list(range(43))
            for batch in (order[:16], order[16:32], order[32:]):
                targets = y[batch, None] if classes == 2 else np.eye(3)[y[batch]]
                yield X[batch], targets, weights[batch] / weights.mean()

    model.fit(in_our_order(), steps_per_epoch=12, shuffle=False, verbose=0)
    for layer, W, b in zip(
        model.layers, compiled.coefs_, compiled.intercepts_, strict=True
    ):
        assert_allclose(layer.kernel.numpy(), W[0], atol=2e-5)
        assert_allclose(layer.bias.numpy(), b[0], atol=2e-5)
    assert np.abs(compiled.coefs_[0] - start.coefs_[0]).max() > 1e-3


@pytest.mark.parametrize(
    "change",
    [
        {"dropout": 0.3, "learning_rate_schedule": "cosine", "standardize": True},
        {"n_estimators": 3, "fit_intercept": False, "batch_size": 64},
        {"early_stopping": True, "patience": 1},
        {"alpha": "auto", "activation": "tanh"},
    ],
    ids=str,
)
def test_trainers_agree_on_every_option(change):
    X, y, _, params = small_problem(*CASES[0])
    keras_net = BreastCancerMLP(**params | change).fit(X, y)
    numpy_net = ScratchNetClassifier(**keras_net.get_params()).fit(X, y)
    assert_same_weights(keras_net, numpy_net)
    assert_allclose(keras_net.history_["loss"], numpy_net.history_["loss"], rtol=1e-4)


def test_one_compiled_loop_serves_other_tables_rates_penalties_and_dropout(monkeypatch):
    X, y, _, params = small_problem(*CASES[0])
    params["dropout"] = 0.1
    first = BreastCancerMLP(**params).fit(X, y)
    monkeypatch.setattr("skbcnet._networks.training.keras_trainer._compiler", None)
    other = params | {"learning_rate": 0.01, "alpha": 0.0, "dropout": 0.5, "epochs": 9}
    for rows, columns in [(9, 4), (30, 2)]:
        assert_same_weights(
            BreastCancerMLP(**other).fit(X[:rows, :columns], y[:rows]),
            ScratchNetClassifier(**other).fit(X[:rows, :columns], y[:rows]),
        )
    assert_array_equal(BreastCancerMLP(**params).fit(X, y).coefs_[0], first.coefs_[0])


@pytest.mark.parametrize("alpha", [0.0, 2.0])
def test_far_more_columns_than_rows_give_the_step_by_step_result(
    network, alpha, monkeypatch
):
    rng = np.random.default_rng(0)
    X, y = rng.random((23, 400)), np.arange(23) % 3
    X[1] = X[2] + X[3]  # rows that span fewer dimensions than there are rows
    params = PLAIN | {"alpha": alpha, "optimizer": "sgd", "init": "zeros", "epochs": 20}
    params |= {"learning_rate": 0.01, "batch_size": 10, "random_state": 0}
    with monkeypatch.context() as patch:
        patch.setattr(
            "skbcnet._networks.training.row_space.RowSpace.suiting", lambda *_: None
        )
        stepwise = ScratchNetClassifier((), **params).fit(X, y)
    short_cut = network((), **params).fit(X, y)
    assert_same_weights(short_cut, stepwise)
    assert not np.array_equal(short_cut.coefs_[0], stepwise.coefs_[0])
    assert short_cut.partial_fit(X, y).n_iter_ == 21


@pytest.mark.parametrize("classes", [2, 3])
def test_to_keras_saves_and_gives_the_same_probabilities(classes, tmp_path):
    X, y, _, params = small_problem("adam", "log_loss", "tanh", classes)
    X = X * [1, 100, 0.01, 0] + 5
    net = BreastCancerMLP(**params | {"n_estimators": classes - 1, "standardize": True})
    net.fit(X, y).to_keras().save(tmp_path / "net.keras")
    import keras

    model = keras.saving.load_model(tmp_path / "net.keras")
    assert_allclose(model.predict(X, verbose=0), net.predict_proba(X), atol=1e-4)
