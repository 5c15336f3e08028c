"""Look-alike rows, found with the help of their labels.

With few columns a patient's rows mingle with other patients', and distances alone
cannot tell. The labels can: a row then shares its label with its nearest neighbour far
more often than with the next few. They also show what is no patient: a small class
that lies apart from the rest, and equal rows whose outcomes differ.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from skbcnet._shared.chunks import evenly
from skbcnet._shared.look_alikes import distinct_rows, look_alike_groups
from skbcnet._shared.near_rows import components, describe
from skbcnet._shared.patients import count_patients
from skbcnet._shared.threads import CELLS_FOR_THREADS, one_thread

# With fewer continuous columns, a finely drawn border between classes looks the same.
_FEWEST_MEASURES = 5
# Below this range the labels prove nothing; above it the search is slow.
_FEWEST_ROWS, _MOST_ROWS = 100, 20_000
_PROBES = 1000
# The neighbours that are past a patient's own rows, but still close by.
_NEXT_FEW = slice(4, 12)
# Theirs must differ in label this many times as often as the nearest, and by this many
# standard errors. Real tables of single rows reach 1.9 times.
_HINT, _PROOF = (1.7, 3), (2.2, 7)
# Rows that are each among so many nearest of the other are joined as well.
_MUTUAL = 2
# Groups of this mean size show that the distances have told already.
_TOLD = 1.5
# A group with this share of a class, in so many different rows, is that class's clump.
_CLUMP_SHARE, _CLUMP_ROWS = 0.2, 6
# Copies differ in label less often than this, relative to any two rows.
_MOST_DISCORD = 0.25
# Look-alikes that cost no more than this share of the rows may be coincidence.
_COINCIDENCE = 0.1


def labelled_look_alikes(Z: NDArray, labels: NDArray) -> NDArray:
    """Do as `look_alike_groups`, given class numbers. Class 0 gets the least care."""
    with one_thread(Z.size < CELLS_FOR_THREADS):
        return _search(Z, labels.astype(int))


def _search(Z: NDArray, labels: NDArray) -> NDArray:
    groups = _plausible(look_alike_groups(Z), Z, labels)
    # Some stand out only within their class, as when it alone was oversampled.
    links = [np.empty((2, 0), int)]
    for label in range(1, labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        inner = look_alike_groups(Z[rows])
        links.append(np.stack([rows, rows[_first_rows(inner)]]))
    if len(Z) < _TOLD * (groups.max() + 1) and _FEWEST_ROWS <= len(Z) <= _MOST_ROWS:
        links.append(_links_by_label(Z, labels))
    groups = pd.factorize(components(groups[np.hstack(links)], len(Z))[groups])[0]
    return np.arange(len(Z)) if _are_equal_by_chance(groups, Z, labels) else groups


def are_many(look_alikes: NDArray) -> bool:
    """Tell whether more rows were joined than coincidence would join."""
    return count_patients(look_alikes) < (1 - _COINCIDENCE) * len(look_alikes)


def _first_rows(groups: NDArray) -> NDArray:
    """Give each row the first row of its group."""
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[inverse]


def _plausible(groups: NDArray, Z: NDArray, labels: NDArray) -> NDArray:
    """Part the different rows of each class that was taken for a few patients."""
    if np.bincount(groups).max() < _CLUMP_ROWS:
        return groups
    firsts, equal, _ = distinct_rows(Z)
    parted = _first_rows(groups)
    for label in np.unique(labels[firsts]):
        own = groups[firsts[labels[firsts] == label]]
        if np.bincount(own).max() >= max(_CLUMP_SHARE * len(own), _CLUMP_ROWS):
            parted = np.where(labels == label, len(Z) + equal, parted)
    return pd.factorize(parted)[0]


def _are_equal_by_chance(groups: NDArray, Z: NDArray, labels: NDArray) -> bool:
    """Tell whether the groups are only the cells of a table of few measurements."""
    others = np.bincount(groups)[groups] - 1
    if not others.any():
        return False
    cells = pd.factorize(groups * (labels.max() + 1) + labels)[0]
    agreeing = np.bincount(cells)[cells] - 1
    discord = 1 - np.mean(agreeing[others > 0] / others[others > 0])
    if discord <= _MOST_DISCORD * (1 - np.mean(np.bincount(labels)[labels]) / len(Z)):
        return False
    rows = distinct_rows(Z)[0]
    return groups.max() + 1 >= len(rows) and _measures(Z, rows) is None


def _measures(Z: NDArray, rows: NDArray) -> NDArray | None:
    """Give the continuous columns of distinct rows, if there are enough of them."""
    table = describe(Z, rows) if Z.shape[1] >= _FEWEST_MEASURES else None
    if table is None or table.measures.shape[1] < _FEWEST_MEASURES:
        return None
    return table.measures


def _links_by_label(Z: NDArray, labels: NDArray) -> NDArray:
    rows, none = distinct_rows(Z)[0], np.empty((2, 0), int)
    if len(rows) < _FEWEST_ROWS or (points := _measures(Z, rows)) is None:
        return none
    labels = labels[rows]
    search = NearestNeighbors(n_neighbors=_NEXT_FEW.stop + 1, algorithm="brute")
    search.fit(points)

    # A few rows give a hint quickly; only then are all asked.
    probes = evenly(np.arange(len(rows)), _PROBES)
    others = search.kneighbors(points[probes], return_distance=False)[:, 1:]
    if not _nearest_agree(labels[others] != labels[probes, None], *_HINT):
        return none
    others = search.kneighbors(return_distance=False)
    if not _nearest_agree(labels[others] != labels[:, None], *_PROOF):
        return none

    others = others[:, :_MUTUAL]
    own = np.arange(len(rows))[:, None]
    is_close = (others[others] == own[:, :, None]).any(axis=2)
    is_close[:, 0] = True
    first, place = np.nonzero(is_close & (labels[others] == labels[own]))
    return rows[np.stack([first, others[first, place]])]


def _nearest_agree(differs: NDArray, ratio: float, standard_errors: float) -> bool:
    """Tell whether nearest neighbours differ in label much less than the next few."""
    nearest, next_few = differs[:, 0], differs[:, _NEXT_FEW].mean(axis=1)
    # As if the nearest were one of the next few; twice, as most pairs are mutual.
    error = np.sqrt(2 * np.mean(next_few * (1 - next_few)) / len(differs))
    is_sure = np.mean(next_few - nearest) > standard_errors * error
    return bool(is_sure and next_few.mean() > ratio * nearest.mean())
