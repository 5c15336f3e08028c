import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.stats import binomtest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from skbcnet import SensitivityThresholdClassifier
from skbcnet.evaluation import cross_val_report


class FirstColumn(ClassifierMixin, BaseEstimator):
    """Reads its probability from column 0, and records what it was trained on."""

    __metadata_request__fit = {"groups": True, "sample_weight": True}  # noqa: RUF012

    def fit(self, X, y, sample_weight=None, *, groups=None):
        self.classes_ = np.unique(y)
        self.seen_, self.weights_, self.groups_ = X, sample_weight, groups
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, 0], X[:, 0]])

    def predict(self, X):
        return self.classes_[(X[:, 0] > 0.5).astype(int)]


class Strict(FirstColumn):
    """Fails unless it is given the patient and weight stored in columns 1 and 2."""

    def fit(self, X, y, sample_weight=None, *, groups=None):
        assert_array_equal(groups, X[:, 1])
        assert_array_equal(sample_weight, X[:, 2])
        return super().fit(X, y)

    def predict_proba(self, X):
        assert not np.isin(X[:, 1], self.seen_[:, 1]).any()
        return super().predict_proba(X)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def study(n_positives, rows_each=1):
    rng = np.random.default_rng(0)
    groups = np.arange(2 * n_positives).repeat(rows_each)
    y = (groups >= n_positives).astype(int)
    scores = rng.beta(1 + 3 * y, 4 - 3 * y)
    return np.column_stack([scores, groups, rng.uniform(1, 2, len(y))]), y, groups


def frozen(X, y, **params):
    model = FrozenEstimator(FirstColumn().fit(X, y))
    return SensitivityThresholdClassifier(model, **params)


@pytest.mark.parametrize(
    ("n", "sensitivity", "confidence"),
    [(59, 0.95, 0.95), (92, 0.95, 0.95), (93, 0.95, 0.95), (400, 0.8, 0.99)],
)
def test_threshold_is_the_highest_that_an_exact_test_allows(n, sensitivity, confidence):
    X, y, _ = study(n)
    model = frozen(X, y, sensitivity=sensitivity, confidence=confidence).fit(X, y)
    found = int(model.predict(X)[y == 1].sum())
    risks = [binomtest(k, n, sensitivity, "greater").pvalue for k in (found, found - 1)]
    assert risks[0] <= 1 - confidence < risks[1]
    assert model.threshold_ == pytest.approx(np.sort(X[y == 1, 0])[n - found])


@pytest.mark.parametrize(("sensitivity", "found"), [(0.9, 18), (0.91, 19), (1, 20)])
def test_plain_estimate(sensitivity, found):
    X, y, _ = study(20)
    model = frozen(X, y, sensitivity=sensitivity, confidence=None).fit(X, y)
    assert model.predict(X)[y == 1].sum() == found


def test_tied_scores_are_all_flagged():
    X, y, _ = study(200)
    X = X.round(1)
    model = frozen(X, y).fit(X, y)
    assert_array_equal(model.predict(X), X[:, 0] >= round(model.threshold_, 1))


def test_refusal_says_how_many_positives_it_takes():
    X, y, _ = study(58)
    with pytest.raises(ValueError, match=r"needs 59 held-out patients.* 58 of 58"):
        frozen(X, y).fit(X, y)


def test_neither_copies_nor_weights_count_as_patients():
    X, y, groups = study(58, rows_each=3)
    with pytest.raises(ValueError, match="58 of 58"):
        frozen(X, y).fit(X, y, groups=groups)
    X, y, _ = study(59)
    with pytest.raises(ValueError, match="58 of 58"):
        frozen(X, y).fit(X, y, sample_weight=10 * (np.arange(len(y)) != 100))


def test_a_patient_is_found_only_if_all_her_rows_are():
    X, y, groups = study(59, rows_each=3)
    assert frozen(X, y).fit(X, y, groups=groups).predict(X)[y == 1].all()


@pytest.mark.parametrize(
    ("n", "cv", "held"),
    [
        (118, None, 59),
        (150, None, 59),
        (180, None, 60),
        (212, None, 93),
        (300, None, 124),
        (100, 0.7, 70),
        (300, 4, 75),
    ],
)
def test_the_model_that_predicts_never_saw_the_threshold_patients(n, cv, held):
    X, y, groups = study(n, rows_each=2)
    model = SensitivityThresholdClassifier(FirstColumn(), cv=cv, random_state=0)
    model.fit(X, y, groups=groups)
    unseen = ~np.isin(groups, model.estimator_.groups_)
    assert model.n_positives_ == held == len(set(groups[unseen & (y == 1)]))
    again = frozen(X, y).fit(X[unseen], y[unseen], groups=groups[unseen])
    assert model.threshold_ == again.threshold_


