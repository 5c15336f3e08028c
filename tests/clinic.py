import numpy as np
import pandas as pd
from scipy.special import expit


def clinic(n, seed=0):
    """A made-up table with text and gaps, its labels, and their true risks."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(30, 90, n),
            "size": rng.lognormal(3, 0.5, n).round(1),
            "grade": rng.choice(["I", "II", "III"], n, p=[0.3, 0.5, 0.2]),
            "smoker": rng.random(n) < 0.3,
            "site": rng.choice(["north", "south", "east"], n, p=[0.5, 0.3, 0.2]),
        }
    )
    X["size"] = X["size"].mask(rng.random(n) < 0.1)
    X["grade"] = X.grade.mask(rng.random(n) < 0.1)
    risks = expit(
        (X.age - 60) / 25 + 2 * (X["size"] > 25) + 1.5 * X.grade.isin(["III"]) - 1.2
    ).to_numpy()
    return X, (rng.random(n) < risks).astype(int), risks
