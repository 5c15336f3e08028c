import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    StratifiedKFold,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.parallel import Parallel, delayed

from skbcnet import SensitivityThresholdClassifier
from skbcnet._shared.fitting import fit_on_rows

RNG = np.random.default_rng(0)
GROUPS = np.tile(np.arange(60), 3)
Y = GROUPS // 30
WEIGHTS = RNG.uniform(1, 2, len(Y))
X = np.column_stack([RNG.beta(1 + 3 * Y, 4 - 3 * Y), GROUPS, WEIGHTS])


def fit(model, **metadata):
    metadata = metadata or {"groups": GROUPS, "sample_weight": WEIGHTS}
    return fit_on_rows(model, X, Y, np.arange(len(Y)), **metadata)


class Witness(ClassifierMixin, BaseEstimator):
    """Fails without the metadata in its rows, or on seeing a patient again."""

    def fit(self, X, y, sample_weight=None, groups=None):
        assert_array_equal(groups, X[:, 1])
        assert_array_equal(sample_weight, X[:, 2])
        assert set(np.bincount(groups)) <= {0, 3}
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, 0], X[:, 0]])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def search(model, cv=2, grid=None, **options):
    return GridSearchCV(model, grid or {}, cv=cv, error_score="raise", **options)


WRAPPERS = {
    "pipeline": lambda m: make_pipeline(FunctionTransformer(), m),
    "search": search,
    "search by group": lambda m: search(m, GroupKFold(2), scoring="roc_auc"),
    "calibration": lambda m: CalibratedClassifierCV(m, cv=2),
    "one calibration": lambda m: CalibratedClassifierCV(m, cv=2, ensemble=False),
    "voting": lambda m: VotingClassifier(
        [("a", m), ("b", GaussianNB()), ("c", "drop")], voting="soft"
    ),
    "stacking": lambda m: StackingClassifier(
        [("a", m), ("b", GaussianNB())], GaussianNB(), cv=2
    ),
    "tuned": lambda m: TunedThresholdClassifierCV(m, cv=0.4, thresholds=3),
    "one against rest": OneVsRestClassifier,
    "threshold": lambda m: SensitivityThresholdClassifier(m, confidence=None),
}


@pytest.mark.parametrize("inner", ["pipeline", "search", "stacking", "threshold"])
@pytest.mark.parametrize("outer", WRAPPERS)
def test_patients_stay_whole_and_arrive_through_any_two_wrappers(outer, inner):
    model = WRAPPERS[outer](WRAPPERS[inner](Witness()))
    with config_context(enable_metadata_routing=outer < inner):
        fitted = fit(model)
    assert repr(fitted) == repr(model)
    assert b"Carrier" not in pickle.dumps(fitted)
    assert fitted.predict_proba(X).shape == (len(X), 2)


def test_they_arrive_in_worker_processes():
    inner = WRAPPERS["stacking"](WRAPPERS["pipeline"](Witness()))
    model = search(CalibratedClassifierCV(inner, cv=2), n_jobs=2)
    here, there = fit(model), *Parallel(2)([delayed(fit)(model)])
    assert_allclose(here.predict_proba(X), there.predict_proba(X))


def test_stacking_keeps_its_default_final_estimator():
    fitted = fit(StackingClassifier([("a", Witness())], cv=2))
    assert fitted.final_estimator is None
    assert isinstance(fitted.final_estimator_, LogisticRegression)


def test_they_arrive_at_a_searchs_candidates():
    model = search(Pipeline([("last", GaussianNB())]), grid={"last": [Witness()]})
    assert isinstance(fit(model).best_estimator_[-1], Witness)


@pytest.mark.parametrize("cv", [3, None, StratifiedKFold(3), KFold(3, shuffle=True)])
def test_an_inner_split_no_longer_rewards_memory(cv):
    noise = np.random.default_rng(0).normal(size=(60, 5))[GROUPS]
    model = search(KNeighborsClassifier(1), cv)
    assert clone(model).fit(noise, Y).best_score_ > 0.85
    fitted = fit_on_rows(model, noise, Y, np.arange(len(Y)), groups=GROUPS)
    assert fitted.best_score_ < 0.7


def test_a_model_with_folds_of_its_own_gets_the_patients_folds():
    folds = list(GroupKFold(3).split(X, Y, GROUPS))
    expected = RidgeClassifierCV(cv=folds).fit(X, Y).best_score_
    fitted = fit(RidgeClassifierCV(cv=GroupKFold(3)), groups=GROUPS)
    assert fitted.best_score_ == expected


@pytest.mark.parametrize("selector", [RFECV, SequentialFeatureSelector])
def test_a_selector_of_features_keeps_patients_whole(selector):
    sizes = set()

    def scoring(model, X, y):
        sizes.add(len(y))
        return 0.5

    step = selector(LogisticRegression(), cv=7, scoring=scoring)
    fit(make_pipeline(step, GaussianNB()), groups=GROUPS)
    assert sizes == {24, 27}  # Eight or nine patients; by rows it is 25 or 26.


def test_listed_splits_that_part_a_patient_are_refused():
    with pytest.raises(ValueError, match="both the training and the test rows"):
        fit(search(GaussianNB(), list(KFold(2).split(X))))


def test_a_wrapper_that_cannot_hand_them_on_says_so():
    with pytest.raises(ValueError, match="AdaBoostClassifier cannot hand groups"):
        fit(AdaBoostClassifier(Witness()))


def test_weights_are_never_dropped():
    with pytest.raises(TypeError, match="sample_weight"):
        fit(CalibratedClassifierCV(make_pipeline(KNeighborsClassifier())))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", [AdaBoostClassifier, BaggingClassifier])
def test_ensembles_with_their_own_use_for_weights_are_left_to_it(kind, routing):
    model = kind(GaussianNB(), n_estimators=3, random_state=0)
    expected = clone(model).fit(X, Y, sample_weight=WEIGHTS).predict_proba(X)
    with config_context(enable_metadata_routing=routing):
        fitted = fit(search(make_pipeline(model)))
    assert_allclose(fitted.predict_proba(X), expected)


def test_a_frozen_model_is_only_calibrated():
    frozen = FrozenEstimator(GaussianNB().fit(X, Y))
    fitted = fit(CalibratedClassifierCV(frozen), groups=GROUPS)
    assert [c.estimator for c in fitted.calibrated_classifiers_] == [frozen]


def test_stated_requests_are_heeded():
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        last = GaussianNB().set_fit_request(sample_weight=False)
        scorer = make_scorer(accuracy_score).set_score_request(sample_weight=True)
        fitted = fit(search(make_pipeline(scaler, last), GroupKFold(2), scoring=scorer))
    scaler, last = fitted.best_estimator_
    assert_allclose(scaler.mean_, np.average(X, axis=0, weights=WEIGHTS))
    assert last.class_count_.sum() == len(Y)
    right = fitted.best_score_ * len(Y)
    assert right != pytest.approx(round(right))