def test_a_splitter_that_parts_a_patient_is_refused():
    X, y, groups = study(200, rows_each=2)
    cv = KFold(2, shuffle=True, random_state=0)
    with pytest.raises(ValueError, match="both the training and the test rows"):
        SensitivityThresholdClassifier(FirstColumn(), cv=cv).fit(X, y, groups=groups)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("wrap", ["bare", "pipeline", "threshold", "search"])
def test_groups_and_weights_reach_the_inner_estimator(routing, wrap):
    X, y, groups = study(60, rows_each=2)
    pipe = make_pipeline(FunctionTransformer(), Strict())
    with config_context(enable_metadata_routing=routing):
        estimator = {
            "bare": Strict(),
            "pipeline": pipe,
            "threshold": SensitivityThresholdClassifier(pipe, confidence=None),
            "search": GridSearchCV(
                pipe,
                {},
                cv=GroupKFold(2),
                scoring=lambda m, X, y: 0,
                error_score="raise",
            ),
        }[wrap]
        report = cross_val_report(
            estimator, X, y, groups=groups, sample_weight=X[:, 2], n_refits=0
        )
    assert report.estimate["roc_auc"] > 0.9


def test_grid_search_routes_groups_to_it():
    X, y, groups = study(60, rows_each=2)
    model = SensitivityThresholdClassifier(Strict(), confidence=None, random_state=0)
    with config_context(enable_metadata_routing=True):
        model.set_score_request(sample_weight=False)
        search = GridSearchCV(model, {"sensitivity": [0.1, 0.9]}, cv=GroupKFold(2))
        search.fit(X, y, groups=groups, sample_weight=X[:, 2])
    assert search.best_params_ == {"sensitivity": 0.9}


@pytest.mark.parametrize("inner", [LogisticRegression(), RidgeClassifier()])
@pytest.mark.parametrize(
    ("labels", "pos_label"),
    [(["B", "M"], None), (["normal", "abnormal"], None), ([1, 0], 0)],
)
def test_the_disease_is_what_is_found(inner, labels, pos_label):
    X, y, _ = study(300)
    names = np.take(labels, y)
    model = SensitivityThresholdClassifier(inner, pos_label=pos_label, random_state=0)
    flagged = model.fit(X, names).predict(X) == labels[1]
    assert model.pos_label_ == labels[1]
    assert flagged[y == 1].mean() > 0.95
    assert flagged[y == 0].mean() < 0.5


def test_rows_may_be_a_list_of_names_and_the_model_can_be_stored():
    X, y, _ = study(150)
    names = [f"{score:.4f}" for score in X[:, 0]]
    read = FunctionTransformer(np.loadtxt, kw_args={"ndmin": 2})
    pipe = make_pipeline(read, StandardScaler(), LogisticRegression())
    model = SensitivityThresholdClassifier(pipe, random_state=0).fit(names, y)
    stored = pickle.loads(pickle.dumps(model))
    expected = model.predict_proba(names)[:, 1] >= model.threshold_
    assert_array_equal(stored.predict(names), expected)


def test_seeds_reproduce_and_differ_and_spare_the_global_stream():
    X, y, _ = study(150)
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    seeds = 1, 1, 2, np.random.RandomState(1), np.random.RandomState(2), None
    models = [
        SensitivityThresholdClassifier(FirstColumn(), random_state=s) for s in seeds
    ]
    assert len({m.fit(X, y).estimator_.seen_.tobytes() for m in models}) == 5
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_a_missing_score_never_becomes_a_label():
    X, y, _ = study(59)
    with pytest.raises(ValueError, match="score contains NaN"):
        frozen(X, y).fit(X, y).predict(X * np.nan)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sensitivity": 95}, "sensitivity must be a number in (0, 1); got 95."),
        ({"sensitivity": 1}, "sensitivity must be a number in (0, 1); got 1."),
        ({"confidence": 0}, "confidence must be a number in (0, 1) or None; got 0."),
        ({"cv": 1.5}, "cv must be a number in (0, 1); got 1.5."),
        ({"pos_label": "M"}, "pos_label='M' is not one of [0, 1]."),
    ],
)
def test_bad_parameters_are_named(params, message):
    X, y, _ = study(150)
    with pytest.raises(ValueError, match=f"^{re.escape(message)}$"):
        SensitivityThresholdClassifier(FirstColumn(), **params).fit(X, y)


@pytest.mark.parametrize(
    "labels", [("no cancer", "cancer"), ("survived", "died"), (1, 2)]
)
def test_it_asks_which_class_to_find(labels):
    X, y, _ = study(150)
    model, y = SensitivityThresholdClassifier(LogisticRegression()), np.take(labels, y)
    with pytest.raises(ValueError, match="is the disease, with pos_label="):
        model.fit(X, y)
    model.set_params(pos_label=labels[1], random_state=0).fit(X, y)
    assert np.mean(model.predict(X)[y == labels[1]] == labels[1]) > 0.95


