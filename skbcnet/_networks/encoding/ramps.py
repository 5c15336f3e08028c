"""Ramps, which let a network bend or jump anywhere along a column of numbers."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from skbcnet._networks.encoding import scaling
from skbcnet._networks.encoding.encoder import Ramps

_BINS_REACH = 2.8  # the length of a column's ramps together, beside a z-score's 1
_TAIL = 0.01  # the outer bins end this far in, so no wild value stretches them
_STEP_SCALE = 2.0
_LEAST_GAIN = 5.0  # in nats: about the best that chance offers among a column's cuts
_MOST_STEPS = 32


def quantile_ramps(cells: np.ndarray, numbers: np.ndarray, n_bins: int) -> Ramps:
    """A ramp across each bin of about equal count."""
    levels = np.linspace(0, 1, n_bins + 1).clip(_TAIL, 1 - _TAIL)
    edges = scaling.quantiles(scaling.sorted_columns(cells[:, numbers]), levels)
    is_bin = edges[:, 1:] > edges[:, :-1]
    bins = is_bin.sum(axis=1)
    rows, places = np.nonzero(is_bin & (bins > 1)[:, None])  # one is only the z-score
    scales = np.full(len(rows), _BINS_REACH / np.sqrt(n_bins))
    return Ramps(numbers[rows], edges[rows, places], edges[rows, places + 1], scales)


def step_ramps(
    cells: np.ndarray, numbers: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Ramps:
    """A steep ramp at each cut that a decision tree finds worth making."""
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
    nodes = tree.fit(ranks.T, labels, weights).tree_
    steps = set()
    for column, rank in zip(nodes.feature, nodes.threshold, strict=True):
        if column in numbers and np.isfinite(rank):
            values = columns[column]
            below = values[int(rank)]
            others = values[(values > below)]
            if len(others) and (values[0] < below or others[0] < others[-1]):
                # Between two values, so that no training row is on the slope.
                quarter = others[0] / 4 - below / 4
                steps.add((column, below + quarter, others[0] - quarter))
    found, starts, ends = np.reshape(sorted(steps), (-1, 3)).T
    return Ramps(found.astype(int), starts, ends, np.full(len(steps), _STEP_SCALE))
