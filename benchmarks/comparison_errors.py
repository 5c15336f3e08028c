"""How often a comparison tells two models apart, at the 5% level, in simulation.

Usage: python benchmarks/comparison_errors.py [PART OF A SETTING'S NAME]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from common import show
from scipy.special import expit, logit, ndtr, ndtri
from simulated import QuickLogistic, features, noise, patients
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from tqdm import trange

from skbcnet import SensitivityThresholdClassifier
from skbcnet.evaluation import comparison_report, cross_val_comparison

METRICS = [
    *("roc_auc", "average_precision", "sensitivity", "specificity", "accuracy"),
    *("brier_score", "log_loss", "calibration_slope", "net_benefit_at_0.2"),
]
OPTIONS = {"net_benefit_at": 0.2, "n_resamples": 100}
DISTANCE = 1.2  # An AUC of 0.80.


def fixed(rng, *population):
    """Two equally good, calibrated scores that share half of their noise."""
    y, groups = patients(rng, *population)
    shared = noise(rng, groups)
    scores = {}
    for name in "ab":
        marker = (shared + noise(rng, groups)) / np.sqrt(2) + DISTANCE * (y - 0.5)
        scores[name] = expit(logit(population[2]) + DISTANCE * marker)
    return comparison_report(y, scores, groups=groups, **OPTIONS)


def trained(rng, on_columns, *population, gain=0.0, same_marker=False, n_refits=None):
    """One procedure on two sets of five features, of which one tells the classes."""
    y, groups = patients(rng, *population)
    better = better_distance(gain)
    X = np.hstack([features(rng, y, groups, d, 5) for d in (DISTANCE, better)])
    if same_marker:
        X[:, 5] = X[:, 0]
    models = {"a": on_columns(slice(5)), "b": on_columns(slice(5, 10))}
    return cross_val_comparison(
        models, X, y, groups=groups, n_refits=n_refits, verbose=False, **OPTIONS
    )


def added_marker(rng, on_columns, *population):
    """The same features with and without one more marker, worth 0.05 in AUC."""
    y, groups = patients(rng, *population)
    extra = np.sqrt(better_distance(0.05) ** 2 - DISTANCE**2)
    X = np.hstack(
        [features(rng, y, groups, *pair) for pair in ((DISTANCE, 5), (extra, 1))]
    )
    models = {"a": on_columns(slice(5)), "b": on_columns(slice(6))}
    return cross_val_comparison(models, X, y, groups=groups, verbose=False, **OPTIONS)


def better_distance(gain):
    return np.sqrt(2) * ndtri(ndtr(DISTANCE / np.sqrt(2)) + gain)


def quick(columns):
    return QuickLogistic(columns=columns)


def threshold(columns):
    return SensitivityThresholdClassifier(quick(columns), random_state=columns.stop)


def logistic(columns):
    chosen = FunctionTransformer(lambda X: X[:, columns])
    return make_pipeline(chosen, LogisticRegression())


twins, unequal = partial(trained, same_marker=True), partial(trained, gain=0.05)

# Studies, kind, then its arguments: patients, most rows per patient, prevalence.
SETTINGS = {
    "fixed, 100": (2000, fixed, 100, 1, 0.37),
    "fixed, 500": (2000, fixed, 500, 1, 0.37),
    "fixed, 600 rare": (2000, fixed, 600, 1, 0.08),
    "fixed, 60 grouped": (2000, fixed, 60, 5, 0.37),
    "fixed, 200 grouped": (2000, fixed, 200, 5, 0.37),
    "quick, 400": (300, trained, quick, 400, 1, 0.37),
    "quick, 150 grouped": (300, trained, quick, 150, 5, 0.37),
    "quick, 400, same marker": (100, twins, quick, 400, 1, 0.37),
    "threshold, 569": (100, trained, threshold, 569, 2, 0.37),
    "gain, quick, 1000": (200, unequal, quick, 1000, 1, 0.37),
    "gain, quick, 1000, no refits": (
        200,
        partial(unequal, n_refits=0),
        quick,
        1000,
        1,
        0.37,
    ),
    "gain, LogisticRegression, 1000": (50, unequal, logistic, 1000, 1, 0.37),
    "added marker, quick, 1000": (50, added_marker, quick, 1000, 1, 0.37),
    "added marker, LogisticRegression, 1000": (
        50,
        added_marker,
        logistic,
        1000,
        1,
        0.37,
    ),
}


def one_study(name, seed):
    _, kind, *arguments = SETTINGS[name]
    return kind(np.random.default_rng(seed), *arguments).p_value["b"][METRICS]


def summary(p_values):
    shares = 100 * (pd.DataFrame(p_values) < 0.05).mean()
    error = np.sqrt(shares["roc_auc"] * (100 - shares["roc_auc"]) / len(p_values))
    return {"studies": len(p_values), "error of roc_auc": error, **shares}


if __name__ == "__main__":
    table = {
        name: summary([one_study(name, seed) for seed in trange(count, desc=name)])
        for name, (count, *_) in SETTINGS.items()
        if "".join(sys.argv[1:2]) in name
    }
    show("Told apart (%)", pd.DataFrame.from_dict(table, orient="index"), digits=1)
