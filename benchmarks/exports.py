"""Each way to hand a model on, at the usual size and at ten times that.

Needs the onnx extra, the playwright package, and Chromium on PATH. Arguments name the
tables to run, or "peers"; by default all. The tables are made up.
"""

import sys
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import seconds, show, side_by_side
from onnxruntime import InferenceSession
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import SciKerasClassifier, ScratchNetClassifier, to_html, to_onnx

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import Visit, chromium

USUAL = {"columns": 30, "categories": 5, "classes": 2, "rows": 10_000}
TABLES = {
    "usual": {},
    "columns": {"columns": 300},
    "categories": {"categories": 200},
    "classes": {"classes": 20},
    "rows": {"rows": 100_000},
}


def table(columns, categories, classes, rows):
    """A third of the columns hold text."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(50, 10, (rows, columns)).round(2)).add_prefix("x")
    y = pd.qcut(X.x1 + X.x2 + rng.normal(0, 10, rows), classes, labels=False)
    names = np.array([f"Kind {k}" for k in range(categories)], object)
    return X.assign(**{name: rng.choice(names, rows) for name in X.columns[::3]}), y


def peak_megabytes(work, *args):
    tracemalloc.start()
    work(*args)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def page_figures(visit, net, X, path):
    figures = {
        "to_html, first s": seconds(to_html, net, path),
        "to_html, s": seconds(to_html, net, path),
        "to_html, MB": peak_megabytes(to_html, net),
        "page, kB": path.stat().st_size / 1e3,
        "page opens, s": seconds(visit.open, path),
    }
    visit.enter(X.iloc[0])
    return figures | {
        "keystroke, s": seconds(visit.enter, X.iloc[1]),
        "CSV file, s": seconds(visit.upload, X.to_csv(index=False)),
        "CSV file, MB": visit.page.evaluate("performance.memory.usedJSHeapSize") / 1e6,
    }


def onnx_figures(net, X):
    figures = {
        "to_onnx, first s": seconds(to_onnx, net),
        "to_onnx, s": seconds(to_onnx, net),
        "to_onnx, MB": peak_megabytes(to_onnx, net),
    }
    file = to_onnx(net).SerializeToString()
    feed = {name: X[[name]].to_numpy() for name in X.select_dtypes(exclude="number")}
    feed |= {name: np.float32(X[[name]]) for name in X.select_dtypes("number")}
    return figures | {
        "ONNX, kB": len(file) / 1e3,
        "ONNX opens, s": seconds(InferenceSession, file),
        "ONNX runs, s": seconds(InferenceSession(file).run, None, feed),
        "predict_proba, s": seconds(net.predict_proba, X),
    }


def keras_figures(net, X):
    return {
        "to_keras, first s": seconds(net.to_keras),
        "to_keras, s": seconds(net.to_keras),
        "Keras runs, s": seconds(net.to_keras(), dict(X)),
    }


def measure(visit, path, **sizes):
    X, y = table(**USUAL | sizes)
    net = ScratchNetClassifier(alpha=1e-3, epochs=5, random_state=0)
    net.fit(X[:2000], y[:2000])
    return (
        page_figures(visit, net, X, path) | onnx_figures(net, X) | keras_figures(net, X)
    )


def onnx_peers(X, y):
    """One network of 64 and 64 units behind a scaler, on either side."""
    import skl2onnx

    mlp = MLPClassifier((64, 64), tol=1e9, n_iter_no_change=1)  # stops at once
    mlp = make_pipeline(StandardScaler(), mlp).fit(X[:500], y[:500])
    net = ScratchNetClassifier((64, 64), alpha=1e-3, epochs=1, n_estimators=1, n_bins=0)
    exports = (
        partial(skl2onnx.to_onnx, mlp, X[:1], options={"zipmap": False}),
        partial(to_onnx, net.fit(X[:500], y[:500])),
    )
    sessions = [InferenceSession(export().SerializeToString()) for export in exports]
    yield "skl2onnx: export", side_by_side(*exports, 9)
    for rows in (1, len(X)):
        runs = (partial(own.run, None, {"X": X[:rows]}) for own in sessions)
        yield f"skl2onnx: run, {rows:,} rows", side_by_side(*runs, 21)


def dense():
    from keras import Input, Sequential, layers

    hidden = layers.Dense(32, "relu")
    return Sequential([Input((30,)), hidden, layers.Dense(1, "sigmoid")])


def keras_peers(X, y):
    from scikeras.wrappers import KerasClassifier

    options = {"loss": "binary_crossentropy", "optimizer": "adam", "verbose": 0}
    tuned = {"compile__steps_per_execution": 64, "predict__batch_size": 4096}
    SciKerasClassifier(dense, epochs=1).fit(X[:64], y[:64])  # starts Keras for both
    for rows, epochs in ((500, 20), (len(X), 3)):
        for name, extra in (("SciKeras", {}), ("SciKeras, tuned", tuned)):
            pair = (
                KerasClassifier(dense, epochs=epochs, **options, **extra),
                SciKerasClassifier(dense, epochs=epochs),
            )
            fits = (partial(own.fit, X[:rows], y[:rows]) for own in pair)
            yield f"{name}: fit, {rows:,} rows", side_by_side(*fits, 3)
            runs = (partial(own.predict_proba, X[:rows]) for own in pair)
            yield f"{name}: predict, {rows:,} rows", side_by_side(*runs, 3)


def peers():
    X = np.random.default_rng(0).normal(size=(20_000, 30)).astype(np.float32)
    y = (X[:, 0] > 0).astype(int)
    times = dict([*onnx_peers(X, y), *keras_peers(X, y)])
    times = 1000 * pd.DataFrame(times, ["peer, ms", "ours, ms"]).T
    return times.assign(ratio=times["peer, ms"] / times["ours, ms"])


if __name__ == "__main__":
    chosen = sys.argv[1:] or [*TABLES, "peers"]
    with chromium() as browser, TemporaryDirectory() as folder:
        path = Path(folder, "risk.html")
        results = {
            name: measure(Visit(browser), path, **sizes)
            for name, sizes in TABLES.items()
            if name in chosen
        }
    show("Only the first table's first calls include the imports", results)
    if "peers" in chosen:
        show("Beside the peers", peers())
