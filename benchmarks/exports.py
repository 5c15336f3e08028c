"""Each way to hand a model on, at the usual size and at ten times that.

Needs the onnx extra, the playwright package, and Chromium on PATH. Arguments name the
tables to run; by default all. The tables are made up.
"""

import sys
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import seconds, show

from skbcnet import ScratchNetClassifier, to_html, to_onnx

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
    }


def onnx_figures(net, X):
    from onnxruntime import InferenceSession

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


if __name__ == "__main__":
    with chromium() as browser, TemporaryDirectory() as folder:
        visit, path = Visit(browser), Path(folder, "risk.html")
        names = sys.argv[1:] or TABLES
        results = {name: measure(visit, path, **TABLES[name]) for name in names}
    show("Only the first table's first calls include the imports", results, 2)
