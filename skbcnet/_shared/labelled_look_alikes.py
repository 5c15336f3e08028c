"""Look-alike rows, found with the help of their labels.

With few columns a patient's rows mingle with other patients', and distances alone
cannot tell. The labels can: a row then shares its label with its nearest neighbour far
more often than with the next few.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from skbcnet._shared.chunks import evenly
from skbcnet._shared.look_alikes import distinct_rows, look_alike_groups
from skbcnet._shared.near_rows import components, describe

# With fewer continuous columns, a finely drawn border between classes looks the same.
_FEWEST_MEASURES = 5
# Below this range the labels prove nothing; above it the search is slow.
_FEWEST_ROWS, _MOST_ROWS = 100, 20_000
_PROBES = 1000
# The neighbours that are past a patient's own rows, but still close by.
_NEXT_FEW = slice(4, 12)
# Theirs must differ in label this many times as often as the nearest, and by this many
# standard errors. Real tables of single rows reach 1.9 times.
_RATIO, _STANDARD_ERRORS = 2.2, 7
# Rows that are each among so many nearest of the other are joined as well.
_MUTUAL = 2
# Groups of this mean size show that the distances have told already.
_TOLD = 1.5


def labelled_look_alikes(Z: NDArray, positive: NDArray) -> NDArray:
    """Do as `look_alike_groups`, taking most care over the `positive` rows."""
    groups = look_alike_groups(Z)
    # Some stand out only within their class, as when it alone was oversampled.
    rows = np.flatnonzero(positive)
    inner = look_alike_groups(Z[rows])
    links = [[rows, rows[np.unique(inner, return_index=True)[1][inner]]]]
    if len(Z) < _TOLD * (groups.max() + 1) and _FEWEST_ROWS <= len(Z) <= _MOST_ROWS:
        links += _links_by_label(Z, positive)
    return pd.factorize(components(groups[np.hstack(links)], len(Z))[groups])[0]


def _links_by_label(Z: NDArray, positive: NDArray) -> list[list[NDArray]]:
    if Z.shape[1] < _FEWEST_MEASURES:
        return []
    rows = distinct_rows(Z)[0]
    table = describe(Z, rows) if len(rows) >= _FEWEST_ROWS else None
    if table is None or table.measures.shape[1] < _FEWEST_MEASURES:
        return []
    points, labels = table.measures, positive[rows]
    search = NearestNeighbors(n_neighbors=_NEXT_FEW.stop + 1, algorithm="brute")
    search.fit(points)

    probes = evenly(np.arange(len(rows)), _PROBES)
    others = search.kneighbors(points[probes], return_distance=False)[:, 1:]
    differs = labels[others] != labels[probes, None]
    nearest, next_few = differs[:, 0], differs[:, _NEXT_FEW].mean(axis=1)
    # As if the nearest were one of the next few; twice, as most pairs are mutual.
    error = np.sqrt(2 * np.mean(next_few * (1 - next_few)) / len(probes))
    is_sure = np.mean(next_few - nearest) > _STANDARD_ERRORS * error
    if not (is_sure and next_few.mean() > _RATIO * nearest.mean()):
        return []

    others = search.kneighbors(n_neighbors=_MUTUAL, return_distance=False)
    own = np.arange(len(rows))[:, None]
    is_close = (others[others] == own[:, :, None]).any(axis=2)
    is_close[:, 0] = True
    first, place = np.nonzero(is_close & (labels[others] == labels[own]))
    return [[rows[first], rows[others[first, place]]]]
