"""Hand-derived gradients against finite differences and against scikit-learn."""

import numpy as np
import pytest
from helpers import PLAIN
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from skbcnet import ScratchNetClassifier
from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.maths.backpropagation import Backpropagation
from skbcnet._networks.maths.losses import LOSSES, encode_targets

FUNCTIONS = {"relu": lambda z: np.maximum(z, 0), "tanh": np.tanh, "sigmoid": expit}


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("hidden", [(), (4,), (3, 1, 2)])
@pytest.mark.parametrize("dropout", [False, True])
def test_gradient_matches_finite_differences(
    activation, loss, outputs, hidden, dropout
):
    rng, rows = np.random.default_rng(0), 7
    architecture = Architecture((5, *hidden, outputs), 2, activation, True)
    weights, X = rng.normal(size=architecture.size), rng.normal(size=(rows, 5))
    targets = encode_targets(rng.integers(max(outputs, 2), size=rows), outputs)
    mask = 2.0 * rng.integers(2, size=(sum(hidden), rows)) if dropout else None

    def total_loss(flat):
        a, unit = X, 0
        *layers, last = zip(*architecture.unpack(flat), strict=True)
        for W, b in layers:
            a = FUNCTIONS[activation](a @ W + b[:, None])
            a = a * mask[unit : unit + b.shape[1]].T if dropout else a
            unit += b.shape[1]
        z, t = a @ last[0] + last[1][:, None], targets.T
        p = expit(z) if outputs == 1 else softmax(z, axis=-1)
        if loss == "squared_error":
            return np.square(p - t).mean(axis=-1).sum()
        return -(t * np.log(p) + (outputs == 1) * (1 - t) * np.log1p(-p)).sum()

    network = Backpropagation(architecture, weights, rows, dropout)
    x, logits = np.c_[X, np.ones(rows)].T, np.empty((2, outputs, rows))
    network.forward(x, mask, out=logits)
    network.backward(x, mask, LOSSES[loss].gradient(logits, targets))

    assert_allclose(LOSSES[loss].value(logits, targets).sum(), total_loss(weights))
    assert_allclose(
        network.gradient, approx_fprime(weights, total_loss, 1e-7), atol=1e-4
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_without_hidden_layers_it_is_logistic_regression(classes):
    X, y = load_iris(return_X_y=True)
    X, y = scale(X)[y >= 3 - classes], y[y >= 3 - classes]
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y))
    net = ScratchNetClassifier(
        (), alpha=4.0, batch_size=None, epochs=1500, standardize=False, random_state=0
    )
    reference = LogisticRegression(C=1 / 4, tol=1e-8).fit(X, y, weights)
    assert_allclose(
        net.fit(X, y, weights).predict_proba(X), reference.predict_proba(X), atol=1e-4
    )


def test_a_member_predicts_as_mlpclassifier_does_with_its_weights():
    X, y = load_iris(return_X_y=True)
    net = ScratchNetClassifier((6, 5), **PLAIN | {"n_estimators": 3}).fit(X, y)
    reference, members = MLPClassifier((6, 5)).partial_fit(X, y, classes=[0, 1, 2]), []
    for member in range(3):
        reference.coefs_ = [W[member] for W in net.coefs_]
        reference.intercepts_ = [b[member] for b in net.intercepts_]
        members.append(reference.predict_proba(X))
    assert not np.allclose(members[0], members[1])
    assert_allclose(net.predict_proba(X), np.mean(members, axis=0), atol=1e-12)
