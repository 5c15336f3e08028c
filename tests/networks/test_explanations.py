"""Explanations against Shapley's formula on the model's own predictions."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from clinic import clinic
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.datasets import load_iris
from sklearn.feature_selection import RFE, SelectFromModel

from skbcnet import ScratchNetClassifier


def typical(X):
    numbers = X.select_dtypes("number")
    middle = {name: np.sort(c.dropna())[c.count() // 2] for name, c in numbers.items()}
    return X.mode()[:1].assign(**middle)


def shapley(net, row, usual, target=1):
    n = row.shape[1]
    sets = [s for k in range(n + 1) for s in combinations(range(n), k)]
    own = np.array([np.isin(range(n), s) for s in sets])
    cells = np.where(own, row.to_numpy(object), usual.to_numpy(object))
    risks = net.predict_proba(pd.DataFrame(cells, columns=row.columns))[:, target]
    worth = dict(zip(map(frozenset, sets), logit(risks), strict=True))
    return [
        sum(
            (worth[s | {j}] - worth[s]) / n / comb(n - 1, len(s))
            for s in worth
            if j not in s
        )
        for j in range(n)
    ]


def test_a_mixed_table_gets_exact_shapley_values():
    X, y, _ = clinic(301)
    net = ScratchNetClassifier(random_state=0).fit(X, np.array(["no", "yes"])[y])
    rows = X[10:22].set_axis(list("abcdefghijkl"))
    explained = net.explain(rows)
    assert explained.index.equals(rows.index)
    assert list(explained) == list(X)
    assert explained.columns.name == "log-odds of yes"
    assert net.typical_patient_.grade[0] == "II"
    assert_allclose(net.explain(net.typical_patient_), 0)
    expected = [shapley(net, rows[i : i + 1], typical(X)) for i in range(12)]
    assert_allclose(explained, expected, atol=1e-9)
    assert_allclose(net.explain(rows, pos_label="no"), -explained, atol=1e-9)


def test_several_classes_are_explained_against_the_rest():
    X, y = load_iris(return_X_y=True, as_frame=True)
    net = ScratchNetClassifier((8, 8), random_state=0).fit(X, y)
    for label, target in [(0, 0), (None, 2)]:
        expected = shapley(net, X[140:141], typical(X), target)
        assert_allclose(net.explain(X[140:141], pos_label=label), [expected], atol=1e-6)


def test_many_columns_sum_exactly_and_come_close():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(401, 12))).add_prefix("x")
    y = X.x0 * X.x1 + X.x2 + X.x3.abs() + rng.normal(0, 0.5, 401) > 0.8
    net = ScratchNetClassifier(random_state=0).fit(X, y)
    explained = net.explain(X[:4])
    log_odds = np.diff(net.predict_log_proba(pd.concat([typical(X), X[:4]])))[:, 0]
    assert_allclose(explained.sum(axis=1), log_odds[1:] - log_odds[0])
    exact = np.array([shapley(net, X[i : i + 1], typical(X)) for i in range(4)])
    assert_allclose(explained, exact, atol=0.03 * np.abs(exact).max())


def test_importances_follow_the_true_effects():
    X, y, _ = clinic(900)
    found = ScratchNetClassifier(random_state=0).fit(X, y).feature_importances_
    assert found.sum() == pytest.approx(1)
    assert found[:3].min() > 2 * found[3:].max()


@pytest.mark.parametrize("classes", [2, 3])
def test_selectors_keep_the_columns_that_matter_only_together(classes):
    X = np.random.default_rng(0).normal(size=(500, 6))
    y = (X[:, 1] * X[:, 4] > 0) * np.where(X[:, 1] > 0, 1, classes - 1)
    net = ScratchNetClassifier(random_state=0)
    for selector in (RFE(net, n_features_to_select=2, step=4), SelectFromModel(net)):
        assert selector.fit(X, y).get_support(indices=True).tolist() == [1, 4]
