"""How often a threshold keeps its promise of 95% sensitivity, and at what cost.

Usage: python benchmarks/threshold_promise.py [STUDIES]

Both classes are Gaussian and the model is linear, so the true sensitivity and
specificity of the model that finally predicts are known exactly.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri
from sklearn.linear_model import LogisticRegression

from skbcnet import SensitivityThresholdClassifier

SHIFT = np.full(10, 3 / np.sqrt(10))  # Between the classes' means: an AUC of 0.983.
SHARED_VARIANCE = 0.8  # Of a row's noise, the part that is the patient's.
# Positive patients, rows per patient, confidence, whether fit is told the patients.
SETTINGS = [
    (118, 1, 0.95, False),
    (212, 1, 0.95, False),
    (1000, 1, 0.95, False),
    (212, 1, None, False),
    (212, 4, 0.95, True),
    (212, 4, 0.95, False),
]


def study(rng, n_positives, rows_each, confidence, grouped):
    """Fit once; give the true sensitivity and specificity."""
    groups = np.arange(round(n_positives / 0.37)).repeat(rows_each)
    y = (groups < n_positives).astype(int)
    X = np.sqrt(SHARED_VARIANCE) * rng.normal(size=(groups[-1] + 1, 10))[groups]
    X += np.sqrt(1 - SHARED_VARIANCE) * rng.normal(size=X.shape) + np.outer(y, SHIFT)
    model = SensitivityThresholdClassifier(
        LogisticRegression(), confidence=confidence, random_state=rng.integers(2**31)
    ).fit(X, y, groups=groups if grouped else None)
    coef, intercept = model.estimator_.coef_[0], model.estimator_.intercept_[0]
    cut, spread = logit(model.threshold_) - intercept, np.linalg.norm(coef)
    return ndtr((coef @ SHIFT - cut) / spread), ndtr(cut / spread)


def summarise(setting, n_studies):
    rng = np.random.default_rng(0)
    sensitivity, specificity = np.transpose(
        [study(rng, *setting) for _ in range(n_studies)]
    )
    return [
        *map(str, setting),
        *100 * np.mean([sensitivity >= 0.95, sensitivity, specificity], axis=1),
    ]


if __name__ == "__main__":
    n_studies = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    table = pd.DataFrame(
        [summarise(setting, n_studies) for setting in SETTINGS],
        columns=[
            "positives",
            "rows each",
            "confidence",
            "groups",
            "promise kept",
            "sensitivity",
            "specificity",
        ],
    )
    print(table.round(1).to_string(index=False))
    best = ndtr(np.linalg.norm(SHIFT) + ndtri(0.05))
    print(f"Best possible specificity at 95% sensitivity: {100 * best:.1f}")
