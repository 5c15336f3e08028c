"""Time the report and the threshold against their scikit-learn counterparts.

Usage: python benchmarks/report_speed.py [LOOP_RESAMPLES]

The report always takes 2,000 resamples. A shorter loop's time is scaled up to that.
"""

import sys

import numpy as np
import pandas as pd
from common import seconds
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV

from skbcnet import SensitivityThresholdClassifier
from skbcnet.evaluation import diagnostic_report

N_RESAMPLES = 2000


def loop(y, p, n_resamples):
    """Bootstrap as people do by hand, sparing it the two calibration fits."""
    rng = np.random.default_rng(0)
    values = []
    for _ in range(n_resamples):
        rows = rng.integers(len(y), size=len(y))
        truth, scores = y[rows], p[rows]
        values.append(
            [
                *metrics.confusion_matrix(truth, scores >= 0.5).ravel(),
                metrics.roc_auc_score(truth, scores),
                metrics.average_precision_score(truth, scores),
                metrics.brier_score_loss(truth, scores),
                metrics.log_loss(truth, scores),
            ]
        )
    return np.percentile(values, [2.5, 97.5], axis=0)


def compare_reports(n_rows, loop_resamples):
    rng = np.random.default_rng(0)
    p = rng.beta(0.5, 0.8, n_rows)
    y = (rng.random(n_rows) < p).astype(int)
    first, warm = (
        seconds(diagnostic_report, y, p, n_resamples=N_RESAMPLES) for _ in range(2)
    )
    peer = seconds(loop, y, p, loop_resamples) * N_RESAMPLES / loop_resamples
    return {"first call": first, "warm": warm, "loop": peer, "ratio": peer / warm}


def compare_thresholds(n_rows):
    """Give the peer the same single split, which is its fastest setting."""
    X, y = make_classification(n_rows, 30, random_state=0)
    ours = SensitivityThresholdClassifier(LogisticRegression(), cv=1 / 3)
    theirs = TunedThresholdClassifierCV(LogisticRegression(), cv=1 / 3, refit=False)
    first, warm = (seconds(ours.fit, X, y) for _ in range(2))
    peer = min(seconds(theirs.fit, X, y) for _ in range(2))
    return {"first call": first, "warm": warm, "peer": peer, "ratio": peer / warm}


if __name__ == "__main__":
    loop_resamples = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    tables = {
        "report": {
            n: compare_reports(n, loop_resamples) for n in (200, 10_000, 100_000)
        },
        "threshold": {n: compare_thresholds(n) for n in (500, 100_000)},
    }
    for name, table in tables.items():
        print(pd.DataFrame(table).T.rename_axis(f"{name}, rows").round(3).to_string())
