"""The 30 features, and the values that a cell nucleus can have."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer

# Each ceiling is well over twice the largest value in the published table.
CEILINGS = {
    "radius": 100,
    "texture": 128,
    "perimeter": 1000,
    "area": 40_000,
    "smoothness": 1,
    "compactness": 5,
    "concavity": 5,
    "concave points": 1,
    "symmetry": 2,
    "fractal dimension": 1,
}
FEATURES = [
    pattern.format(measure)
    for pattern in ("mean {}", "{} error", "worst {}")
    for measure in CEILINGS
]
_ROUNDING = 1.01


def faults(X: NDArray) -> Iterator[tuple[NDArray, tuple[int, ...], str]]:
    """Yield each rule's offending rows, its columns and its words. NaN breaks none."""
    for column, ceiling in enumerate(3 * list(CEILINGS.values())):
        outside = (X[:, column] < 0) | (X[:, column] > ceiling)
        yield outside, (column,), f"it must be from 0 to {ceiling}"
    X = X.clip(-1e9, 1e9)  # The products below must not overflow.
    for radius in 0, 20:
        for column, circle, words in (
            (radius + 2, 2 * np.pi * X[:, radius], "a perimeter is about 2 pi r"),
            (radius + 3, np.pi * X[:, radius] ** 2, "an area is about pi r squared"),
        ):
            unlike = (X[:, column] <= circle / 2) | (X[:, column] >= circle * 2)
            yield unlike, (column, radius), words
    for mean in range(10):
        error, worst = mean + 10, mean + 20
        below = X[:, worst] * _ROUNDING < X[:, mean]
        yield below, (worst, mean), "the worst value is at least the mean"
        above = X[:, error] > X[:, mean] * _ROUNDING
        yield above, (error, mean), "a standard error is at most the mean"


def bears_out_order(X: NDArray) -> bool:
    """Tell whether 30 columns look like the features in their standard order."""
    if np.isnan(X).all(axis=0).any():
        return False
    return all(rows.mean() <= 0.25 for rows, _, _ in faults(X)) and _are_typical(X)


def _are_typical(X: NDArray) -> bool:
    """Compare with the published table, as the rules tell few shape features apart."""
    published = load_breast_cancer().data
    medians = np.nanmedian(X, axis=0)
    return bool(np.all((published.min(0) <= medians) & (medians <= published.max(0))))
