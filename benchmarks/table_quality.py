"""Default networks beside other default models on ten medical tables.

Needs SKBCNET_TEST_DATA. RealMLP takes part where pytabkit is installed.
"""

import os
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from common import seconds, show
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets

SEED = 2027


def tables():
    X, y = datasets.load_wdbc(return_X_y=True)
    yield "wisconsin", X.to_numpy(), y.to_numpy()
    for path in sorted(Path(os.environ["SKBCNET_TEST_DATA"], "tabular").glob("*.csv")):
        if path.stem != "letter":  # not medical
            frame = pd.read_csv(path).groupby("target").filter(lambda c: len(c) >= 10)
            y = pd.factorize(frame.pop("target"), sort=True)[0]
            yield path.stem, frame.to_numpy(float), y


def models():
    def scaled(model):
        return make_pipeline(StandardScaler(), model)

    found = {
        "Scratch": ScratchNetClassifier(random_state=0),
        "Keras": BreastCancerMLP(random_state=0),
        "MLP": scaled(MLPClassifier(random_state=0)),
        "Logistic": scaled(LogisticRegression(max_iter=1000)),
        "SVM": scaled(CalibratedClassifierCV(SVC(), ensemble=False)),
        "Boosting": HistGradientBoostingClassifier(random_state=0),
        "Majority": DummyClassifier(),
    }
    if find_spec("pytabkit"):
        from pytabkit import RealMLP_TD_Classifier

        found["RealMLP"] = RealMLP_TD_Classifier(
            random_state=0, val_metric_name="cross_entropy", use_ls=False, verbosity=0
        )
    return found


def score(model, X, y, train, test):
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    X_train, X_test = imputer.fit_transform(X[train]), imputer.transform(X[test])
    fit_time = seconds(lambda: model.fit(X_train, y[train]))
    p = model.predict_proba(X_test).astype(float)
    p /= p.sum(axis=1, keepdims=True)
    ranked = p[:, 1] if p.shape[1] == 2 else p
    return {
        "log loss": log_loss(y[test], p),
        "accuracy": np.mean(p.argmax(axis=1) == y[test]),
        "AUC": roc_auc_score(y[test], ranked, multi_class="ovr"),
        "fit seconds": fit_time,
    }


def cross_validate(name, X, y, folds, repeats, candidates):
    cv = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=SEED)
    return pd.DataFrame(
        {"table": name, "model": label, **score(clone(model), X, y, *split)}
        for split in cv.split(X, y)
        for label, model in candidates.items()
    )


def by_table(results, measure, how):
    return results.pivot_table(measure, "table", "model", aggfunc=how, sort=False)


def summary(results):
    loss = by_table(results, "log loss", "mean").drop(columns="Majority")
    times = by_table(results, "fit seconds", "median").drop(columns="Majority")
    loss_ratio, time_ratio = (t.div(t["MLP"], axis=0) for t in (loss, times))
    # Each of our networks is ranked among the others, without its twin.
    ranks = loss.drop(columns="Keras").rank(axis=1).mean()
    ranks["Keras"] = loss.drop(columns="Scratch").rank(axis=1).mean()["Keras"]
    return {
        "log loss / MLP": np.exp(np.log(loss_ratio).mean()),
        "worst table": loss_ratio.max(),
        "mean rank": ranks,
        "time / MLP": np.exp(np.log(time_ratio).mean()),
        "slowest table": time_ratio.max(),
    }


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    candidates = models()
    results = pd.concat(cross_validate(*t, 5, 2, candidates) for t in tables())
    for measure in ("log loss", "accuracy", "AUC"):
        show(f"Mean {measure}, 5 folds x 2", by_table(results, measure, "mean"))
    show("Deviation of log loss between folds", by_table(results, "log loss", "std"))
    show("Median fit seconds", by_table(results, "fit seconds", "median"))
    show("Summary (ratios are geometric means)", summary(results))

    candidates.pop("RealMLP", None)
    wisconsin = cross_validate(*next(tables()), 10, 3, candidates)
    scores = wisconsin.groupby("model", sort=False)[["log loss", "accuracy", "AUC"]]
    show("Wisconsin, 10 folds x 3", scores.agg(["mean", "std"]), digits=4)


if __name__ == "__main__":
    main()
