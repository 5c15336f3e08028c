"""Memory, growth with the rows, unusual shapes and parallel searches.

Name the parts to run: memory, mixed_memory, shapes, wide, sweep, parallel, many_fits,
pixels, pixel_agreement. sweep needs catboost, and the last two need SKBCNET_MIAS to
name mini-MIAS.
"""

import os
import sys
import warnings
from functools import partial
from threading import Event, Thread
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from common import rested, seconds, side_by_side
from keras_peers import keras_model
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

import skbcnet
from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets, recipes

NETWORKS = (ScratchNetClassifier, BreastCancerMLP)


def resident():
    return psutil.Process().memory_info().rss


def time_and_added_memory(work):
    before, seen, done = resident(), [], Event()

    def watch():
        while not done.wait(0.01):
            seen.append(resident())

    Thread(target=watch).start()
    time = seconds(work)
    done.set()
    return time, max(seen) - before


def memory():
    X, y = make_classification(1_000_000, 30, n_informative=15, random_state=0)
    for network in NETWORKS:
        net = network(random_state=0).fit(X[:50_000], y[:50_000])
        tenth = seconds(partial(net.fit, X[:100_000], y[:100_000]))
        for table in (X, X.astype(np.float32)):
            time, added = time_and_added_memory(partial(net.fit, table, y))
            print(
                f"{network.__name__}, defaults, {table.dtype}: a million rows take "
                f"{time:.1f} s ({time / tenth:.1f}x a tenth of them) and add "
                f"{added / table.nbytes:.2f}x their size"
            )


def mixed_table(rows):
    """Twelve columns of numbers with gaps, and eight of text."""
    rng = np.random.default_rng(0)
    X, y = make_classification(rows, 20, n_informative=10, random_state=0)
    X[:, :12][rng.random((rows, 12)) < 0.05] = np.nan
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[12:]:
        frame[name] = pd.qcut(frame[name], 4, ["none", "mild", "moderate", "severe"])
    return frame.astype(dict.fromkeys(frame.columns[12:], str)), y


def mixed_memory():
    X, y = mixed_table(1_000_000)
    net = ScratchNetClassifier(random_state=0).fit(X[:1000], y[:1000])
    time, added = time_and_added_memory(partial(net.fit, X, y))
    size = X.memory_usage(deep=True).sum()
    print(f"A million mixed rows: {time:.0f} s, adding {added / size:.2f}x the frame")


def sweep():
    """Each method on a frame with text, at three sizes; first call, then warm."""
    from catboost import CatBoostClassifier, Pool

    X, y = mixed_table(100_000)
    text = list(X.columns[12:])
    peer = CatBoostClassifier(cat_features=text, verbose=0, allow_writing_files=False)
    net = ScratchNetClassifier(random_state=0)

    def shap_values(rows):
        return peer.get_feature_importance(Pool(rows, cat_features=text), "ShapValues")

    def row(name, size, theirs, ours, repeats):
        first = rested(ours)
        timer = rested if first > 0.003 else seconds
        other, warm = side_by_side(theirs, ours, repeats, timer)
        times = f"first {first * 1e3:.1f} ms, warm {warm * 1e3:.2f} ms"
        print(f"{name}, {size} rows: {times}, {other / warm:.1f}x CatBoost", flush=True)

    for n in (200, 20_000, 2000):  # the last are the models that predict
        row("fit", n, *(partial(m.fit, X[:n], y[:n]) for m in (peer, net)), 1)
    for n in (1, 100, 10_000, 100_000):
        jobs = (partial(model.predict_proba, X[:n]) for model in (peer, net))
        row("predict_proba", n, *jobs, 100 if n <= 100 else 7)
    for n in (1, 300, 3000):
        row("explain", n, *(partial(f, X[:n]) for f in (shap_values, net.explain)), 3)


