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
from skbcnet._networks.encoding.ramps import step_ramps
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


def test_two_percent_positives_never_give_a_constant():
    def study(rng, n):
        y = rng.random(n) < 0.02
        return rng.normal(size=(n, 20)) + 0.87 * np.outer(y, np.arange(20) < 3), y

    gaps = []
    for rng in np.random.default_rng(0).spawn(6):
        (X, y), (new, new_y) = study(rng, 1000), study(rng, 10_000)
        ours, linear = (
            roc_auc_score(new_y, model.predict_proba(new)[:, 1])
            for model in (fit(X, y), LogisticRegression().fit(X, y))
        )
        gaps.append(ours - linear)
    assert min(gaps) > -0.04
    assert np.mean(gaps) > -0.015


@pytest.mark.parametrize("wild", [None, 1e12])
def test_a_far_tail_is_told_from_a_near_one(wild):
    rng = np.random.default_rng(0)
    levels = rng.choice([15, 200, 2000], 6000, p=[0.9, 0.05, 0.05])
    X = np.c_[levels * rng.lognormal(0, 0.3, 6000), rng.normal(size=(6000, 4))]
    X[0, 0], y = wild or X[0, 0], levels == 2000
    flagged = fit(X[:1000], y[:1000]).predict(X[1000:])
    assert flagged[y[1000:]].mean() >= 0.99
    assert y[1000:][flagged].mean() >= 0.99


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("copies", [5, 6, 12])
def test_copies_fit_as_if_their_patients_were_named(copies, noise):
    X, y = make_classification(2200, 20, flip_y=0.3, random_state=0)
    patients = np.arange(200).repeat(copies)
    rows = X[patients] + np.random.default_rng(0).normal(0, noise, (len(patients), 20))
    unnamed, once = (
        log_loss(y[200:], net.predict_proba(X[200:]))
        for net in (fit(rows, y[patients]), fit(X[:200], y[:200]))
    )
    assert unnamed < once + 0.02


def test_smooth_interactions_are_not_drowned_in_ramps():
    X, y = make_classification(5000, 12, n_informative=8, n_classes=4, random_state=1)
    ours, plain = (
        log_loss(y[2500:], net.fit(X[:2500], y[:2500]).predict_proba(X[2500:]))
        for net in (ScratchNetClassifier(random_state=0, alpha=a) for a in ("auto", 5))
    )
    assert ours < 1.1 * plain


def test_a_checkerboard():
    X = np.random.default_rng(0).uniform(0, 6, (4000, 2))
    y = X.astype(int).sum(axis=1) % 2
    assert fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.9


def test_a_class_that_turns_on_two_thresholds_at_once():
    X = np.random.default_rng(0).lognormal(size=(4000, 6))
    y = (X[:, 0] > 1.37) & (X[:, 1] < 0.81)
    assert log_loss(y[1000:], fit(X[:1000], y[:1000]).predict_proba(X[1000:])) < 0.03


def test_a_few_markers_among_thousands_of_columns_are_found():
    X, y = np.random.default_rng(0).normal(size=(600, 3000)), np.arange(600) % 2
    X[:, 100:105] += 1.2 * y[:, None]
    net = fit(X[:100], y[:100])
    assert set(net.feature_importances_.argsort()[-4:]) <= set(range(100, 105))
    assert net.score(X[100:], y[100:]) > 0.85
    assert net.partial_fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.8


@pytest.mark.parametrize("params", [{"alpha": 1.0}, {"hidden_layer_sizes": ()}])
def test_a_stated_penalty_or_no_hidden_layer_gives_the_textbook_network(wdbc, params):
    net = ScratchNetClassifier(random_state=0, **params).fit(*wdbc)
    assert net.coefs_[0].shape[1] == 30
    assert net.linear_coef_ is None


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


def test_a_cut_is_found_among_more_columns_than_the_tree_is_offered():
    cells = np.random.default_rng(0).random((600, 120))
    labels = ((cells[:, 70] > 0.3) & (cells[:, 110] > 0.6)).astype(int)
    steps, _ = step_ramps(cells, np.arange(120), labels, np.ones(600))
    assert steps.columns.tolist() == [70, 110]
    assert_allclose(steps.starts, [0.3, 0.6], atol=0.01)
