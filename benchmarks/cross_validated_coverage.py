"""How often cross-validated 95% intervals hold the procedure's average result.

Usage: python benchmarks/cross_validated_coverage.py [PART OF A SETTING'S NAME]

The truth is the mean estimate over a setting's studies. A width is the intervals' mean
width, over the 3.92 standard deviations of the estimates that 95% would need.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from common import show
from simulated import QuickLogistic, QuickSearch, features, patients
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from tqdm import trange

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet.evaluation import cross_val_report

threshold = partial(SensitivityThresholdClassifier, random_state=0)
QUICK, LOGISTIC = QuickLogistic(), LogisticRegression()
NETWORK = ScratchNetClassifier(random_state=0)
SMALL = ScratchNetClassifier(
    hidden_layer_sizes=(16,), n_estimators=1, alpha=1.0, random_state=0
)
SEARCH = GridSearchCV(QUICK, {"alpha": [0.3, 30]}, cv=3, scoring="neg_log_loss")

# Patients, most rows per patient, prevalence, distance between the classes.
PLAIN, GROUPED = (500, 1, 0.37, 1.5), (150, 5, 0.37, 1.5)
RARE, RARE_GROUPED = (600, 1, 0.08, 1.5), (500, 3, 0.08, 1.5)
# The threshold needs 148 positive patients. EASY is like the Wisconsin table.
EASY, EASY_GROUPED = (569, 1, 0.37, 3.3), (569, 3, 0.37, 3.3)
LARGE_RARE, LARGE_RARE_GROUPED = (2400, 1, 0.08, 2.5), (2400, 2, 0.08, 2.5)

# Studies, model, population, options of the report.
SETTINGS = {
    "quick": (400, QUICK, PLAIN, {}),
    "quick, grouped": (400, QUICK, GROUPED, {}),
    "quick, rare": (400, QUICK, RARE, {}),
    "quick, rare, grouped": (400, QUICK, RARE_GROUPED, {}),
    "quick, easy": (400, QUICK, EASY, {}),
    "quick, weak": (400, QUICK, (500, 1, 0.37, 0.5), {}),
    "quick, shrunk": (400, QuickLogistic(300), PLAIN, {}),
    "quick, 3 repeats": (200, QUICK, PLAIN, {"n_repeats": 3}),
    "quick, hold-out": (200, QUICK, PLAIN, {"cv": 0.25}),
    "quick, centres": (200, QUICK, PLAIN, {"centres": 4}),
    "quick, 10 refits": (200, QUICK, PLAIN, {"n_refits": 10}),
    "quick, no refits": (400, QUICK, PLAIN, {"n_refits": 0}),
    "quick search": (200, QuickSearch(), PLAIN, {}),
    "quick search, rare, grouped": (100, QuickSearch(), RARE_GROUPED, {}),
    "threshold, quick": (200, threshold(QUICK), EASY, {}),
    "threshold, quick, grouped": (200, threshold(QUICK), EASY_GROUPED, {}),
    "threshold, quick, rare": (100, threshold(QUICK), LARGE_RARE, {}),
    "threshold, quick, rare, grouped": (200, threshold(QUICK), LARGE_RARE_GROUPED, {}),
    "threshold, quick, hold-out": (200, threshold(QUICK), EASY_GROUPED, {"cv": 0.2}),
    "threshold, quick, no refits": (200, threshold(QUICK), EASY, {"n_refits": 0}),
    "LogisticRegression": (100, LOGISTIC, PLAIN, {}),
    "GridSearchCV": (50, SEARCH, PLAIN, {}),
    "small network": (80, SMALL, PLAIN, {}),
    "small network, rare, grouped": (80, SMALL, RARE_GROUPED, {}),
    "default network": (40, NETWORK, (300, 1, 0.37, 1.5), {}),
    "threshold, default network": (60, threshold(NETWORK), EASY, {}),
}
FIRST_SEED = 10_000  # The method's constants were set on other studies.


def one_study(name, seed):
    _, model, (*population, distance), options = SETTINGS[name]
    rng = np.random.default_rng(FIRST_SEED + seed)
    y, groups = patients(rng, *population)
    X = features(rng, y, groups, distance)
    if "centres" in options:  # Each reads the marker a little high or low.
        centres = groups % options["centres"]
        X[:, 0] += 0.2 * centres
        options = options | {"centres": centres}
    return cross_val_report(
        model,
        X,
        y,
        groups=groups,
        net_benefit_at=0.2,
        n_resamples=500,
        verbose=False,
        random_state=seed,
        **options,
    )


def counts_as_shares(report):
    """Grouped studies differ in their number of rows, which a count takes as given."""
    return pd.concat([report[:4] / report.estimate[:4].sum(), report[4:]])


def summary(reports):
    """Give coverage in percent, of the studies that define a metric, and widths."""
    reports = [counts_as_shares(report) for report in reports]
    estimates, lower, upper = (
        pd.DataFrame([report[column] for report in reports]).reset_index(drop=True)
        for column in ("estimate", "lower", "upper")
    )
    truth = estimates.mean()
    coverage = 100 * (lower.le(truth) & upper.ge(truth)).sum() / estimates.count()
    # Baselines are no model's result; their intervals are those of a fixed model.
    coverage = coverage.drop(["majority_baseline", "refer_all_at_0.2"])
    widths = (upper - lower).mean() / (3.92 * estimates.std())
    return {
        "studies": len(reports),
        "error": 100 * np.sqrt(0.0475 / len(reports)),
        **coverage[["sensitivity", "specificity", "accuracy", "roc_auc"]],
        "lowest": coverage.min(),
        "lowest is": coverage.idxmin(),
        **widths[["specificity", "roc_auc"]].add_prefix("width of "),
    }


if __name__ == "__main__":
    table = {
        name: summary([one_study(name, seed) for seed in trange(count, desc=name)])
        for name, (count, *_) in SETTINGS.items()
        if "".join(sys.argv[1:2]) in name
    }
    show("Coverage", pd.DataFrame.from_dict(table, orient="index"), digits=2)
