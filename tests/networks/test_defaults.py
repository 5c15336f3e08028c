"""The defaults on awkward tables, and the recipes on their own splits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.neural_network import MLPClassifier

from skbcnet import ScratchNetClassifier, datasets, recipes
from skbcnet._networks.training.rows import Rows


def fit(X, y, **arguments):
    return ScratchNetClassifier(random_state=0).fit(X, y, **arguments)


def test_beats_logistic_regression_on_wisconsin(network, wdbc):
    cv = StratifiedKFold(10, shuffle=True, random_state=0)
    ours, linear = (
        -cross_val_score(model, *wdbc, cv=cv, scoring="neg_log_loss").mean()
        for model in (network(random_state=0), LogisticRegression())
    )
    assert ours < linear


def test_the_penalty_follows_the_table_and_gives_way():
    rng = np.random.default_rng(0)
    X, y = make_moons(300, noise=0.1, random_state=0)
    assert fit(X, y).alpha_ < 5 < fit(rng.normal(size=(300, 10)), y).alpha_
    penalties = fit(np.c_[X, rng.normal(size=(300, 4))], y).feature_penalties_
    assert penalties[:2].max() < penalties[2:].min()
    explicit = ScratchNetClassifier(alpha=0.25).fit(X, y)
    assert (explicit.alpha_, explicit.temperature_) == (0.25, 1)


def test_the_search_is_not_fooled_by_a_patients_other_rows():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(60), 6)
    X = rng.normal(size=(60, 20))[patients] + rng.normal(0, 0.01, (360, 20))
    y = patients % 2  # unrelated to X
    new, new_y = rng.normal(size=(500, 20)), np.arange(500) % 2
    fooled = log_loss(new_y, fit(X, y, groups=np.arange(360)).predict_proba(new))
    for groups in (patients, None):
        assert log_loss(new_y, fit(X, y, groups=groups).predict_proba(new)) < 0.8
    assert fooled > 1


def test_folds_are_stratified_and_never_hold_out_a_classs_only_patient():
    labels = np.repeat([0, 1, 2], [60, 12, 2])
    rows = Rows(np.arange(74), labels, np.ones(74), np.arange(74) // 2)
    folds = rows.folds(3, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[labels == 0]).tolist() == [20, 20, 20]
    assert np.bincount(folds[labels == 1]).tolist() == [4, 4, 4]
    assert folds[labels == 2].tolist() == [-1, -1]


def test_units_do_not_matter(wdbc):
    X, y = wdbc
    raw = X * np.logspace(-6, 6, 30) + 50
    assert_allclose(
        fit(raw, y).predict_proba(raw), fit(X, y).predict_proba(X), atol=0.03
    )


def test_twenty_rows(wdbc):
    X, X_test, y, y_test = train_test_split(*wdbc, train_size=20, random_state=0)
    assert log_loss(y_test, fit(X, y).predict_proba(X_test)) < 0.3


@pytest.mark.parametrize("size", [1, 2])
def test_a_tiny_class(wdbc, size):
    X, y = wdbc[0], wdbc[1].copy()
    y[:size] = 2
    assert fit(X, y).score(X, y) > 0.97


def test_rare_positives_get_calibrated_probabilities():
    X, y = make_classification(6000, 10, weights=[0.98], flip_y=0, random_state=0)
    p = fit(X[:1000], y[:1000]).predict_proba(X[1000:])[:, 1]
    assert roc_auc_score(y[1000:], p) > 0.85
    assert p.mean() == pytest.approx(0.02, abs=0.008)


def test_constant_columns_and_wild_values(wdbc):
    X, y = np.c_[wdbc[0], np.zeros(569), np.full(569, 0.1)], wdbc[1]
    X[np.arange(30), np.arange(30)] = 1e12
    assert fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.96


def test_a_rare_symptom_is_not_taken_for_a_wild_value():
    X = np.random.default_rng(0).normal(size=(500, 3))
    X[:, 0] = y = np.arange(500) < 10
    assert fit(X, y).score(X, y) == 1


def test_more_columns_than_rows():
    X, y = make_classification(
        600, 1000, n_informative=5, n_redundant=100, random_state=0
    )
    ours, peer = (
        log_loss(y[80:], model.fit(X[:80], y[:80]).predict_proba(X[80:]))
        for model in (
            ScratchNetClassifier(random_state=0),
            MLPClassifier(random_state=0),
        )
    )
    assert ours < min(peer, np.log(2))


@pytest.mark.parametrize(
    ("name", "weights", "least"),
    [
        ("deep_rmsprop", 713, 163),
        ("dropout_adam", 785, 164),
        ("sigmoid_backprop", 372, 163),
        ("shallow_adam", 641, 55),
    ],
)
def test_recipes_reach_their_median(name, weights, least):
    X, y = datasets.load_wdbc(return_X_y=True)
    seed = 42 if name == "shallow_adam" else 0
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, random_state=seed)
    if name == "shallow_adam":
        _, X_test, _, y_test = train_test_split(
            X_test, y_test, test_size=0.33, random_state=42
        )
    models = [getattr(recipes, name)(seed).fit(X, y) for seed in range(10)]
    assert np.median([(m.predict(X_test) == y_test).sum() for m in models]) >= least
    net = models[0]["net"]
    assert (
        sum(a.size for a in net.coefs_ + net.fit_intercept * net.intercepts_) == weights
    )
