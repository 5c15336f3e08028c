"""The default network on raw clinical tables, beside other default models.

Needs SKBCNET_TEST_DATA and catboost. Name the parts to run: scores, times, shapes.
The peers' scores take a quarter of an hour, so they are kept in the temporary folder.
"""

import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from common import seconds, show
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from skbcnet import ScratchNetClassifier, datasets
from skbcnet.evaluation import diagnostic_report

SEEDS = (2027, 2028)  # of the folds; the defaults were tuned on others
UNTUNED = ["cbis_mass", "gbsg2", "hepatitis", "horse_colic", "mammographic_masses"]
UNTUNED += ["seer", "support2"]
OUTSIDE_THE_MEANS = ["arrhythmia", "kidney"]
PEERS = ["CatBoost", "Logistic", "Boosting", "MLP", "Majority"]
remembered = joblib.Memory(
    Path(tempfile.gettempdir(), "skbcnet-peers"), verbose=0
).cache


def tables():
    X, y = datasets.load_wdbc(return_X_y=True)
    yield "wisconsin", X, y.to_numpy(), None
    folder = Path(os.environ["SKBCNET_TEST_DATA"])
    for path in sorted([*folder.glob("clinical/*.csv"), *folder.glob("tabular/*.csv")]):
        if path.stem != "letter":  # not medical
            X = pd.read_csv(path).groupby("target").filter(lambda c: len(c) >= 10)
            y = pd.factorize(X.pop("target"), sort=True)[0]
            patients = X.pop("patient").to_numpy() if "patient" in X else None
            yield path.stem, X, y, patients


def folds(X, y, patients, seed):
    splitter = StratifiedKFold if patients is None else StratifiedGroupKFold
    return list(splitter(5, shuffle=True, random_state=seed).split(X, y, patients))


def tidied(X):
    """What a peer's user would do first: mend the numbers, and name the gaps."""
    X = X.copy()
    for name in X.select_dtypes(exclude="number"):
        text = X[name].astype("string").str.strip().replace("?", pd.NA)
        numbers = pd.to_numeric(text, errors="coerce")
        is_numbers = numbers.count() == text.count()
        X[name] = numbers.astype(float) if is_numbers else text.fillna("missing")
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))


def peer(name, X):
    text = list(X.select_dtypes("category"))
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True), StandardScaler()
    )
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    glue = make_column_transformer((one_hot, text), remainder=numbers)
    logistic = LogisticRegressionCV(scoring="neg_log_loss", max_iter=300)
    return {
        "CatBoost": CatBoostClassifier(
            cat_features=text, verbose=0, allow_writing_files=False
        ),
        "Logistic": make_pipeline(glue, logistic),
        "Boosting": HistGradientBoostingClassifier(random_state=0),
        "MLP": make_pipeline(glue, MLPClassifier(random_state=0)),
        "Majority": DummyClassifier(),
    }[name]


@remembered
def peer_risks(name, X, y, train, test):
    return peer(name, X).fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])


def own_fit(X, y, patients, train):
    groups = None if patients is None else patients[train]
    net = ScratchNetClassifier(random_state=0)
    return net.fit(X.iloc[train], y[train], groups=groups)


def measure(y, risks):
    ranked = risks[:, 1] if risks.shape[1] == 2 else risks
    return {
        "log loss": log_loss(y, risks),
        "accuracy": np.mean(risks.argmax(axis=1) == y),
        "AUC": roc_auc_score(y, ranked, multi_class="ovr"),
    }


def cross_validate(table, X, y, patients):
    """Each fold's scores, and the network's calibration slope for each repeat."""
    rows, slopes, tidy = [], [], tidied(X)
    for seed in SEEDS[:1] if table in OUTSIDE_THE_MEANS else SEEDS:
        pooled = np.empty((len(y), y.max() + 1))
        for train, test in folds(X, y, patients, seed):
            pooled[test] = own_fit(X, y, patients, train).predict_proba(X.iloc[test])
            risks = {name: peer_risks(name, tidy, y, train, test) for name in PEERS}
            for name, p in {"Network": pooled[test], **risks}.items():
                rows.append({"table": table, "model": name, **measure(y[test], p)})
        report = diagnostic_report(y, pooled, n_resamples=100).estimate
        slopes.append(report.filter(like="calibration_slope").mean())
    return rows, np.mean(slopes)


def summary(loss):
    ratios = loss.rdiv(loss.Network, axis=0)[PEERS]
    mean = np.exp(np.log(ratios).mean())
    return {
        "geometric mean": mean,
        "standard error": mean * np.log(ratios).sem(),
        "worst": ratios.max(),
        "won": (ratios < 1).sum(),
    }


def scores():
    rows, slopes = [], {}
    for table, X, y, patients in tables():
        found, slope = cross_validate(table, X, y, patients)
        rows += found
        slopes |= {table: slope} if len(y) > 900 else {}
    by_table = partial(pd.DataFrame(rows).pivot_table, index="table", columns="model")
    for name in ("log loss", "accuracy", "AUC"):
        show(f"Mean {name}, 5 folds x 2", by_table(name))
    show("Deviation of log loss between folds", by_table("log loss", aggfunc="std"))
    show("Calibration slope", {"Network": slopes})
    loss = by_table("log loss").drop(OUTSIDE_THE_MEANS)
    for title, part in [
        ("Untuned tables", loss.loc[UNTUNED]),
        ("Tuning tables", loss.drop(UNTUNED)),
        ("All 18", loss),
    ]:
        show(f"{title}: the network's log loss over each peer's", summary(part))


def times():
    found = {}
    for table, X, y, patients in tables():
        if table not in OUTSIDE_THE_MEANS:
            (train, _), *_ = folds(X, y, patients, SEEDS[0])
            tidy = tidied(X).iloc[train]
            found[table] = {
                "Network": seconds(own_fit, X, y, patients, train),
                "CatBoost": seconds(peer("CatBoost", tidy).fit, tidy, y[train]),
            }
    found = pd.DataFrame(found).T.eval("ratio = Network / CatBoost")
    show("Seconds to fit one fold", found)
    print(f"Geometric mean of the ratios: {np.exp(np.log(found.ratio).mean()):.3f}")


def spiral(rng, n):
    y, turn = np.arange(n) % 2, rng.uniform(0, 6 * np.pi, n)
    arms = turn * np.array([np.cos(turn + np.pi * y), np.sin(turn + np.pi * y)])
    return arms.T + rng.normal(0, 0.4, (n, 2)), y


def checkerboard(rng, n):
    X = rng.uniform(0, 6, (n, 2))
    return X, X.astype(int).sum(axis=1) % 2


def shapes():
    def auc(make, n, seed):
        rng = np.random.default_rng(seed)
        net = ScratchNetClassifier(random_state=seed).fit(*make(rng, n))
        X, y = make(rng, 2000)
        return roc_auc_score(y, net.predict_proba(X)[:, 1])

    found = {
        make.__name__: [auc(make, n, seed) for seed in range(100, 110)]
        for make, n in [(spiral, 900), (checkerboard, 3000)]
    }
    show("AUC on new points, ten seeds", pd.DataFrame(found).agg(["mean", "min"]))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers', about convergence and their defaults
    for part in (scores, times, shapes):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
