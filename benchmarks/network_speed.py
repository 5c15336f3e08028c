"""Training beside MLPClassifier, a loop written in JAX, and Keras tuned for speed.

Each pair has the same layers, batch size, steps and optimiser, and its held-out
accuracy is shown. Name the parts to run: numpy, predict, small, large. The last two
need `pip install jax`.
"""

import sys
import warnings
from functools import cache, partial

import numpy as np
from common import rested, side_by_side
from keras_peers import ALPHA, RATE, JaxLoop, TunedKeras
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets

# Rows (None is Wisconsin's 398), hidden layers, batch size, epochs.
SMALL = [
    (None, (20,), 32, 50),
    (None, (256, 256), 32, 20),
    (10_000, (32, 32), 128, 20),
]
LARGE = [(100_000, (64, 64), 200, 5), (100_000, (256, 256), 200, 5)]
UNEVEN = [(40_000, (72, 56), 200, 5), (20_000, (240, 272), 200, 4)]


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
        alpha=ALPHA,
        learning_rate=RATE,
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


def report(work, peer, own, note=""):
    times = f"{peer * 1e3:10.2f} ms {own * 1e3:9.3f} ms {peer / own:7.2f}x"
    print(f"{work:58}{times}  {note}", flush=True)


def numpy_fits():
    for rows, *shape in SMALL[:1] + UNEVEN:
        X, X_test, y, y_test = split(rows)
        for dtype in ["float64", "float32"] if rows else ["float64"]:
            models = mlp(*shape), ours(ScratchNetClassifier, *shape)
            jobs = (partial(model.fit, X.astype(dtype), y) for model in models)
            times = side_by_side(*jobs, 9, rested)
            scores = " ".join(f"{model.score(X_test, y_test):.3f}" for model in models)
            report(f"NumPy, {len(X)} rows, {shape}, {dtype}", *times, scores)


def predictions():
    X, _, y, _ = split(None)
    many = np.random.default_rng(0).normal(size=(1_000_000, 30))
    for hidden in [(20,), (100,), (64, 64)]:
        peer = mlp(hidden, 32, 5).fit(X, y)
        own = ours(ScratchNetClassifier, hidden, 32, 5).fit(X, y)
        for rows, repeats in [(X[:1], 500), (many[:10_000], 30), (many, 3)]:
            jobs = (partial(model.predict_proba, rows) for model in (peer, own))
            label = f"predict_proba, {len(rows)} rows, {hidden}"
            report(label, *side_by_side(*jobs, repeats))


def keras_fits(cases):
    """Cold is the first fit of a shape, which compiles; warm is any later one."""
    kinds = {
        "ours": partial(ours, BreastCancerMLP),
        "JAX": JaxLoop,
        "Keras": TunedKeras,
    }
    for make in kinds.values():  # nobody is charged for imports or starting a backend
        make((2,), 4, 1).fit(np.eye(4), np.arange(4) % 2)
    for rows, *shape in cases:
        X, X_test, y, y_test = split(rows)
        models = {name: make(*shape) for name, make in kinds.items()}
        times = {name: [] for name in kinds}
        for turn in range(6 if len(X) > 10_000 else 12):
            for name, model in models.items():
                if name != "Keras" or turn < 6:  # which takes a second on any table
                    times[name].append(rested(model.fit, X, y))
        cold, *warm = times["ours"]
        for name in ("JAX", "Keras"):
            label = f"{name}, {len(X)} rows, {shape}"
            scores = [f"{models[k].score(X_test, y_test):.3f}" for k in (name, "ours")]
            report(f"{label}, cold", times[name][0], cold, " ".join(scores))
            report(f"{label}, warm", np.median(times[name][1:]), np.median(warm))


PARTS = {
    "numpy": numpy_fits,
    "predict": predictions,
    "small": partial(keras_fits, SMALL),
    "large": partial(keras_fits, LARGE),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"{'':58}{'peer':>13}{'skbcnet':>13}")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
