"""
Recipe: deep_rmsprop, and corrupted records
===========================================

The tutorial trains 30-16-8-8-1 row by row, for up to 30 minutes in a browser, and
publishes no held-out score. It then saves and reloads the model, and predicts two real
and three corrupted records.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import datasets, recipes
from skbcnet.plotting import TrainingCurveDisplay

X, y = datasets.load_wdbc(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

start = time.perf_counter()
model = recipes.deep_rmsprop(random_state=0).fit(X_train, y_train)
print(f"Published: up to 30 minutes. Here: {time.perf_counter() - start:.1f} s")
right = [
    int(
        (
            recipes.deep_rmsprop(seed).fit(X_train, y_train).predict(X_test) == y_test
        ).sum()
    )
    for seed in range(10)
]
print(f"Right of 171, ten seeds: {sorted(right)}; always benign: {(y_test == 0).sum()}")
TrainingCurveDisplay.from_estimator(model)

with TemporaryDirectory() as folder:
    joblib.dump(model, Path(folder, "model.joblib"))
    model = joblib.load(Path(folder, "model.joblib"))

# %%
# Confident answers to nonsense
# -----------------------------
# The corrupted records below are made for this example. The network is as sure of them
# as of the real ones. An outlier detector, fitted on the same training rows, is not.

benign, malignant = (X_test[y_test == label].iloc[0] for label in (0, 1))
records = pd.DataFrame(
    {
        "real, benign": benign,
        "real, malignant": malignant,
        "decimal point lost": benign.mask(
            X.columns == "mean radius", lambda v: v * 100
        ),
        "columns reversed": pd.Series(benign.to_numpy()[::-1], X.columns),
        "all zeros": benign * 0,
    }
).T
detector = make_pipeline(StandardScaler(), LocalOutlierFactor(novelty=True)).fit(
    X_train
)
answers = {
    "P(malignant)": model.predict_proba(records)[:, 1].round(3),
    "outlier": detector.predict(records) == -1,
}
print(pd.DataFrame(answers, records.index))
print(f"Real test rows flagged as well: {(detector.predict(X_test) == -1).mean():.0%}")
