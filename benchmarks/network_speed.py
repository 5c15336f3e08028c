"""Fitting and prediction beside MLPClassifier, Keras's `fit` and SciKeras.

Each pair has the same layers, batch size, steps, optimiser and threads, and its
held-out accuracy is shown. Name the parts to run: numpy, predict, keras, first, search.
"""

import subprocess
import sys
import warnings
from functools import cache, partial
from statistics import median

import numpy as np
from common import seconds, side_by_side
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets

# Rows (None is Wisconsin's 398), hidden layers, batch size, epochs.
SMALL = [(None, (20,), 32, 50), (None, (16, 16), 100, 150), (None, (16, 8, 8), 1, 10)]
LARGE = [(100_000, (64, 64), 200, 5), (100_000, (256, 256), 200, 5)]


@cache
def split(rows):
    if rows is None:
        X, y = datasets.load_wdbc(return_X_y=True)
        return train_test_split(scale(X), y.to_numpy(), test_size=0.3, random_state=0)
    X, y = make_classification(rows + 10_000, 30, n_informative=15, random_state=0)
    return train_test_split(scale(X), y, train_size=rows, random_state=0)


def ours(network, hidden, batch_size, epochs):
    return network(
        hidden,
        batch_size=batch_size,
        epochs=epochs,
        alpha=1e-4,
        learning_rate=0.001,
        learning_rate_schedule="constant",
        n_estimators=1,
        standardize=False,
        random_state=0,
    )


def mlp(hidden, batch_size, epochs):
    return MLPClassifier(
        hidden,
        batch_size=batch_size,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=0,
    )


def keras_model(hidden, dropout=0.0, learning_rate=0.001):
    import keras

    model = keras.Sequential([keras.Input((30,))])
    for units in hidden:
        model.add(keras.layers.Dense(units, "relu"))
        if dropout:
            model.add(keras.layers.Dropout(dropout))
    model.add(keras.layers.Dense(1, "sigmoid"))
    model.compile(keras.optimizers.Adam(learning_rate), "binary_crossentropy")
    return model


class KerasFit(ClassifierMixin, BaseEstimator):
    def __init__(self, hidden, batch_size, epochs):
        self.hidden, self.batch_size, self.epochs = hidden, batch_size, epochs

    def fit(self, X, y):
        self.model_ = keras_model(self.hidden)
        self.model_.fit(X, y, self.batch_size, self.epochs, verbose=0)
        return self

    def predict(self, X):
        return (self.model_(X).numpy()[:, 0] > 0.5).astype(int)


def report(work, peer, own, note=""):
    times = f"{peer * 1e3:10.2f} ms {own * 1e3:9.3f} ms {peer / own:7.1f}x"
    print(f"{work:58}{times}  {note}", flush=True)


def compare_fits(label, peer, own, rows, repeats, dtype=np.float64):
    X, X_test, y, y_test = split(rows)
    X = X.astype(dtype)
    own.fit(X, y)
    times = side_by_side(partial(peer.fit, X, y), partial(own.fit, X, y), repeats)
    accuracies = " ".join(f"{m.score(X_test, y_test):.3f}" for m in (peer, own))
    report(label, *times, f"accuracy {accuracies}")
    return times[0]


def numpy_fits():
    for rows, *shape in SMALL + LARGE:
        for dtype in ["float64", "float32"] if rows else ["float64"]:
            label = f"NumPy, {rows or 398} rows, {shape}, {dtype}"
            own = ours(ScratchNetClassifier, *shape)
            compare_fits(label, mlp(*shape), own, rows, 3 if rows else 9, dtype)


def predictions():
    X, _, y, _ = split(None)
    many = np.random.default_rng(0).normal(size=(1_000_000, 30))
    for hidden in [(20,), (100,), (64, 64)]:
        peer = mlp(hidden, 32, 5).fit(X, y)
        own = ours(ScratchNetClassifier, hidden, 32, 5).fit(X, y)
        for rows, repeats in [(X[:1], 500), (many, 3)]:
            jobs = (partial(model.predict_proba, rows) for model in (peer, own))
            label = f"predict_proba, {len(rows)} rows, {hidden}"
            report(label, *side_by_side(*jobs, repeats))


def keras_fits():
    for rows, *shape in SMALL + LARGE:
        peer, own = KerasFit(*shape), ours(BreastCancerMLP, *shape)
        label = f"Keras, compiled, {rows or 398} rows, {shape}"
        peer_time = compare_fits(label, peer, own, rows, 3 if rows else 1)
        if rows is None:
            X, _, y, _ = split(None)
            own.set_params(learning_rate=0.003, alpha=0.1, dropout=0.2)
            own_time = seconds(partial(own.fit, X[:390], y[:390]))
            report(
                "  another row count, rate, penalty and dropout", peer_time, own_time
            )
    peer, own = KerasFit(*SMALL[0][1:]).fit(X, y), ours(BreastCancerMLP, *SMALL[0][1:])
    own.fit(X, y)
    jobs = (
        partial(peer.model_.predict, X[:1], verbose=0),
        partial(own.predict_proba, X[:1]),
    )
    times = (median(seconds(job) for _ in range(30)) for job in jobs)
    report("predict_proba, 1 row, beside Keras predict", *times)


def one_first_fit(who, case):
    import keras  # noqa: F401  # neither side is charged for the import

    X, _, y, _ = split(None)
    shape = SMALL[int(case)][1:]
    model = KerasFit(*shape) if who == "peer" else ours(BreastCancerMLP, *shape)
    print(seconds(partial(model.fit, X, y)))


def first_fits():
    for case, (_, *shape) in enumerate(SMALL):
        commands = [[sys.executable, __file__, w, str(case)] for w in ("peer", "ours")]
        times = [
            [
                float(subprocess.check_output(c, stderr=subprocess.DEVNULL))
                for c in commands
            ]
            for _ in range(3)
        ]
        report(f"Keras, first in the process, {shape}", *np.median(times, axis=0))


def searches():
    from scikeras.wrappers import KerasClassifier

    class Patched(KerasClassifier):
        """SciKeras 0.13 does not run on current scikit-learn without this."""

        def __sklearn_tags__(self):
            return KerasFit((), 1, 1).__sklearn_tags__()

    X, X_test, y, y_test = split(None)
    layers, dropouts, rates = [(20,), (16, 16)], [0.0, 0.2], [0.001, 0.003, 0.01]
    peer = GridSearchCV(
        Patched(keras_model, batch_size=32, epochs=50, verbose=0),
        {
            "model__hidden": layers,
            "model__dropout": dropouts,
            "model__learning_rate": rates,
        },
    )
    own = GridSearchCV(
        ours(BreastCancerMLP, (), 32, 50),
        {"hidden_layer_sizes": layers, "dropout": dropouts, "learning_rate": rates},
    )
    own_time, peer_time = (seconds(partial(s.fit, X, y)) for s in (own, peer))
    accuracies = " ".join(f"{s.score(X_test, y_test):.3f}" for s in (peer, own))
    report(
        "GridSearchCV, 12 x 5, compiling", peer_time, own_time, f"accuracy {accuracies}"
    )


PARTS = {
    "numpy": numpy_fits,
    "predict": predictions,
    "search": searches,  # before any other part has compiled its loops
    "keras": keras_fits,
    "first": first_fits,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    if sys.argv[1:2] in (["peer"], ["ours"]):
        one_first_fit(*sys.argv[1:])
    else:
        print(f"{'':58}{'peer':>13}{'skbcnet':>13}")
        for name, part in PARTS.items():
            if name in sys.argv or len(sys.argv) == 1:
                part()
