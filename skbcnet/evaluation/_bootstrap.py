"""Mean losses, with intervals from resampled patients.

A resample is a row of counts: how often each patient was drawn. A block of resamples
then serves all models and classes in one matrix product.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._metric import Metric, patient_variance, pooled
from skbcnet.evaluation._proportions import Interval, wilson

_BLOCK_CELLS = 2**16
# More patients are resampled in so many lots. That keeps the skew of a mean, which is
# all that the resamples are asked for; its standard error stays exact.
_MOST_LOTS = 1000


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


class MeanLoss(Metric):
    """The mean of a loss per row. Its interval needs `resample_losses` first."""

    # Over each resample's patients: the sum of each of the `moments`.
    sums: NDArray

    def __init__(self, losses: NDArray, most: float) -> None:
        self.losses, self.estimate, self.bounds = losses, losses.mean(), (0, most)

    def influence(self) -> NDArray:
        return (self.losses - self.estimate) / len(self.losses)

    def moments(self, patients: NDArray) -> NDArray:
        size = np.bincount(patients)
        excess = np.bincount(patients, self.losses - self.estimate)
        return np.array([size, excess, size**2, size * excess, excess**2])

    def resampled(self) -> tuple[NDArray, NDArray]:
        """Give the mean and its standard error in each resample."""
        size, excess, size_squares, products, excess_squares = self.sums
        shift = excess / size
        squares = excess_squares - 2 * shift * products + shift**2 * size_squares
        return self.estimate + shift, np.sqrt(squares.clip(0)) / size

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        """Give the bootstrap-t interval, which allows for a few very large losses."""
        mean, (means, errors) = self.estimate, self.resampled()
        error = np.sqrt(patient_variance(self.influence(), patients))
        if error < 1e-12:
            # All patients lose alike, but a share too small to be seen may not.
            unseen = wilson(0, count_patients(patients), confidence).upper
            lower = mean * (1 - unseen)
            return Interval(mean, lower, lower + unseen * self.bounds[1])
        t = (means - mean) / np.maximum(errors, 1e-100)
        tails = np.quantile(t, [(1 + confidence) / 2, (1 - confidence) / 2])
        return Interval(mean, *np.clip(mean - tails * error, *self.bounds))


def resample_losses(
    losses: Sequence[MeanLoss],
    patients: NDArray,
    n_resamples: int,
    rng: np.random.Generator,
) -> None:
    """Give every loss the same resamples."""
    if not losses:
        return
    lots = pooled(patients, _MOST_LOTS, rng)
    moments = np.concatenate([loss.moments(lots) for loss in losses])
    blocks = resampled_counts(np.arange(moments.shape[1]), n_resamples, rng)
    sums = np.hstack([moments @ counts.T for counts in blocks])
    for loss, own in zip(losses, np.split(sums, len(losses)), strict=True):
        loss.sums = own