def visits(n_positives, rows_each=4, noise=0.3):
    """Rows that name their patient in column 1."""
    rng = np.random.default_rng(0)
    patients = np.tile(np.arange(2 * n_positives), rows_each)
    X = rng.normal(size=(2 * n_positives, 24))[patients]
    X += noise * rng.normal(size=X.shape)
    X[:, 1] = patients
    return X, (patients < n_positives).astype(int), patients


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("cv", [None, 0.5, 2, KFold(2)])
def test_look_alikes_stay_on_one_side_and_count_once_unasked(cv, noise):
    X, y, _ = visits(175, noise=noise)
    model = SensitivityThresholdClassifier(FirstColumn(), cv=cv, random_state=0)
    trained = np.bincount(model.fit(X, y).estimator_.seen_[:, 1].astype(int), None, 350)
    assert set(trained) == {0, 4}
    assert model.n_positives_ == pytest.approx(np.sum(trained[:175] == 0), abs=1)


def test_the_promise_holds_where_only_the_outer_splitter_gets_groups():
    X, y, patients = visits(175)
    X = X[:, 2:] + 0.3 * y[:, None]
    memory = KNeighborsClassifier(25, weights="distance")
    model = SensitivityThresholdClassifier(memory, random_state=0)
    cv = GroupKFold(5)
    found = cross_val_score(model, X, y, groups=patients, cv=cv, scoring="recall")
    assert found.mean() > 0.95


def test_look_alikes_are_kept_together_in_an_inner_search_too():
    X, y, _ = visits(175)
    search = GridSearchCV(KNeighborsClassifier(1), {}, cv=3)
    model = SensitivityThresholdClassifier(search, random_state=0).fit(X[:, 2:], y)
    assert model.estimator_.best_score_ < 0.65  # The labels are noise.


def test_copies_do_not_make_up_for_too_few_patients_unless_groups_say_so():
    X, y, _ = visits(50, noise=0)
    model = SensitivityThresholdClassifier(FirstColumn())
    with pytest.raises(ValueError, match=r"25 of 50 .* 200 rows hold look-alikes"):
        model.fit(X, y)
    assert model.fit(X, y, groups=np.arange(len(y))).n_positives_ > 59


def test_a_few_equal_rows_cause_no_refusal():
    X, y, _ = visits(118, rows_each=1)
    X[:3] = X[3:6]
    assert SensitivityThresholdClassifier(FirstColumn()).fit(X, y).n_positives_ == 59


def test_one_against_the_rest_keeps_the_threshold():
    X, y, _ = study(150)
    model = SensitivityThresholdClassifier(LogisticRegression(), random_state=0)
    wrapped = OneVsRestClassifier(model).fit(X[:, :1], y).predict(X[:, :1])
    assert_array_equal(wrapped, model.fit(X[:, :1], y).predict(X[:, :1]))
    assert (wrapped != model.estimator_.predict(X[:, :1])).any()


def test_a_precomputed_kernel_gives_the_same_model():
    X, y, _ = visits(150, rows_each=1)
    X = X[:, 2:] + 0.5 * y[:, None]
    linear, kernel = (
        SensitivityThresholdClassifier(SVC(kernel=name), random_state=0).fit(data, y)
        for name, data in [("linear", X), ("precomputed", X @ X.T)]
    )
    found = pickle.loads(pickle.dumps(kernel)).decision_function(X[:9] @ X.T)
    assert found == pytest.approx(linear.decision_function(X[:9]), abs=1e-2)
    with pytest.raises(ValueError, match="expecting 300 features"):
        kernel.predict(X)


@pytest.mark.parametrize(
    "convert",
    [pl.DataFrame, lambda X: pa.table(list(X.T), ["a", "b", "c"]), sparse.coo_matrix],
)
def test_other_tables_and_plain_lists_of_rows_give_the_same_threshold(convert):
    X, y, _ = study(150)
    cv = [(list(range(0, 300, 2)), list(range(1, 300, 2)))]
    model = SensitivityThresholdClassifier(LogisticRegression(tol=1e-10), cv=cv)
    expected = model.fit(X / 100, y).threshold_
    assert model.fit(convert(X / 100), y).threshold_ == pytest.approx(expected, 1e-4)


def test_groups_in_another_order_are_refused():
    X, y, groups = study(150)
    model = SensitivityThresholdClassifier(LogisticRegression())
    with pytest.raises(ValueError, match="X and groups have the same index"):
        model.fit(pd.DataFrame(X), y, groups=pd.Series(groups)[::-1])
