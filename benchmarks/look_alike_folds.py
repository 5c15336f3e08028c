"""Whether a report without `groups` gives the honest AUC, on copied and sound tables.

Usage: python benchmarks/look_alike_folds.py [STUDIES]

The model is five nearest neighbours, which can learn a patient by heart.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import show
from sklearn.neighbors import KNeighborsClassifier

from skbcnet.evaluation import cross_val_report


def labelled(rng, X):
    signal = (X[:, 0] - X[:, 0].mean()) / X[:, 0].std()
    return X, rng.logistic(size=len(X)) < signal - 1, np.arange(len(X))


def visits(rng, columns, noise):
    X, y, patients = labelled(rng, rng.normal(size=(200, columns)))
    rows = patients.repeat(4)
    return rng.normal(X[rows], noise), y[rows], rows


def oversampled(rng):
    X, y, patients = labelled(rng, rng.normal(size=(400, 10)))
    rows = np.r_[patients[~y], rng.choice(patients[y], np.sum(~y))]
    return X[rows], y[rows], rows


def ages(rng):
    age = rng.integers(30, 90, 500)
    return labelled(rng, np.c_[age, age**2 / 100, age > 60])


def distant_class(rng):
    y = rng.random(600) < 0.05
    return rng.normal(size=(600, 10)) + 3 * y[:, None], y, np.arange(600)


TABLES = {
    "four copies, 10 columns": lambda rng: visits(rng, 10, 0),
    "four visits, 20 columns": lambda rng: visits(rng, 20, 0.3),
    "four visits, 8 columns": lambda rng: visits(rng, 8, 0.3),
    "four visits, 4 columns": lambda rng: visits(rng, 4, 0.3),
    "positives oversampled": oversampled,
    "10 continuous columns": lambda rng: labelled(rng, rng.normal(size=(500, 10))),
    "6 yes-or-no columns": lambda rng: labelled(rng, rng.integers(2, size=(500, 6))),
    "3 columns of 5 levels": lambda rng: labelled(rng, rng.integers(5, size=(500, 3))),
    "age, its square, its band": ages,
    "a rare, distant class": distant_class,
}


def one_study(make, seed):
    X, y, patients = make(np.random.default_rng(1000 + seed))
    options = {"n_refits": 0, "n_resamples": 100, "verbose": False}
    given = {"by row": np.arange(len(y)), "given": patients, "not given": None}
    reports = {
        name: cross_val_report(KNeighborsClassifier(), X, y, groups=groups, **options)
        for name, groups in given.items()
    }
    return {
        "patients": len(set(patients)),
        "found": reports["not given"].attrs["n_patients"],
        **{name: report.estimate["roc_auc"] for name, report in reports.items()},
    }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".* look like copies")
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
    rows = {
        name: pd.DataFrame([one_study(make, seed) for seed in seeds]).mean()
        for name, make in TABLES.items()
    }
    show("Mean AUC, by groups", pd.DataFrame(rows).T)
