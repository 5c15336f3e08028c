"""scikit-learn's own checks, over every estimator."""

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
        SciKerasClassifier(dense, **QUICK),
        PGMImageVectorizer(),
        SensitivityThresholdClassifier(RidgeClassifier(), confidence=None),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
