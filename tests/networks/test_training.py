"""What each training option does."""

import _thread
import signal
import threading
import tracemalloc
from copy import deepcopy

import numpy as np
import pytest
from helpers import PLAIN
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss

from skbcnet import ScratchNetClassifier, datasets, recipes


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("hidden_layer_sizes", (8, 0)),
        ("hidden_layer_sizes", "wide"),
        ("hidden_layer_sizes", (10**5, 10**5)),
        ("activation", "logistic"),
        ("dropout", 1.0),
        ("alpha", np.nan),
        ("optimizer", ["adam"]),
        ("learning_rate", 0),
        ("learning_rate_schedule", "step"),
        ("loss", "hinge"),
        ("init", "random"),
        ("fit_intercept", "no"),
        ("batch_size", 2.5),
        ("epochs", 0),
        ("n_estimators", True),
        ("standardize", None),
        ("n_bins", -1),
        ("early_stopping", 2),
        ("validation_fraction", 1),
        ("patience", -1),
        ("class_weight", "even"),
        ("class_weight", {"M": 2}),
        ("class_weight", {0: -1}),
        ("warm_start", "yes"),
        ("random_state", -1),
        ("verbose", "loud"),
    ],
)
def test_a_bad_parameter_is_named(network, wdbc, name, value):
    with pytest.raises(ValueError, match=name):
        network(**{name: value}).fit(*wdbc)


@pytest.mark.parametrize("labels", [["B", "M"], [False, True], [-1.0, 1.0], [7, 3]])
def test_labels_come_back_as_given(wdbc, labels):
    X, y = wdbc[0], np.array(labels)[wdbc[1]]
    predicted = ScratchNetClassifier(random_state=0).fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert np.mean(predicted == y) > 0.97


def test_early_stopping_restores_the_epoch_with_the_best_log_loss(network, wdbc):
    X, y = wdbc
    net = network(**PLAIN, loss="squared_error", epochs=500, random_state=0)
    net.set_params(early_stopping=True, patience=5)
    losses = net.fit(X[:99], y[:99], X_val=X[99:], y_val=y[99:]).history_["val_loss"]
    assert net.n_iter_ == np.argmin(losses) + 1 + 5 < 500
    assert log_loss(y[99:], net.predict_proba(X[99:])) == pytest.approx(min(losses))


def test_history_holds_each_epochs_weighted_scores(wdbc):
    X, y = wdbc
    weights = np.linspace(0.1, 3, len(y))
    net = ScratchNetClassifier(**PLAIN, learning_rate=1e-20, batch_size=100, epochs=3)
    net.fit(X, y, weights)
    loss = log_loss(y, net.predict_proba(X), sample_weight=weights)
    assert_allclose(net.history_["loss"], [loss] * 3, rtol=1e-5)
    assert_allclose(net.history_["accuracy"], [net.score(X, y, weights)] * 3, rtol=1e-5)


def test_verbose_shows_progress_and_changes_nothing(wdbc, capsys):
    quiet = ScratchNetClassifier(epochs=7, random_state=0).fit(*wdbc)
    assert capsys.readouterr() == ("", "")
    shown = ScratchNetClassifier(epochs=7, random_state=0, verbose=True).fit(*wdbc)
    output = capsys.readouterr().err
    assert "7/7" in output
    assert f"loss={shown.history_['loss'][-1]:.3g}, accuracy=" in output
    assert_array_equal(shown.coefs_[0], quiet.coefs_[0])


def test_ctrl_c_interrupts_and_leaves_no_model(network, wdbc, request):
    net = network(alpha=1.0, epochs=1).fit(*wdbc).set_params(epochs=100_000)
    # A job started in the background inherits an ignored SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        net.fit(*wdbc)
    with pytest.raises(NotFittedError):
        net.predict(wdbc[0])


def test_resumed_fits_equal_one_long_fit(network, wdbc):
    X, y = wdbc[0][:100], wdbc[1][:100]
    params = PLAIN | {"learning_rate": 0.01, "standardize": True, "random_state": 0}
    whole = network(epochs=6, **params).fit(X, y)
    warm = network(epochs=2, warm_start=True, **params).fit(X, y).fit(X, y)
    resumed = warm.partial_fit(X, y).partial_fit(X, y)
    assert_allclose(resumed.predict_proba(X), whole.predict_proba(X), atol=1e-5)
    assert_allclose(resumed.history_["loss"], whole.history_["loss"], rtol=1e-5)


def test_resuming_keeps_the_chosen_penalty_and_temperature(wdbc):
    net = ScratchNetClassifier(random_state=0).fit(*wdbc)
    resumed = deepcopy(net).set_params(warm_start=True, learning_rate=1e-12).fit(*wdbc)
    assert resumed.alpha_ == net.alpha_
    assert_allclose(
        resumed.predict_proba(wdbc[0]), net.predict_proba(wdbc[0]), atol=1e-6
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimizer": "sgd", "learning_rate": 1e30}, "diverged"),
        ({"hidden_layer_sizes": (5,)}, "hidden_layer_sizes"),
        ({"standardize": False}, "standardize"),
    ],
)
def test_a_failed_resume_keeps_the_earlier_model(wdbc, change, message):
    X, y = wdbc
    net = ScratchNetClassifier().fit(X, y)
    before = net.predict_proba(X), deepcopy(net.history_)
    with pytest.raises(ValueError, match=message):
        net.set_params(**change).partial_fit(X + 1, y)
    assert_array_equal(net.predict_proba(X), before[0])
    assert net.history_ == before[1]


