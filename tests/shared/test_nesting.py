import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from skbcnet import SensitivityThresholdClassifier
from skbcnet._shared.labels import positive_index
from skbcnet._shared.nesting import holds_frozen_classifier, own_pos_label, unwrap
from skbcnet._shared.patients import study_patients

Y = np.arange(60) % 2
X = np.random.default_rng(0).normal(Y[:, None], size=(60, 2))
WRAPPERS = [
    lambda m: make_pipeline(StandardScaler(), m),
    lambda m: GridSearchCV(make_pipeline(m), {}, cv=2),
    lambda m: GridSearchCV(Pipeline([("m", GaussianNB())]), {"m": [m]}, cv=2),
    lambda m: CalibratedClassifierCV(m, cv=2),
    lambda m: VotingClassifier([("a", m), ("b", GaussianNB())]),
    lambda m: StackingClassifier([("a", m)], cv=2),
    lambda m: SensitivityThresholdClassifier(m, confidence=None),
]


def threshold(model=None, **params):
    model = GaussianNB() if model is None else model
    return SensitivityThresholdClassifier(model, confidence=None, **params)


def test_the_steps_come_in_running_order_with_the_threshold():
    inner = GridSearchCV(make_pipeline(MinMaxScaler(), "passthrough", GaussianNB()), {})
    frozen = FrozenEstimator(StandardScaler().fit(X))
    model = make_pipeline(frozen, threshold(inner, pos_label=0)).fit(X, Y)
    steps, cut = unwrap(model)
    assert [name for name, _ in steps] == [
        "frozenestimator",
        "minmaxscaler",
        "gaussiannb",
    ]
    scores = steps[2][1].predict_proba(steps[1][1].transform(steps[0][1].transform(X)))
    assert cut.pos_label == 0
    assert ((scores[:, 0] >= cut.value) == (model.predict(X) == 0)).all()
    assert unwrap(inner.fit(X, Y)).threshold is None


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_the_positive_class_is_found_at_any_depth(wrap):
    model, classes = wrap(threshold(pos_label=0)), np.array([0, 1])
    assert own_pos_label(model, classes) == 0
    assert own_pos_label(FrozenEstimator(model.fit(X, Y)), classes) == 0
    assert own_pos_label(wrap(GaussianNB()), classes) is None


def test_voters_know_the_classes_by_number_and_must_agree():
    classes = np.array(["cancer", "clear"])
    voters = [("a", threshold(pos_label=0))]
    assert own_pos_label(VotingClassifier(voters), classes) == "cancer"
    with pytest.raises(ValueError, match="different positive classes"):
        own_pos_label(
            VotingClassifier([*voters, ("b", threshold(pos_label=1))]), classes
        )


@pytest.mark.parametrize("wrap", WRAPPERS)
def test_a_trained_classifier_is_found_at_any_depth(wrap):
    assert holds_frozen_classifier(wrap(FrozenEstimator(GaussianNB().fit(X, Y))))
    scaler = FrozenEstimator(StandardScaler().fit(X))
    assert not holds_frozen_classifier(wrap(make_pipeline(scaler, GaussianNB())))


@pytest.mark.parametrize(
    ("healthy", "disease"),
    [
        (0, 1),
        (-1.0, 1.0),
        (False, True),
        ("B", "M"),
        ("Benign", "Malignant"),
        ("normal", "abnormal"),
        ("control", "case"),
        ("no", "yes"),
        ("benign", "not benign"),
    ],
)
def test_plain_labels_name_the_disease(healthy, disease):
    classes = np.unique([healthy, disease])
    assert classes[positive_index(classes, None)] == disease


@pytest.mark.parametrize(
    "labels",
    [
        ("cancer", "no cancer"),
        ("malignant", "non-malignant"),
        ("died", "survived"),
        ("benign", "normal"),
        ("benign", "no finding"),
        ("a", "b"),
        (2, 4),
        (0, 1, 2),
    ],
)
def test_other_labels_are_asked_about(labels):
    with pytest.raises(ValueError, match="is the disease, with pos_label="):
        positive_index(np.array(labels), None)


def test_centres_are_not_patients():
    with pytest.raises(ValueError, match=r"groups are patients, .* only 5 different"):
        study_patients(np.arange(60) % 5, 60)
    assert study_patients(np.arange(60) % 6, 60).max() == 5
    assert study_patients(list("abc"), 3).max() == 2
