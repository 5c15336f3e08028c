"""Validation rows: never trained on, and on the scale of the training rows."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.util import hash_array

from skbcnet._networks.encoding.scaling import quantiles, sorted_columns
from skbcnet._networks.training.rows import Sample
from skbcnet._shared.chunks import chunks, evenly
from skbcnet._shared.patients import hold_out

_REMEMBERED = 64  # trained rows; about ten of them would fall in a hold-out of 15%
_SAMPLED = 1024  # columns, or rows, that stand for more
# No other clinic shifts a third of the columns by this many times their central 80%,
# or stretches them so many times; a missed scaler does.
_APART, _STRETCHED = 1.0, 4
_ENOUGH_ROWS = 20  # to judge a spread by


class HoldOut(NamedTuple):
    """Chooses by a hash of the rows, so that a warm start holds out the same ones."""

    salt: int = 0
    limits: np.ndarray | None = None  # for each class, the highest draw held out
    # The last bits of some trained rows' hashes: too few to get a row back from.
    trained: np.ndarray = np.empty(0, np.uint32)

    def drawn(self, sample: Sample, fraction: float, rng: np.random.Generator) -> Self:
        """Settle who is held out, unless an earlier fit has."""
        if self.limits is not None:
            return self
        salted = self._replace(salt=int(rng.integers(2**63)))
        strata, patients = sample.rows.strata()
        draws = salted._draws(_row_hashes(sample), patients)
        wanted = np.bincount(strata, hold_out(strata, fraction, rng)).astype(int)
        limits = [
            np.r_[-1, np.sort(draws[strata == stratum])][count]
            for stratum, count in enumerate(wanted)
        ]
        return salted._replace(limits=np.array([*limits, fraction]))

    def mask(self, sample: Sample) -> np.ndarray:
        strata, patients = sample.rows.strata()
        hashes, limits = _row_hashes(sample), np.asarray(self.limits)
        held = self._draws(hashes, patients) <= limits.take(strata, mode="clip")
        # Equal rows that are still apart here are different patients.
        unique = ~pd.Index(hashes).duplicated(keep=False)
        marks = hashes[held[patients] & unique].astype(np.uint32)
        if np.isin(marks, self.trained).sum() > 1:  # one may agree by chance
            raise ValueError(
                "early_stopping would validate on rows that this network has already "
                "been trained on. Pass X_val and y_val, or use early_stopping from "
                "the first fit on."
            )
        return held[patients]

    def after(self, trained: Sample) -> Self:
        rows = trained.rows.take(
            evenly(np.arange(len(trained.rows.labels)), _REMEMBERED)
        )
        marks = _row_hashes(Sample(trained.X, rows)).astype(np.uint32)
        return self._replace(trained=np.union1d(self.trained, marks)[:_REMEMBERED])

    def _draws(self, hashes: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """A number in 0..1 for each patient."""
        sums = np.zeros(patients.max() + 1, np.uint64)
        repeat = pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
        np.add.at(sums, patients, hashes + repeat)
        return hash_array(sums + np.uint64(self.salt)) / 2.0**64


def _row_hashes(sample: Sample) -> np.ndarray:
    cells, rows = sample
    cells = evenly(cells.T, _SAMPLED).T
    factors = hash_array(np.arange(1, cells.shape[1] + 1)) | np.uint64(1)
    sums = rows.labels.astype(np.uint64)
    for part in chunks(len(sums), cells.shape[1]):
        bits = np.ascontiguousarray(cells[rows.positions[part]], float).view(np.uint64)
        sums[part] += (bits ^ bits >> np.uint64(32)) @ factors
    return hash_array(sums)


def check_same_scale(X: np.ndarray, X_val: np.ndarray) -> None:
    """Refuse validation rows that skipped the steps before a network in a Pipeline."""
    (low, middle, high), (val_low, val_middle, val_high) = map(_deciles, (X, X_val))
    width, val_width = high - low, val_high - val_low
    varies = (low < middle) & (middle < high)
    apart = np.abs(val_middle - middle) > _APART * width
    if len(X_val) >= _ENOUGH_ROWS and len(X) >= _ENOUGH_ROWS:
        apart |= (val_width > _STRETCHED * width) | (val_width * _STRETCHED < width)
    if 3 * np.sum(apart & varies) > np.sum(varies):
        raise ValueError(
            "X_val is on another scale than X. In a Pipeline it must pass the earlier "
            "steps too:\n"
            "    with sklearn.config_context(enable_metadata_routing=True):\n"
            "        pipeline.set_params(transform_input=['X_val'])\n"
            "        pipeline.fit(X, y, X_val=X_val, y_val=y_val)"
        )


def _deciles(X: np.ndarray) -> np.ndarray:
    """The 10%, 50% and 90% points of some columns."""
    table = evenly(X.reshape(len(X), -1), _SAMPLED)
    columns = sorted_columns(evenly(table.T, _SAMPLED).T)
    return quantiles(columns, np.array([0.1, 0.5, 0.9])).T
