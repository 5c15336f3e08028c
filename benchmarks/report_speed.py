"""Time the report against a bootstrap loop over scikit-learn's metrics.

Usage: python benchmarks/report_speed.py [LOOP_RESAMPLES]

The report always takes 2,000 resamples. A shorter loop's time is scaled up to that.
"""

import sys

import numpy as np
import pandas as pd
from common import seconds, show
from scipy.special import softmax
from sklearn import metrics

from skbcnet.evaluation import comparison_report, diagnostic_report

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


def many_classes(n_rows=20_000, n_classes=26):
    """Time one model's report, and a comparison of two."""
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_rows)
    signal = 3 * np.eye(n_classes)[y]
    scores = {k: softmax(signal + rng.normal(size=signal.shape), axis=1) for k in "ab"}
    return {
        "report": seconds(diagnostic_report, y, scores["a"]),
        "comparison": seconds(comparison_report, y, scores),
    }


if __name__ == "__main__":
    loop_resamples = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    table = {n: compare_reports(n, loop_resamples) for n in (200, 10_000, 100_000)}
    show("Two classes (s), by rows", pd.DataFrame(table).T)
    show("26 classes, 20,000 rows (s)", [many_classes()])
