"""Ramps, which let a network bend or jump anywhere along a column of numbers."""

from collections.abc import Iterator

import numpy as np
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from skbcnet._networks.encoding import scaling
from skbcnet._networks.encoding.encoder import Ramps

_BINS_REACH = 3.6  # the length of a column's ramps together, beside a z-score's 1
_TAIL = 0.01  # the outer bins end this far in, so no wild value stretches them
_CUT_SCALE = 2.0  # of a slope or a step, which the labels have vouched for
_LEAST_GAIN = 5.0  # in nats: about the best that chance offers among a column's cuts
_MOST_STEPS, _MOST_SLOPES = 32, 64
_TREE_COLUMNS, _TREE_BINS = 50, 8
_PLACES, _DEPTH = 128, 3  # where a column's slopes are sought, and in how many rounds
_DOUBT = 2  # divides the evidence for a slope's place, as a step is only a rough model


def quantile_ramps(cells: np.ndarray, numbers: np.ndarray, n_bins: int) -> Ramps:
    """A ramp across each bin of about equal count."""
    levels = np.linspace(0, 1, n_bins + 1).clip(_TAIL, 1 - _TAIL)
    edges = scaling.quantiles(scaling.sorted_columns(cells[:, numbers]), levels)
    is_bin = edges[:, 1:] > edges[:, :-1]
    bins = is_bin.sum(axis=1)
    rows, places = np.nonzero(is_bin & (bins > 1)[:, None])  # one is only the z-score
    scales = np.full(len(rows), _BINS_REACH / np.sqrt(n_bins))
    return Ramps(numbers[rows], edges[rows, places], edges[rows, places + 1], scales)


def slope_ramps(
    cells: np.ndarray, numbers: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Ramps:
    """A ramp wherever the classes clearly change along a column taken by itself.

    It spans the places where the change may lie, so it is steep only if the rows are
    sure of the place.
    """
    n_classes, found = labels.max() + 1, []
    # Chance offers more among more columns and classes.
    least_gain = _LEAST_GAIN + np.log(len(numbers)) + n_classes - 2
    sorted_ = scaling.sorted_columns(cells[:, numbers])
    all_edges = scaling.quantiles(sorted_, np.linspace(0, 1, _PLACES))
    for column, edges in zip(numbers, map(np.unique, all_edges), strict=True):
        if len(edges) > 2:
            known = ~np.isnan(cells[:, column])
            slots = n_classes * edges.searchsorted(cells[known, column]) + labels[known]
            counts = np.bincount(slots, weights[known], n_classes * len(edges))
            changes = _changes(counts.reshape(-1, n_classes), edges, least_gain, _DEPTH)
            found += [(gain, column, start, end) for gain, start, end in changes]
    best = sorted(found, reverse=True)[:_MOST_SLOPES]
    return _ramps(sorted(ramp[1:] for ramp in best))


def _changes(
    counts: np.ndarray, edges: np.ndarray, least_gain: float, depth: int
) -> Iterator[tuple[float, float, float]]:
    """The gain, start and end of the best cut of class counts, then each side's."""
    if len(edges) < 2 or not depth:
        return
    below = counts.cumsum(axis=0)
    sides = np.stack([below, np.maximum(below[-1] - below, 0)])
    fits = _log_likelihood(sides).sum(axis=0)
    gains = fits[:-1] - fits[-1]
    best = gains.argmax()
    if gains[best] >= least_gain:
        chances = np.exp((gains - gains[best]) / _DOUBT).cumsum()
        first, last = chances.searchsorted([0.1 * chances[-1], 0.9 * chances[-1]])
        yield gains[best], edges[first], edges[last + 1]
        for side in (slice(best + 1), slice(best + 1, None)):
            yield from _changes(counts[side], edges[side], least_gain, depth - 1)


def step_ramps(
    cells: np.ndarray, numbers: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[Ramps, float]:
    """A steep ramp at each cut of a decision tree, and the loss to expect of the tree.

    That is its summed log loss on these rows, plus what chance gains at each cut.
    """
    columns = scaling.sorted_columns(cells)
    # Ranks, because the tree would round the values themselves to float32.
    ranks = np.array(list(map(np.searchsorted, columns, cells.T)), np.float32)
    ranks[np.isnan(cells.T)] = np.nan
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=_MOST_STEPS + 1,
        min_impurity_decrease=_LEAST_GAIN / np.log(2) / weights.sum(),
        random_state=0,
    )
    offered = _most_telling(ranks, labels, weights)
    nodes = tree.fit(ranks[offered].T, labels, weights).tree_
    leaves = nodes.children_left < 0
    cuts = offered[nodes.feature[~leaves]], nodes.threshold[~leaves]
    steps = set()
    for column, rank in zip(*cuts, strict=True):
        if column in numbers and np.isfinite(rank):
            values = columns[column]
            below = values[int(rank)]
            others = values[(values > below)]
            if len(others) and (values[0] < below or others[0] < others[-1]):
                # Between two values, so that no training row is on the slope.
                quarter = others[0] / 4 - below / 4
                steps.add((column, below + quarter, others[0] - quarter))
    loss = nodes.weighted_n_node_samples[leaves] @ nodes.impurity[leaves] * np.log(2)
    return _ramps(sorted(steps)), loss + _LEAST_GAIN * np.sum(~leaves)


def _most_telling(
    ranks: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """As many columns as a tree can afford: those whose bins best tell the class."""
    n_classes, n_rows = labels.max() + 1, len(labels)
    bins = np.nan_to_num(ranks * _TREE_BINS // n_rows, nan=_TREE_BINS).astype(int)
    size = (_TREE_BINS + 1) * n_classes
    counts = [np.bincount(n_classes * row + labels, weights, size) for row in bins]
    fits = _log_likelihood(np.reshape(counts, (len(bins), -1, n_classes))).sum(axis=1)
    return np.sort(np.argsort(-fits, kind="stable")[:_TREE_COLUMNS])


def _log_likelihood(counts: np.ndarray) -> np.ndarray:
    """Of class counts along the last axis, under their own frequencies."""
    totals = counts.sum(axis=-1)
    return xlogy(counts, counts).sum(axis=-1) - xlogy(totals, totals)


def _ramps(found: list[tuple[int, float, float]]) -> Ramps:
    columns, starts, ends = np.reshape(found, (-1, 3)).T
    return Ramps(columns.astype(int), starts, ends, np.full(len(found), _CUT_SCALE))
