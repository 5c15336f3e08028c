"""Which rows a fit trains on, in what order, and which it holds out."""

from typing import NamedTuple

import numpy as np

from skbcnet._shared.chunks import chunks
from skbcnet._shared.patients import deal_folds, hold_out, rarest_classes
from skbcnet._shared.row_keys import row_keys

_MOST_REPEATS = 0.8
_MOST_COUNTED = 100_000  # rows made of a table of counts; more would change nothing
_MOST_TIMES = 20  # so that no one row decides a column's spread


class Rows(NamedTuple):
    """Chosen rows of a table: an entry for each in every field."""

    positions: np.ndarray  # in the table
    labels: np.ndarray  # class indices
    weights: np.ndarray
    groups: np.ndarray | None  # group indices

    def take(self, which: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[which]
        return Rows(
            self.positions[which], self.labels[which], self.weights[which], groups
        )

    def class_totals(self, n_classes: int) -> np.ndarray:
        return np.bincount(self.labels, self.weights, n_classes)

    def weighted_by_class(self, factors: np.ndarray) -> "Rows":
        rows = self._replace(weights=self.weights * factors[self.labels])
        return rows if factors.all() else rows.take(rows.weights > 0)

    def by_weight(self) -> np.ndarray:
        """The positions, each repeated about as often as its weight says."""
        if self.weights.min() == self.weights.max():
            return self.positions
        times = np.rint(self.weights / np.quantile(self.weights, 0.25))
        return self.positions.repeat(times.clip(1, _MOST_TIMES).astype(int))

    def folds(self, n_folds: int, rng: np.random.Generator) -> np.ndarray:
        """A stratified fold for each row; -1 for the only patient of a class."""
        strata, patients = self.strata()
        has_peers = np.bincount(strata)[strata] > 1
        return np.where(has_peers, deal_folds(strata, n_folds, rng), -1)[patients]

    def held_out(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """A stratified mask of whole patients."""
        strata, patients = self.strata()
        return hold_out(strata, share, rng)[patients]

    def strata(self) -> tuple[np.ndarray, np.ndarray]:
        """Each patient's stratum, and each row's patient."""
        patients = np.arange(len(self.labels))
        if self.groups is not None:
            patients = np.unique(self.groups, return_inverse=True)[1]
        return rarest_classes(self.labels, patients), patients


class Sample(NamedTuple):
    """A table and the rows of it that are in use."""

    X: np.ndarray
    rows: Rows


def merge_repeats(X: np.ndarray, rows: Rows) -> Rows:
    """Sort rows by their content and merge repeated ones into weights.

    A fit then ignores the order of the rows, a weight of 2 equals a repeated row, and
    no copy of a training row is held out to score it.
    """
    in_use = X if len(rows.labels) == len(X) else X[rows.positions]
    keys = row_keys(in_use)
    if _are_counts(rows, keys):
        share = min(1, _MOST_COUNTED / rows.weights.sum())
        times = np.ceil(share * rows.weights).astype(int)
        each = np.arange(len(keys)).repeat(times)
        rows, keys = rows._replace(weights=rows.weights / times).take(each), keys[each]
    keys += rows.labels
    if rows.groups is not None:
        keys += np.pi * rows.groups
    order = np.argsort(keys)
    rows, keys = rows.take(order), keys[order]

    repeat = np.r_[False, keys[1:] == keys[:-1]]
    ties = np.flatnonzero(repeat)
    for part in chunks(len(ties), X.shape[1]):
        this, previous = rows.positions[ties[part]], rows.positions[ties[part] - 1]
        a, b = X[this], X[previous]
        repeat[ties[part]] = ((a == b) | (np.isnan(a) & np.isnan(b))).all(axis=1)
    for field in (rows.labels, rows.groups):
        if field is not None:
            repeat[ties] &= field[ties] == field[ties - 1]

    # Where nearly all rows repeat, the features are a few categories and the repeats
    # are different patients; merged, an epoch would shrink to a step or two.
    if not repeat.any() or repeat.mean() > _MOST_REPEATS:
        return rows
    firsts = np.flatnonzero(~repeat)
    return rows.take(firsts)._replace(weights=np.add.reduceat(rows.weights, firsts))


def _are_counts(rows: Rows, keys: np.ndarray) -> bool:
    """Whether the rows are a cross-table: many patients each, in several classes."""
    weights = rows.weights
    return bool(
        rows.groups is None
        and 1 - 1 / weights.mean() > _MOST_REPEATS
        and (weights % 1 == 0).all()
        and len(np.unique(keys)) <= 0.75 * len(keys)
    )
