"""scikit-learn's own checks, over every estimator."""

from functools import partial

import sklearn
from keras_models import QUICK, dense
from sklearn.linear_model import RidgeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from skbcnet import (
    BreastCancerMLP,
    PGMImageVectorizer,
    SciKerasClassifier,
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
)

PLAIN = {"alpha": 0.01, "n_estimators": 1, "standardize": False}


class Named(partial):
    """A function without an address in its name, which differs between workers."""

    def __repr__(self):
        return self.func.__name__


class FindsTheGreaterLabel(SensitivityThresholdClassifier):
    """Answers the question for `pos_label`, which the checks cannot be asked."""

    def _positive_index(self, classes):
        return 1


def faulty_checks(estimator):
    # In 1.6 this check relabels its two fits differently if the estimator is binary.
    if sklearn.__version__.startswith("1.6.") and hasattr(estimator, "sensitivity"):
        name = "check_sample_weight_equivalence_on_{}_data"
        return {name.format(kind): "faulty check" for kind in ("dense", "sparse")}
    return {}


@parametrize_with_checks(
    [
        ScratchNetClassifier(),
        ScratchNetClassifier((), optimizer="sgd", **PLAIN),
        ScratchNetClassifier((8, 8), activation="tanh", dropout=0.2, batch_size=16),
        ScratchNetClassifier(early_stopping=True, class_weight="balanced"),
        ScratchNetClassifier(
            activation="sigmoid", optimizer="rmsprop", loss="squared_error", init=0.5
        ),
        BreastCancerMLP(),
        BreastCancerMLP(
            (8,), optimizer="rmsprop", dropout=0.1, early_stopping=True, **PLAIN
        ),
        SciKerasClassifier(Named(dense), **QUICK),
        PGMImageVectorizer(),
        FindsTheGreaterLabel(RidgeClassifier(), confidence=None),
    ],
    expected_failed_checks=faulty_checks,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
