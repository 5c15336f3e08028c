"""How often a threshold keeps its promise of 95% sensitivity, and at what cost.

Usage: python benchmarks/threshold_promise.py {exact,memory,tables} [STUDIES]

exact   A linear model on Gaussian classes, whose true rates are known exactly.
memory  Models that can learn a patient by heart, on four rows a patient.
tables  How many patients are left of ordinary tables; needs SKBCNET_TEST_DATA.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from scipy.special import logit, ndtr, ndtri
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.labelled_look_alikes import labelled_look_alikes
from skbcnet._shared.look_alikes import look_alike_groups

SEPARATION = 3  # Between the classes' means, in standard deviations: an AUC of 0.983.
PREVALENCE = 0.37
# Positive patients, rows each, features, noise, confidence, whether fit gets groups.
EXACT = [
    (118, 1, 10, 0, 0.95, False),
    (212, 1, 10, 0, 0.95, False),
    (1000, 1, 10, 0, 0.95, False),
    (212, 1, 10, 0, None, False),
    (212, 4, 20, 0.3, 0.95, True),
    (212, 4, 20, 0.3, 0.95, False),
    (212, 4, 10, 0.3, 0.95, False),
    (212, 4, 10, 0.5, 0.95, False),
]


def draw(rng, labels, rows_each, noise, shift):
    """Rows that differ from their patient's mean by `noise`, where patients do by 1."""
    groups = np.arange(len(labels)).repeat(rows_each)
    X = rng.normal(size=(len(labels), len(shift))) + np.outer(labels, shift)
    X = X[groups] + noise * rng.normal(size=(len(groups), len(shift)))
    return X, labels[groups], groups


def exact_study(rng, n_positives, rows_each, features, noise, confidence, grouped):
    """Fit once; give the true sensitivity and specificity."""
    spread = np.hypot(1, noise)
    shift = np.full(features, SEPARATION * spread / np.sqrt(features))
    labels = (np.arange(round(n_positives / PREVALENCE)) < n_positives).astype(int)
    X, y, groups = draw(rng, labels, rows_each, noise, shift)
    model = SensitivityThresholdClassifier(
        LogisticRegression(), confidence=confidence, random_state=rng.integers(2**31)
    ).fit(X, y, groups=groups if grouped else None)
    coef, intercept = model.estimator_.coef_[0], model.estimator_.intercept_[0]
    cut, spread = logit(model.threshold_) - intercept, spread * np.linalg.norm(coef)
    return ndtr((coef @ shift - cut) / spread), ndtr(cut / spread)


def memory_study(rng, estimator, features, grouped):
    """Fit on 350 patients, half of them positive; test on 6,000 new ones."""
    shift = np.where(np.arange(features) < 3, 0.87, 0)
    X, y, groups = draw(rng, np.arange(350) % 2, 4, 0.3, shift)
    model = SensitivityThresholdClassifier(estimator, random_state=rng.integers(2**31))
    model.fit(X, y, groups=groups if grouped else None)
    X, y, _ = draw(rng, np.arange(6000) % 2, 1, 0.3, shift)
    right = model.predict(X) == y
    return right[y == 1].mean(), right[y == 0].mean()


def summarise(study, setting, n_studies):
    rng = np.random.default_rng(0)
    found, cleared = np.transpose([study(rng, *setting) for _ in range(n_studies)])
    rates = 100 * np.mean([found >= 0.95, found, cleared], axis=1)
    return dict(zip(["promise kept", "sensitivity", "specificity"], rates, strict=True))


def exact(n_studies=600):
    rows = {str(row): summarise(exact_study, row, n_studies) for row in EXACT}
    title = "Positives, rows each, features, noise, confidence, groups"
    show(title, pd.DataFrame(rows).T, 1)
    best = ndtr(SEPARATION + ndtri(0.05))
    print(f"Best possible specificity at 95% sensitivity: {100 * best:.1f}")


def memory(n_studies=60):
    models = {
        "network": ScratchNetClassifier(random_state=0),
        "neighbours": KNeighborsClassifier(50, weights="distance"),
    }
    rows = {
        (name, *setting): summarise(memory_study, (model, *setting), n_studies)
        for name, model in models.items()
        for setting in [(20, True), (20, False), (10, False), (6, False), (5, False)]
    }
    show("Model, features, groups", pd.DataFrame(rows).T, 1)


def tables():
    folder, rows = Path(os.environ["SKBCNET_TEST_DATA"]), {}
    for path in sorted([*folder.glob("clinical/*.csv"), *folder.glob("tabular/*.csv")]):
        table = pd.read_csv(path).drop(columns="patient", errors="ignore")
        target = table.pop("target")
        Z, positive = as_numbers(table), (target != target.mode()[0]).to_numpy()
        rows[path.stem] = {
            "rows": len(table),
            "distinct rows": len(table.drop_duplicates()),
            "patients": look_alike_groups(Z).max() + 1,
            "positive rows": positive.sum(),
            "positive patients": len(set(labelled_look_alikes(Z, positive)[positive])),
        }
    show("Ordinary tables", pd.DataFrame(rows).T)


if __name__ == "__main__":
    job = {"exact": exact, "memory": memory, "tables": tables}[sys.argv[1]]
    job(*map(int, sys.argv[2:]))
