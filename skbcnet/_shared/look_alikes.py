"""Rows that are too alike to be different patients.

Rows are joined if they are closer than chance explains, and chance is read from the
table itself. Equal rows and near rows need different evidence; near ones are found in
`near_rows`.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skbcnet._shared.chunks import chunks, evenly
from skbcnet._shared.near_rows import near_groups
from skbcnet._shared.row_keys import row_keys

# Fewer distinct rows than this do not show what chance looks like.
_FEWEST_ROWS = 12
# No patient owns more of a table than this; a split needs patients on both sides.
_LARGEST_SHARE = 0.1
# The rows and columns on which to test whether a table is crowded.
_PROBES, _SAMPLED = 48, 256


def look_alike_groups(Z: NDArray) -> NDArray:
    """Give look-alike rows of a finite matrix one number, counting from 0.

    The groups depend neither on the order of the rows nor on the columns' units. They
    are numbered by their first rows, so without look-alikes this is `arange(len(Z))`.
    """
    alone = np.arange(len(Z))
    if len(Z) < _FEWEST_ROWS or not Z.shape[1]:
        return alone
    firsts, distinct, counts = distinct_rows(Z)
    if len(firsts) < _FEWEST_ROWS:
        return alone
    near = near_groups(Z, firsts)
    joined = np.bincount(near)[near] > 1
    if len(firsts) < len(Z) and np.mean(counts > 1) > _crowded_share(Z, firsts):
        joined |= counts > 1
    joined &= np.bincount(near, counts)[near] <= _LARGEST_SHARE * len(Z)
    return pd.factorize(np.where(joined[distinct], -1 - near[distinct], alone))[0]


def distinct_rows(Z: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return one of each different row, which of these each row is, and how many."""
    keys = row_keys(Z)
    found = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return found[1:]


def _crowded_share(Z: NDArray, distinct: NDArray) -> float:
    """Estimate the share of distinct rows that have another one a single step away.

    Different patients miss each other by one value more often than they agree in all,
    so equal rows are copies only where more rows repeat than this.
    """
    columns = evenly(np.arange(Z.shape[1]), _SAMPLED)
    sample = np.sort(Z[np.ix_(evenly(distinct, _SAMPLED), columns)], axis=0)
    rises = sample[1:] > sample[:-1]
    if rises.any(axis=0).sum() > 1 and rises.all(axis=0).any():
        return 0  # One of several columns is so fine that no two share a value.
    # A step between categories changes two one-hot columns, if there is room for such.
    step = 2 if len(columns) > 5 else 1
    probes = evenly(distinct, _PROBES)
    probed = Z[np.ix_(probes, columns)]
    neighbours = np.zeros(len(probes))
    for part in chunks(len(distinct), len(columns), 2**18):
        others = Z[np.ix_(distinct[part], columns)].T.copy()
        differences = np.zeros((len(probes), others.shape[1]), np.uint16)
        for mine, theirs in zip(probed.T, others, strict=True):
            differences += mine[:, None] != theirs
        neighbours += np.count_nonzero(differences <= step, axis=1)
    return float(np.mean(neighbours > 1))  # Each probe also meets itself.
