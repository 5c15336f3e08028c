"""Time the reports, figures and threshold beside what one would write without them.

Usage: python benchmarks/report_speed.py [PART OF A JOB'S NAME]

Each side of a job runs in a fresh process: once for its first call and peak memory,
then warm. The peers' bootstraps stop after 20 resamples, and are scaled up to 2,000.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from io import BytesIO
from multiprocessing import get_context

import numpy as np
import pandas as pd
from common import seconds, show
from scipy.special import softmax
from sklearn import metrics, model_selection
from sklearn.calibration import CalibrationDisplay
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from skbcnet import SensitivityThresholdClassifier, evaluation, plotting
from skbcnet._shared.labelled_look_alikes import labelled_look_alikes

RESAMPLES, PEER_RESAMPLES = 2000, 20
MODEL = LogisticRegression()


def predictions(rows, classes=2, models=1, subgroups=0):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    signal = 1.5 * np.eye(classes)[y]
    scores = [softmax(rng.normal(signal), axis=1) for _ in range(models)]
    by = rng.integers(subgroups, size=rows) if subgroups else None
    return y, {f"model {k}": own for k, own in enumerate(scores)}, by


def table(rows, columns=30, rows_each=1):
    rng = np.random.default_rng(0)
    patients = np.arange(rows) // rows_each
    X = rng.normal(size=(rows, columns))[patients]
    y = (X[:, :3].sum(axis=1) > rng.logistic(size=rows)[patients]).astype(int)
    return X + 0.1 * rng.normal(size=X.shape), y, patients if rows_each > 1 else None


def measure(y, risks):
    """Score by hand, sparing the calibration fits that a report makes."""
    metrics.confusion_matrix(y, risks >= 0.5)
    metrics.roc_auc_score(y, risks)
    metrics.average_precision_score(y, risks)
    metrics.brier_score_loss(y, risks)
    metrics.log_loss(y, risks)


def bootstrap(y, scores, by):
    """Give the seconds that the resamples which were left out would take."""
    rng = np.random.default_rng(0)
    parts = [np.arange(len(y))]
    parts += [] if by is None else [np.flatnonzero(by == k) for k in np.unique(by)]
    # Models and classes take equally long, so one stands for all.
    first = next(iter(scores.values()))
    turns = len(scores) * (first.shape[1] if first.shape[1] > 2 else 1)

    def resample():
        for rows in parts:
            drawn = rng.choice(rows, len(rows))
            measure(y[drawn] == 1, first[drawn, 1])

    count = max(PEER_RESAMPLES // len(parts), 1)
    spent = sum(seconds(resample) for _ in range(count))
    return spent * (RESAMPLES * turns / count - 1)


def report(y, scores, by):
    if len(scores) > 1:
        return evaluation.comparison_report(y, scores, by=by)
    return evaluation.diagnostic_report(y, *scores.values(), by=by)


def reports(**size):
    data = predictions(**size)
    return partial(report, *data), partial(bootstrap, *data)


def cross_validation(models=1, **size):
    """The peer makes the same 50 fits of each model, and no report."""
    X, y, groups = table(**size)
    cv = model_selection.RepeatedStratifiedKFold(n_repeats=10, random_state=0)
    scoring = ["roc_auc", "average_precision", "accuracy", "neg_log_loss"]

    def ours():
        if models == 1:
            return evaluation.cross_val_report(
                MODEL, X, y, groups=groups, verbose=False
            )
        named = dict.fromkeys(range(models), MODEL)
        return evaluation.cross_val_comparison(named, X, y, verbose=False)

    def peer():
        for _ in range(models):
            model_selection.cross_validate(MODEL, X, y, cv=cv, scoring=scoring)

    return ours, peer


def threshold(**size):
    """The peer also fits once, on one split, but promises nothing."""
    X, y, groups = table(**size)
    ours = SensitivityThresholdClassifier(MODEL, random_state=0)

    def peer():
        kind = "StratifiedShuffleSplit" if groups is None else "GroupShuffleSplit"
        splitter = getattr(model_selection, kind)(1, test_size=1 / 3, random_state=0)
        cv = model_selection.check_cv(splitter.split(X, y, groups))
        model_selection.TunedThresholdClassifierCV(MODEL, cv=cv, refit=False).fit(X, y)

    return partial(ours.fit, X, y, groups=groups), peer


def look_alikes(**size):
    X, y, _ = table(**size)
    search = NearestNeighbors(n_neighbors=20)
    return partial(labelled_look_alikes, X, y), lambda: search.fit(X).kneighbors()


def tables(**size):
    made = report(*predictions(**size))
    return lambda: evaluation.format_report(made).to_latex(escape=True), made.to_latex


def saved(draw):
    def work():
        import matplotlib.pyplot as plt

        draw()
        plt.gcf().savefig(BytesIO(), format="png")
        plt.close()

    return work


def diagnostic_figure(**size):
    """The peer has no band around its calibration, and no decision curve."""
    y, scores, _ = predictions(**size)

    def peer():
        import matplotlib.pyplot as plt

        axes = plt.subplots(2, 2, figsize=(7.6, 7.7), layout="constrained")[1].ravel()
        for risks in (own[:, 1] for own in scores.values()):
            counts = metrics.ConfusionMatrixDisplay
            counts.from_predictions(y, risks > 0.5, ax=axes[0], colorbar=False)
            metrics.RocCurveDisplay.from_predictions(y, risks, ax=axes[1])
            CalibrationDisplay.from_predictions(y, risks, ax=axes[2])

    ours = partial(plotting.DiagnosticDisplay.from_predictions, y, scores)
    return saved(ours), saved(peer)


def forest(**size):
    made = report(*predictions(**size))
    return saved(partial(plotting.ForestDisplay.from_report, made)), None


def explanation(columns):
    shares = pd.Series(np.random.default_rng(0).normal(size=columns))
    return saved(plotting.ExplanationDisplay(shares).plot), None


def training_curves(epochs):
    history = dict.fromkeys(["loss", "accuracy"], 1 / np.arange(1, epochs + 1))
    return saved(plotting.TrainingCurveDisplay(history).plot), None


JOBS = [
    (reports, {"rows": 200}),
    (reports, {"rows": 10_000}),
    (reports, {"rows": 100_000}),
    (reports, {"rows": 10_000, "classes": 30}),
    (reports, {"rows": 10_000, "models": 20}),
    (reports, {"rows": 10_000, "subgroups": 100}),
    (cross_validation, {"rows": 500}),
    (cross_validation, {"rows": 50_000}),
    (cross_validation, {"rows": 50_000, "rows_each": 4}),
    (cross_validation, {"rows": 500, "models": 10}),
    (threshold, {"rows": 500}),
    (threshold, {"rows": 100_000}),
    (threshold, {"rows": 2000, "rows_each": 4}),
    (threshold, {"rows": 100_000, "rows_each": 4}),
    (look_alikes, {"rows": 2000}),
    (look_alikes, {"rows": 20_000, "rows_each": 4}),
    (look_alikes, {"rows": 2000, "columns": 3000}),
    (tables, {"rows": 2000, "subgroups": 100}),
    (diagnostic_figure, {"rows": 500}),
    (diagnostic_figure, {"rows": 1_000_000}),
    (diagnostic_figure, {"rows": 10_000, "models": 10}),
    (forest, {"rows": 2000, "subgroups": 10}),
    (forest, {"rows": 2000, "subgroups": 100}),
    (explanation, {"columns": 3000}),
    (training_curves, {"epochs": 2000}),
]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def timed(work):
    left_out = []
    spent = seconds(lambda: left_out.append(work()))
    return spent + (left_out[0] if isinstance(left_out[0], float) else 0)


def run(job, size, side):
    if (work := job(**size)[side]) is None:
        return np.nan, np.nan, np.nan
    before, first = peak_megabytes(), timed(work)
    added = peak_megabytes() - before
    return (
        first,
        np.median([timed(work) for _ in range(5 if first < 0.2 else 1)]),
        added,
    )


def in_fresh_process(*arguments):
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(run, *arguments).result()


if __name__ == "__main__":
    rows = {}
    for job, size in JOBS:
        if "".join(sys.argv[1:2]) in (name := f"{job.__name__} {size}"):
            ours, peer = (in_fresh_process(job, size, side) for side in (0, 1))
            rows[name] = [*ours, *peer, *np.divide(peer[:2], ours[:2])]
    columns = ["first", "warm", "MB", "peer first", "peer warm", "peer MB"]
    columns += ["ratio first", "ratio warm"]
    show("Seconds", pd.DataFrame.from_dict(rows, orient="index", columns=columns))
