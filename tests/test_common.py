"""scikit-learn's own checks, over every estimator."""

from functools import partial
from traceback import format_exception

import pytest
import sklearn
from keras_models import QUICK, dense
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from skbcnet import (
    BreastCancerMLP,
    PGMImageVectorizer,
    SciKerasClassifier,
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
)

KINDS = "dense", "sparse"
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
    if not hasattr(estimator, "sensitivity"):
        return {}
    weights = [f"check_sample_weight_equivalence_on_{k}_data" for k in KINDS]
    failing = {}
    if sklearn.__version__.startswith("1.6."):
        # This check relabels its two fits differently if the estimator is binary.
        failing |= dict.fromkeys(weights, "faulty check")
    if estimator.confidence is not None:
        failing |= dict.fromkeys(weights, "the bound takes no weight as evidence")
        failing["check_classifiers_train"] = "predict need not give the likelier class"
    return failing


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
        # The smallest promise, which the checks' few rows can keep.
        FindsTheGreaterLabel(LogisticRegression(), 0.5, 0.5),
    ],
    expected_failed_checks=faulty_checks,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


# What the threshold's real defaults refuse, and the checks cannot supply.
REFUSALS = {
    "needs 59 held-out patients": "the promise takes 118 positive patients",
    "is the disease, with pos_label=": "the positive class is never guessed",
}


@parametrize_with_checks([SensitivityThresholdClassifier(LogisticRegression())])
def test_the_default_threshold_passes_each_check_or_refuses_its_data(estimator, check):
    try:
        check(estimator)
    except (AssertionError, ValueError) as error:
        story = "".join(format_exception(error))
        for message, reason in REFUSALS.items():
            if message in story:
                pytest.xfail(reason)
        raise
