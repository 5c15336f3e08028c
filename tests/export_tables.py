"""A small clinical table, and the ways that people prepare one."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn import preprocessing as pre
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union

from skbcnet import ScratchNetClassifier

NUMBERS, TEXTS = ["age", "size (mm)", "nodes"], ["type", "ER/PR"]
QUICK = {"alpha": 1e-3, "epochs": 15, "n_bins": 4, "random_state": 0}


def patients(n=300, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.normal(60, 11, n).round(1),
            "size (mm)": rng.lognormal(3, 0.5, n).round(2),
            "nodes": rng.poisson(2, n),
            "type": rng.choice(
                ["Ductal NST", "Lobular", "Médullaire", "a.b (c)"],
                n,
                p=[0.5, 0.3, 0.15, 0.05],
            ),
            "ER/PR": rng.choice(["+/+", "+/-", "-/-"], n),
            "grade": rng.choice([1.0, 2.0, 3.0], n),
            "treated": rng.random(n) < 0.4,
        }
    ).astype(dict.fromkeys(TEXTS, object))
    risk = 2.0 * (X["size (mm)"] > 22) + (X.type == "Lobular") + X.age / 20 + X.grade
    risk += rng.normal(0, 0.7, n) - (X["ER/PR"] == "+/+")
    for column in ("size (mm)", "type", "grade"):
        X[column] = X[column].mask(rng.random(n) < 0.1)
    names = ["benign", "malignant", "uncertain"][:classes]
    return X, np.asarray(pd.qcut(risk, classes, labels=names), object)


def ticked_patients():
    """A model of columns that were ticked or left blank, and rows that also say no."""
    X, y = patients()
    ticks = pd.DataFrame({"age": X.age, "brca": "yes", "smoker": 1.0, "type": X.type})
    ticks.loc[X.age < 65, "brca"] = ticks.loc[X.grade < 3, "smoker"] = np.nan
    new = ticks[:4].assign(
        brca=["no", "yes", np.nan, "no"],
        smoker=[0, 1, np.nan, 1],
        type=["none", "None", "NA", "Lobular"],
    )
    return ScratchNetClassifier(**QUICK).fit(ticks, y), new


def new_patients():
    """With unseen categories, other spellings, and gaps where training had none."""
    X, _ = patients(40, seed=1)
    X.loc[:5, "type"] = [
        "Tubular",
        " ductal  nst",
        "MÉDULLAIRE",
        "axb c",
        "Lob",
        np.nan,
    ]
    X.loc[14, "type"] = "me\N{COMBINING ACUTE ACCENT}dullaire"
    X.loc[6:7, "ER/PR"] = [np.nan, "-/+"]
    X.loc[8, "age"], X.loc[9, "grade"], X.loc[10, "size (mm)"] = np.nan, 4, 400
    return X


def _by_kind(numbers, texts, **options):
    return make_column_transformer((numbers, NUMBERS), (texts, TEXTS), **options)


def _one_hot(**options):
    return pre.OneHotEncoder(**{"handle_unknown": "ignore"} | options)


PREPARATIONS = {
    "none": lambda: [],
    "usual": lambda: [
        make_column_transformer(
            (
                make_pipeline(SimpleImputer(add_indicator=True), pre.StandardScaler()),
                make_column_selector(dtype_include="number"),
            ),
            (make_pipeline(SimpleImputer(strategy="most_frequent"), _one_hot()), TEXTS),
            remainder="passthrough",
        )
    ],
    "rare": lambda: [
        make_column_transformer(
            (pre.MinMaxScaler(clip=True), slice("age", "nodes")),
            (
                _one_hot(handle_unknown="infrequent_if_exist", max_categories=3),
                [3, 4, 5, 6],
            ),
            sparse_threshold=0,
        )
    ],
    "ordinal": lambda: [
        _by_kind(
            make_union(pre.RobustScaler(), SimpleImputer(strategy="constant")),
            pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        ),
        SimpleImputer(strategy="median", add_indicator=True),
        pre.MaxAbsScaler(),
        SelectKBest(k=7),
    ],
    "powers": lambda: [
        make_column_transformer(
            (make_pipeline(pre.StandardScaler(), pre.PowerTransformer()), NUMBERS),
            (pre.PowerTransformer("box-cox", standardize=False), ["size (mm)"]),
            (pre.FunctionTransformer(np.log1p), ["nodes"]),
            (make_pipeline(pre.FunctionTransformer(np.log10), SimpleImputer()), [5]),
            (make_pipeline(_one_hot(sparse_output=False), pre.PowerTransformer()), [4]),
        )
    ],
    "target": lambda: [_by_kind("passthrough", pre.TargetEncoder())],
    "text kept": lambda: [
        _by_kind(
            pre.StandardScaler(with_mean=False),
            SimpleImputer(strategy="constant", fill_value="not known"),
        ).set_output(transform="pandas")
    ],
}


@cache
def fitted(preparation="none", classes=2):
    steps = PREPARATIONS[preparation]()
    net = ScratchNetClassifier(
        categorical_features=None if steps else ["grade"], **QUICK
    )
    return (make_pipeline(*steps, net) if steps else net).fit(*patients(300, classes))
