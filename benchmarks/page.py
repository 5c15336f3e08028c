"""The browser page of a default network on each table: size, agreement and speed.

Needs SKBCNET_TEST_DATA, the playwright package, and Chromium on PATH. Arguments name
the tables to run; by default all.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import seconds, show
from sklearn.model_selection import train_test_split

from skbcnet import ScratchNetClassifier, datasets, to_html

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import Visit, chromium

ROWS = 10_000


def tables():
    yield "wisconsin", *datasets.load_wdbc(return_X_y=True)
    data = Path(os.environ["SKBCNET_TEST_DATA"])
    for path in sorted([*data.glob("clinical/*.csv"), *data.glob("tabular/*.csv")]):
        frame = pd.read_csv(path)
        y = frame.pop("target")
        yield path.stem, frame.drop(columns="patient", errors="ignore"), y


def measure(visit, X, y, path):
    train, test, y_train, _ = train_test_split(X, y, test_size=0.2, random_state=0)
    net = ScratchNetClassifier(random_state=0).fit(train, y_train)
    to_html(net, path, pos_label=net.classes_[1])
    visit.open(path).enter(test.iloc[0])
    shares = net.explain(test[:1], pos_label=net.classes_[1]).iloc[0]
    scored = visit.score(test)
    found, wanted = scored.filter(like="probability of"), net.predict_proba(test)
    many = test.sample(ROWS, replace=True, random_state=0).to_csv(index=False)
    return {
        "columns": X.shape[1],
        "weights": sum(W.size for W in net.coefs_),
        "kB": path.stat().st_size / 1e3,
        "probability error, 1e-6": 1e6
        * np.abs(found.to_numpy() - wanted[:, -found.shape[1] :]).max(),
        "share error, 1e-6": 1e6 * (visit.contributions() - shares).abs().max(),
        "% implausible": 100 * scored.notes.fillna("").str.contains("Implaus").mean(),
        f"s for {ROWS:,} rows": seconds(visit.open(path).upload, many),
    }


if __name__ == "__main__":
    with chromium() as browser, TemporaryDirectory() as folder:
        visit = Visit(browser)
        results = {
            name: measure(visit, X, y, Path(folder, f"{name}.html"))
            for name, X, y in tables()
            if name in sys.argv or not sys.argv[1:]
        }
    show("On the fifth of each table that was held out", pd.DataFrame(results).T, 2)
