"""Store a small model of each estimator in the current format, beside its output.

Run it once for each new format version, with the oldest dependencies. Never rewrite
the files of a released format.
"""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import skbcnet
from skbcnet._shared.storage import FORMAT_VERSION


def build():
    import keras

    return keras.Sequential([keras.layers.Dense(1, "sigmoid")])


def store(model, method, data):
    stored = model, method, np.array(data), getattr(model, method)(data)
    joblib.dump(stored, folder / f"{type(model).__name__}.joblib", compress=3)


rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(120, 3)), columns=["a", "b", "c"])
y = np.where(X.a + X.b * X.c > 0, "M", "B")
images = rng.integers(256, size=(2, 8, 8), dtype=np.uint8)
table = X.assign(c=X.c.mask(X.a > 1), d=np.resize(["low", "high", None], 120))
films = skbcnet.datasets.make_mammograms(5, size=64, random_state=0)
small = {"hidden_layer_sizes": (3,), "n_estimators": 2, "random_state": 0}

folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
folder.mkdir()
for model, data, method in [
    (skbcnet.ScratchNetClassifier(**small), table, "predict_proba"),
    (skbcnet.BreastCancerMLP(**small), X, "predict_proba"),
    (skbcnet.SciKerasClassifier(build, epochs=1, random_state=0), X, "predict_proba"),
    (skbcnet.PGMImageVectorizer(size=(4, 4)), images, "transform"),
    (
        skbcnet.SensitivityThresholdClassifier(
            skbcnet.ScratchNetClassifier(**small), 0.8, 0.8, random_state=0
        ),
        X,
        "predict",
    ),
]:
    model.fit(data, y[: len(data)])
    store(model, method, data[:20])

net = skbcnet.ScratchNetClassifier(**small, alpha=1.0)
detector = skbcnet.LesionDetector(net, cv=2, random_state=0)
detector.fit(films.images, films.regions, groups=films.patients)
store(detector, "predict_proba", films.images[:2])
