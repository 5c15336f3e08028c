"""Ranking metrics and mean losses, with intervals from resampled patients.

A resample is a row of counts: how often each patient was drawn. The scores are then
sorted once, and a whole block of resamples costs a few running sums.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, stdtrit

from skbcnet.evaluation._proportions import Interval, wilson

_BLOCK_CELLS = 2**16  # A block of this size stays in the processor's cache.


def resampled_counts(
    patients: NDArray, n_resamples: int, rng: np.random.Generator
) -> Iterator[NDArray]:
    """Yield blocks of counts, led by the sample itself: each patient once."""
    n_patients = patients.max() + 1
    yield np.ones((1, n_patients))
    block = max(1, _BLOCK_CELLS // len(patients))
    for start in range(0, n_resamples, block):
        size = min(block, n_resamples - start)
        draws = rng.integers(n_patients, size=(size, n_patients))
        draws += n_patients * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=draws.size)
        yield counts.reshape(draws.shape).astype(float)


class Ranking:
    """The area under the ROC curve and the average precision."""

    def __init__(self, truth: NDArray, scores: NDArray, patients: NDArray) -> None:
        order = np.argsort(-scores, kind="stable")
        positives, negatives = order[truth[order]], order[~truth[order]]
        self.positives, self.negatives = patients[positives], patients[negatives]
        # For each positive row, how many rows outscore it, or at least tie with it.
        own, others = -scores[positives], -scores[negatives]
        self.negatives_above = np.searchsorted(others, own, side="left")
        self.negatives_level = np.searchsorted(others, own, side="right")
        self.positives_level = np.searchsorted(own, own, side="right")

    def measure(self, counts: NDArray) -> NDArray:
        """Give both metrics per resample; NaN for one that lacks a class."""
        weights = counts.take(self.positives, axis=1)
        true, false = _running(weights), _running(counts.take(self.negatives, axis=1))
        found = true.take(self.positives_level, axis=1)
        alarms = false.take(self.negatives_level, axis=1)
        outranked = alarms + false.take(self.negatives_above, axis=1)
        precision = found / np.maximum(found + alarms, 1)
        n_true, n_false = true[:, -1], false[:, -1]
        with np.errstate(invalid="ignore"):
            auc = 1 - np.vecdot(weights, outranked) / (2.0 * n_true * n_false)
            return np.column_stack([auc, np.vecdot(weights, precision) / n_true])

    def intervals(self, measured: NDArray, confidence: float) -> Iterator[Interval]:
        """Give intervals on the logit scale, from the spread of the resamples."""
        fewest = min(len(np.unique(self.positives)), len(np.unique(self.negatives)))
        for values in measured.T:
            share, error = values[0], np.nanstd(values)
            if error < 1e-12 or fewest == 1:
                # Resamples cannot vary a perfect score, or a class of one patient.
                yield wilson(share, fewest, confidence)
                continue
            t = stdtrit(fewest - 1, (1 + confidence) / 2)
            reach = t * error / (share * (1 - share))
            yield Interval(share, *expit(logit(share) + np.array([-reach, reach])))


class MeanLoss:
    """The mean of a loss per row."""

    def __init__(self, losses: NDArray, patients: NDArray) -> None:
        self.mean = losses.mean()
        size, excess = np.bincount(patients), np.bincount(patients, losses - self.mean)
        self.moments = np.array([size, excess, size**2, size * excess, excess**2])

    def measure(self, counts: NDArray) -> NDArray:
        """Give the mean and its standard error per resample."""
        size, excess, size_squares, products, excess_squares = self.moments @ counts.T
        shift = excess / size
        squares = excess_squares - 2 * shift * products + shift**2 * size_squares
        return np.column_stack([self.mean + shift, np.sqrt(squares.clip(0)) / size])

    def interval(self, measured: NDArray, confidence: float, most: float) -> Interval:
        """Give the bootstrap-t interval, which allows for a few very large losses."""
        means, errors = measured.T
        if errors[0] < 1e-12:
            # All patients lose alike, but a share too small to be seen may not.
            unseen = wilson(0, self.moments.shape[1], confidence).upper
            lower = self.mean * (1 - unseen)
            return Interval(self.mean, lower, lower + unseen * most)
        t = (means - self.mean) / np.maximum(errors, 1e-100)
        tails = np.quantile(t, [(1 + confidence) / 2, (1 - confidence) / 2])
        return Interval(self.mean, *np.clip(self.mean - tails * errors[0], 0, most))


def _running(weights: NDArray) -> NDArray:
    """Sum along each row, starting from zero."""
    sums = np.zeros((len(weights), weights.shape[1] + 1))
    np.cumsum(weights, axis=1, out=sums[:, 1:])
    return sums