def wide():
    for rows, columns in [(200, 2000), (250, 8000), (300, 20_000)]:
        # As in gene expression: a few causes, each of which shows in many columns.
        X, y = make_classification(
            2 * rows,
            columns,
            n_informative=8,
            n_redundant=columns // 50,
            random_state=4,
        )
        X = scale(X) + np.random.default_rng(0).normal(0, 2, X.shape)
        X, X_test, y, y_test = train_test_split(
            scale(X), y, test_size=0.5, random_state=0
        )
        models = MLPClassifier(random_state=0), ScratchNetClassifier(random_state=0)
        theirs, ours = side_by_side(*(partial(m.fit, X, y) for m in models), 7)
        logistic = LogisticRegressionCV(scoring="neg_log_loss").fit(X, y)
        losses = [
            log_loss(y_test, m.predict_proba(X_test)) for m in (*models, logistic)
        ]
        print(
            f"{rows} x {columns}: {ours:.2f} s, {theirs / ours:.1f}x MLPClassifier; "
            f"log loss of MLP, ours, logistic: {np.round(losses, 3)}"
        )


def shapes():
    for rows, columns, classes in [
        (2000, 200, 2),
        (10_000, 10, 2),
        (20_000, 16, 26),
    ]:
        X, y = make_classification(
            2 * rows, columns, n_informative=8, n_classes=classes, random_state=3
        )
        X, cells = scale(X), []
        for model in (MLPClassifier, *NETWORKS):
            fit = partial(model(random_state=0).fit, X[:rows], y[:rows])
            loss = log_loss(y[rows:], fit().predict_proba(X[rows:]))
            cells.append(f"{model.__name__} {seconds(fit):.2f} s, log loss {loss:.3f}")
        print(f"{rows} x {columns}, {classes} classes: {'; '.join(cells)}")


def parallel():
    X, y = make_classification(5000, 30, n_informative=15, random_state=0)
    for network in NETWORKS:
        times = []
        for n_jobs in (1, 2):
            grid = {"dropout": [0.0, 0.1, 0.2, 0.3]}
            search = GridSearchCV(network(random_state=0), grid, n_jobs=n_jobs)
            times.append([seconds(partial(search.fit, X, y)) for _ in range(2)])
        first, later = np.divide(*times)
        print(f"{network.__name__}, n_jobs=2: {first:.2f}x at first, then {later:.2f}x")


def many_fits():
    X, y = datasets.load_wdbc(return_X_y=True)

    def own_model(hidden):
        return skbcnet.SciKerasClassifier(keras_model, model__hidden=hidden, epochs=1)

    for name, fits, make in [
        (
            "ScratchNetClassifier",
            300,
            partial(ScratchNetClassifier, alpha=1.0, epochs=1),
        ),
        ("BreastCancerMLP", 300, partial(BreastCancerMLP, alpha=1.0, epochs=1)),
        ("SciKerasClassifier", 100, own_model),
    ]:
        sizes = []
        for fit in range(fits):
            make((4 + fit % 50, 4 + fit // 50)[: 1 + (fit >= 50)]).fit(scale(X), y)
            sizes.append(resident() >> 20)
        print(f"{name}, MB after each 50 architectures: {sizes[49::50]}")


def step_by_step(net, X, y):
    with patch("skbcnet._networks.training.fit.RowSpace.suiting", return_value=None):
        return ScratchNetClassifier(**net.get_params()).fit(X, y)


def pixel_problem():
    mias = datasets.load_mias(os.environ["SKBCNET_MIAS"])
    recipe = recipes.pixel_softmax(random_state=0)
    X = recipe[0].fit_transform(mias.paths[:272])
    return recipe["net"], X, mias.frame.abnormality[:272]


def pixels():
    net, X, y = pixel_problem()
    clone(net).fit(X[:9, :9], y[:9])  # TensorFlow's own time and memory
    time, added = time_and_added_memory(partial(net.fit, X, y))
    slow = seconds(partial(step_by_step, net, X, y))
    print(
        f"pixel_softmax: {time:.1f} s, step by step {slow:.0f} s ({slow / time:.0f}x); "
        f"{1 + added / X.nbytes:.2f}x the matrix"
    )


def pixel_agreement():
    net, X, y = pixel_problem()
    # At the recipe's rate descent is chaotic: any change in rounding soon takes over.
    for rate, epochs in [(0.5, 1), (5e-6, 33)]:
        net.set_params(learning_rate=rate, epochs=epochs).fit(X, y)
        gap = np.abs(net.predict_proba(X) - step_by_step(net, X, y).predict_proba(X))
        print(f"Rate {rate}, {epochs} epochs: probabilities within {gap.max():.1g}")


PARTS = [memory, mixed_memory, shapes, wide, sweep, parallel, many_fits]
PARTS += [pixels, pixel_agreement]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in PARTS:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
