"""Groups of distinct rows that lie closer together than chance explains.

Around a row, the number of neighbours grows as a power of the distance. The power is
measured among the farther neighbours, and says how many unrelated rows to expect
within any shorter distance: a pair's `chance`. Pairs are joined up to the chance at
which the table stops having many more of them than expected.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from skbcnet._shared.chunks import chunks, evenly
from skbcnet._shared.row_keys import row_keys

# Only rows of one block are compared, which keeps the work linear.
_BLOCK = 256
# So many blocks hold several thousand rows: enough to see one near pair in a thousand.
_PROBED = 32
# A column is taken as categories if two rows share its value more often than this.
_MOST_TIES = 0.1
# No pair is joined that has more unrelated rows than this as close.
_MOST_CHANCE = 0.4
# A value that this share of a column holds is a filled gap or a limit of detection.
_FILLER_SHARE = 0.04
# Pairs are joined while they are so many times as frequent as chance pairs. The low
# odds are for tables of repeated visits: where the share `_WIDESPREAD` of the rows
# have a partner at `_TELLING_CHANCE`. Real tables of single rows stay below it.
_LOW_ODDS, _HIGH_ODDS = 2, 50
_WIDESPREAD, _TELLING_CHANCE = 0.35, 0.1
# Blocks part some pairs, so they are drawn again while that joins this share of groups.
_LEAST_GAIN, _MOST_PASSES = 0.01, 12
# A group of more distinct rows is a chain of patients, and is cut at its weak links.
_LARGEST = 64


class Table(NamedTuple):
    measures: NDArray  # (rows, columns): the continuous columns, on one scale
    filled: NDArray  # (rows,): the share of the measures that hold a filler
    blur: float  # the squared distance that their rounding hides
    cells: NDArray  # (rows,): equal for rows that agree in all other columns
    cell_shares: NDArray  # (rows,): the share of the other rows in the same cell


class _Pairs(NamedTuple):
    rows: NDArray  # (2, pairs)
    chance: NDArray  # (pairs,)

    def take(self, which: NDArray) -> "_Pairs":
        return _Pairs(self.rows[:, which], self.chance[which])


def components(links: NDArray, size: int) -> NDArray:
    """Number `size` items, alike for those that the columns of `links` connect."""
    graph = coo_array((np.ones(links.shape[1]), links), (size, size))
    return connected_components(graph, directed=False)[1]


def near_groups(Z: NDArray, rows: NDArray) -> NDArray:
    """Number the groups among distinct `rows`, given in the order of their keys."""
    groups = np.arange(len(rows))
    table = describe(Z, rows)
    if table is None:
        return groups
    rng = np.random.default_rng(0)
    blocks = _blocks(table.measures, rng)
    # A large table is searched whole only if some of its blocks hold look-alikes.
    probes = [blocks[:: len(blocks) // _PROBED]] if len(blocks) > 2 * _PROBED else []
    for searched in [*probes, blocks]:
        pairs = _close_pairs(table, searched, _MOST_CHANCE)
        if (limit := _chance_limit(pairs, sum(map(len, searched)))) < 0:
            return groups
    # Each row of a group can link it to another by chance, so large groups need more.
    groups = _join(pairs.take(pairs.chance <= limit), len(rows))
    limit = min(limit, 1 / np.mean(np.bincount(groups)[groups]))
    pairs = pairs.take(pairs.chance <= limit)
    groups = _join(pairs, len(rows))
    for _ in range(_MOST_PASSES if len(rows) > _BLOCK else 0):
        more = _close_pairs(table, _blocks(table.measures, rng), limit)
        more = more.take(groups[more.rows[0]] != groups[more.rows[1]])
        pairs = _Pairs(*map(np.hstack, zip(pairs, more, strict=True)))
        before, groups = groups.max(), _join(pairs, len(rows))
        if groups.max() >= (1 - _LEAST_GAIN) * before:
            break
    return groups


def describe(Z: NDArray, rows: NDArray) -> Table | None:
    """Part measurements from categories, whose rows are close by chance alone."""
    sample = np.sort(Z[evenly(rows, _BLOCK)].T.astype(float, order="C"))
    size = sample.shape[1]
    places = np.arange(size)
    is_new = np.diff(sample, prepend=-np.inf) > 0
    equal_before = places - np.maximum.accumulate(places * is_new, axis=1)
    ties = 2 * equal_before.sum(axis=1) / (size * (size - 1))
    # From the 4th to the 96th percentile: past wild cells, yet across a rare level.
    low, middle, high = sample[:, [size // 25, size // 2, -1 - size // 25]].T
    is_measure = (ties <= _MOST_TIES) & (high > low)
    if is_measure.sum() < 2:
        return None

    modes = sample[np.arange(len(sample)), equal_before.argmax(axis=1)]
    is_filler = equal_before.max(axis=1) > max(_FILLER_SHARE * size, 2)
    fillers = np.where(is_filler, modes, np.nan)[is_measure]
    filled = np.empty(len(rows))
    measures = np.empty((len(rows), is_measure.sum()), np.float32)
    centre, scale = middle[is_measure], (high - low)[is_measure] / 2
    for part in chunks(len(rows), Z.shape[1]):
        values = Z[rows[part]].compress(is_measure, axis=1)
        filled[part] = np.count_nonzero(values == fillers, axis=1) / len(fillers)
        scaled = (values - centre) / scale
        # Squashed, so that no wild cell outweighs the rest of its row.
        measures[part] = np.tanh(scaled.clip(-9, 9).astype(np.float32))
    keys = np.zeros(len(rows)) if is_measure.all() else row_keys(Z, ~is_measure)[rows]
    _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    shares = (counts[cells] - 1) / (len(rows) - 1)
    return Table(measures, filled, np.sum(ties[is_measure] ** 2), cells, shares)


def _blocks(points: NDArray, rng: np.random.Generator) -> list[NDArray]:
    """Halve the rows along random directions, which seldom parts near rows."""
    parts = [np.arange(len(points))]
    while len(parts[0]) > _BLOCK:
        heights = points @ rng.standard_normal(points.shape[1], np.float32)
        ordered = (p[heights[p].argpartition(len(p) // 2)] for p in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2)]
    return parts


def _close_pairs(table: Table, blocks: list[NDArray], limit: float) -> _Pairs:
    found = [_block_pairs(table, rows, limit) for rows in blocks]
    return _Pairs(*map(np.hstack, zip(*found, strict=True)))


def _block_pairs(table: Table, rows: NDArray, limit: float) -> _Pairs:
    """List a block's pairs with a chance up to `limit`. Distances are squared."""
    points = table.measures[rows]
    points -= points.mean(axis=0)
    distances = points @ (-2 * points.T)
    lengths = -distances.diagonal() / 2
    # Rounding must leave no distance at or below zero.
    lengths += (table.blur + 1e-5 * lengths.max() + 1e-30) / 2
    distances += lengths
    distances += lengths[:, None]

    rank = len(rows) // 4
    ordered = np.sort(distances)
    reach = ordered[:, rank]
    # The steepest of three spans, as a span that crosses from one clump to the next is
    # too flat. No ball's volume grows faster than with its number of dimensions.
    ranks = np.unique(np.maximum([rank // 4, rank // 2, rank, 2 * rank], min(rank, 6)))
    growth = np.median(np.diff(np.log(ordered[:, ranks])), axis=0)
    powers = np.diff(np.log(ranks)) / np.maximum(growth, 1e-3)
    power = min(powers.max(), points.shape[1] / 2)

    # Rows that also agree in their categories have fewer rivals, so may lie farther.
    cells, shares = table.cells[rows], table.cell_shares[rows]
    rivals = rank * np.where(shares > 0, shares, 1)
    radius = reach * np.minimum(limit / rivals, 1) ** (1 / power)
    near = distances <= radius.astype(np.float32)[:, None]
    i, j = np.divmod(np.flatnonzero(near), len(rows))
    i, j = i[i < j], j[i < j]
    filled = np.minimum(table.filled[rows[i]], table.filled[rows[j]])
    closeness = distances[i, j] / np.minimum(reach[i], reach[j])
    chance = np.where(cells[i] == cells[j], rivals[i], rank)
    chance *= closeness ** (power * (1 - filled))
    return _Pairs(rows[np.stack([i, j])], chance).take(chance <= limit)


def _chance_limit(pairs: _Pairs, n_rows: int) -> float:
    """Find the chance up to which pairs most outnumber chance ones; -1 if nowhere."""
    partnered = np.unique(pairs.rows[:, pairs.chance <= _TELLING_CHANCE])
    luck = 2 * np.sqrt(n_rows)  # Small tables vary more.
    is_widespread = len(partnered) - luck >= _WIDESPREAD * n_rows
    odds = _LOW_ODDS if is_widespread else _HIGH_ODDS
    chance = np.sort(pairs.chance)
    expected = odds * chance * n_rows / 2
    # Less three standard deviations of a count, so that luck does not pass.
    excess = np.arange(1, len(chance) + 1) - expected - 3 * np.sqrt(expected)
    return chance[excess.argmax()] if excess.max(initial=0) > 0.5 else -1


def _join(pairs: _Pairs, n_rows: int) -> NDArray:
    while True:
        groups = components(pairs.rows, n_rows)
        in_chain = (np.bincount(groups) > _LARGEST)[groups[pairs.rows[0]]]
        if not in_chain.any():
            return groups
        cut = np.quantile(pairs.chance[in_chain], 0.8)
        pairs = pairs.take(~in_chain | (pairs.chance < cut))