@pytest.mark.parametrize("piece", [1, 50])
def test_a_stream_of_unscaled_pieces_learns(wdbc, piece):
    X, y = wdbc[0] * np.logspace(-3, 3, 30) + 100, wdbc[1]
    net = ScratchNetClassifier(random_state=0)
    with pytest.raises(ValueError, match="classes must be passed"):
        net.partial_fit(X, y)
    for start in range(0, 400, piece):
        net.partial_fit(X[start : start + piece], y[start : start + piece], [0, 1])
    assert net.score(X[400:], y[400:]) > 0.9
    with pytest.raises(ValueError, match="label 2"):
        net.partial_fit(X[:1], [2])


@pytest.mark.parametrize("row", [0, 1, 20, 200])
def test_one_wild_row_does_not_wreck_a_stream_of_single_rows(wdbc, row):
    X, y = wdbc[0].copy(), wdbc[1]
    X[row] = 1e9
    net = ScratchNetClassifier(random_state=0)
    for start in range(400):
        net.partial_fit(X[start : start + 1], y[start : start + 1], [0, 1])
    assert net.score(X[400:], y[400:]) > 0.95


def test_a_warm_start_never_validates_on_trained_rows(wdbc, monkeypatch):
    (X, y), splits, split = wdbc, [], ScratchNetClassifier._split
    monkeypatch.setattr(
        ScratchNetClassifier,
        "_split",
        lambda *a: splits.append(split(*a)) or splits[-1],
    )
    net = ScratchNetClassifier(
        alpha=1.0, epochs=2, warm_start=True, early_stopping=True
    )
    for n in (400, 400, 569):
        net.set_params(random_state=n).fit(X[:n], y[:n])
    trained = {row for train, _ in splits for row in train.rows.positions}
    held = [set(validation.rows.positions) for _, validation in splits]
    assert held[0] == held[1] < held[2]
    assert not trained & held[2]

    net = ScratchNetClassifier(alpha=1.0, warm_start=True, random_state=0).fit(X, y)
    with pytest.raises(ValueError, match=r"already been trained on\. Pass X_val"):
        net.set_params(early_stopping=True).fit(X, y)


def test_validation_rows_that_skip_the_scaler_get_the_working_call():
    X, y = datasets.load_wdbc(return_X_y=True)
    pipeline, held = recipes.shallow_adam(0), {"X_val": X[400:], "y_val": y[400:]}
    unscaled = {f"net__{name}": values.to_numpy() for name, values in held.items()}
    pipeline.set_params(transform_input=None)  # the default before scikit-learn 1.10
    with pytest.raises(ValueError, match="transform_input"):
        pipeline.fit(X[:400], y[:400], **unscaled)
    with config_context(enable_metadata_routing=True):
        pipeline.set_params(transform_input=["X_val"]).fit(X[:400], y[:400], **held)
    loss = log_loss(y[400:], pipeline.predict_proba(X[400:]))
    assert pipeline["net"].history_["val_loss"][-1] == pytest.approx(loss)


def test_a_stream_holds_no_more_than_its_piece():
    rng, net = np.random.default_rng(0), ScratchNetClassifier((8,), random_state=0)
    tracemalloc.start()
    for _ in range(60):  # 48 MB in all
        X = rng.normal(size=(2000, 50))
        net.partial_fit(X, X[:, 0] > X[:, 1], [False, True])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
    assert net.score(X, X[:, 0] > X[:, 1]) > 0.95


def test_weights_equal_repeats_in_any_row_order(wdbc):
    X, y = wdbc
    rng = np.random.default_rng(0)
    counts = rng.integers(4, size=len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    net = ScratchNetClassifier(random_state=0)
    weighted = net.fit(X, y, counts).predict_proba(X)
    assert_array_equal(net.fit(X[rows], y[rows]).predict_proba(X), weighted)


def test_a_table_of_few_distinct_rows_gets_all_its_steps():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (200, 1))
    y = X[:, 0] ^ X[:, 1]
    net = ScratchNetClassifier(**PLAIN, batch_size=8, epochs=3, random_state=0)
    assert log_loss(y, net.fit(X, y).predict_proba(X)) < 0.1


def test_early_stopping_on_few_distinct_rows_trains_on_each():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))
    y = X[:, 0] ^ X[:, 1]
    net = ScratchNetClassifier(alpha=0.1, early_stopping=True, warm_start=True)
    assert net.set_params(random_state=0).fit(X, y).fit(X, y).score(X, y) == 1


def test_overflow_never_becomes_a_label(wdbc):
    net = ScratchNetClassifier(**PLAIN, random_state=0).fit(*wdbc)
    with pytest.raises(ValueError, match="Row 1 of X is too large"):
        net.predict(np.array([[0.0] * 30, [1.7e308] * 30]))


@given(
    X=arrays(float, (12, 3), elements=st.floats(-1e100, 1e100)),
    new=arrays(
        float, (5, 3), elements=st.floats(allow_nan=False, allow_infinity=False)
    ),
    classes=st.integers(2, 4),
    activation=st.sampled_from(["relu", "tanh", "sigmoid"]),
)
def test_probabilities_are_proper_in_any_batch(X, new, classes, activation):
    net = ScratchNetClassifier(activation=activation, epochs=6, random_state=0)
    p = net.fit(X, np.arange(12) % classes).predict_proba(new)
    assert np.isfinite(net.predict_log_proba(new)).all()
    assert_allclose(p.sum(axis=1), 1)
    assert_allclose(np.vstack([net.predict_proba([row]) for row in new]), p, rtol=1e-9)
