"""The default network beside tuned logistic regression, on awkward tables."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import show
from scipy.special import expit
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import ScratchNetClassifier

SEEDS = range(200, 230)  # the defaults were tuned on others
TEST_ROWS = 2000


def shifted(rng, n, columns=20, useful=3, shift=0.87, prevalence=0.5):
    """Normal columns, of which the first few are higher in the positives."""
    y = rng.permutation(n) < round(prevalence * n)
    X = rng.normal(size=(n, columns))
    X[:, :useful] += shift * y[:, None]
    return X, y


def linear_in(draw, slope, useful):
    """The log-odds are exactly linear in the columns, as the peer assumes."""

    def make(rng, n):
        X = draw(rng, (n, 20))
        signs = np.resize([1, -1], useful)
        return X, rng.random(n) < expit(slope * X[:, :useful] @ signs)

    return make


def mostly_zeros(rng, shape):
    return (rng.random(shape) < 0.05) * rng.lognormal(0, 0.5, shape)


# The maker, the patients, and the copies of each with their noise.
TABLES = {
    "2% positives": (partial(shifted, prevalence=0.02), 1000),
    "5% positives of 200": (partial(shifted, prevalence=0.05), 200),
    "10 rows": (partial(shifted, columns=10, shift=1.2), 10),
    "20 rows": (partial(shifted, columns=10), 20),
    "40 rows": (shifted, 40),
    "heavy tails": (linear_in(lambda rng, s: rng.standard_t(2, s), 0.5, 4), 300),
    "skewed": (linear_in(lambda rng, s: rng.lognormal(0, 1.2, s), 0.4, 4), 300),
    "mostly zeros": (linear_in(mostly_zeros, 1.5, 10), 400),
    "wide, few useful": (partial(shifted, columns=2000, useful=8, shift=0.9), 100),
    "wide, all useful": (partial(shifted, columns=2000, useful=2000, shift=0.08), 100),
    "300 columns": (partial(shifted, columns=300, useful=100, shift=0.2), 200),
    "six copies": (partial(shifted, shift=0.6), 200, 6, 0.0),
    "six near copies": (partial(shifted, shift=0.6), 200, 6, 0.1),
    "weak signal": (partial(shifted, shift=0.25), 500),
    "weak and spread": (partial(shifted, useful=20, shift=0.12), 500),
}


def study(seed, make, patients, copies=1, noise=0.0):
    rng = np.random.default_rng(seed)
    X, y = (part.repeat(copies, axis=0) for part in make(rng, patients))
    X += noise * rng.normal(size=X.shape)
    return X, y, np.arange(patients).repeat(copies), *make(rng, TEST_ROWS)


def logistic_auc(X, y, patients, X_test, y_test):
    """The peer is told the patients; the network is not."""
    folds = StratifiedGroupKFold(min(5, y.sum())).split(X, y, patients)
    peer = LogisticRegressionCV(cv=list(folds), scoring="neg_log_loss", max_iter=500)
    model = make_pipeline(StandardScaler(), peer).fit(X, y)
    return roc_auc_score(y_test, model.decision_function(X_test))


def compare(name, seed):
    X, y, _, X_test, y_test = data = study(seed, *TABLES[name])
    risks = (
        ScratchNetClassifier(random_state=seed).fit(X, y).predict_proba(X_test)[:, 1]
    )
    ours, peer = roc_auc_score(y_test, risks), logistic_auc(*data)
    return {
        "table": name,
        "network": ours,
        "logistic": peer,
        "difference": ours - peer,
        "constant": risks.std() < 1e-3 * risks.mean(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peer's, about convergence and its defaults
    runs = [compare(name, seed) for name in TABLES for seed in SEEDS]
    tables = pd.DataFrame(runs).groupby("table", sort=False)
    summary = tables[["network", "logistic", "difference"]].mean()
    summary["standard error"] = tables.difference.sem()
    show("Mean AUC", summary.assign(constant=tables.constant.sum()))
