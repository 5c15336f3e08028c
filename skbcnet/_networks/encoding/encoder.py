"""What training learns about the columns before it sees a label."""

from typing import NamedTuple, Self

import numpy as np

from skbcnet._networks.encoding import scaling
from skbcnet._networks.encoding.inputs import indicators
from skbcnet._shared.chunks import chunks, evenly, extremes
from skbcnet._shared.description import Encoding, Schema

# A level or gap flag is left unstandardised, so that a rare one stays small and the
# penalty holds it back. At this scale a common one counts about as much as a z-score.
FLAG_SCALE = 1.5
_SAMPLE_ROWS = 20_000  # enough for means and quantiles
_SMALL_SAMPLE = 2**16  # cells, where those only fill gaps and describe the columns
_SETTLING_ROWS = 32  # a stream shorter than this cannot yet tell a wild value
_LEVELS = np.array([0, 0.025, 0.5, 0.975, 1])
_NONE, _NO_COLUMNS = np.empty(0), np.empty(0, int)


class Ramps(NamedTuple):
    columns: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    scales: np.ndarray


class Encoder(NamedTuple):
    """An encoding, and what it takes to go on learning it from a stream."""

    encoding: Encoding
    rows: int
    counts: np.ndarray  # of the values met in each column
    quantiles: np.ndarray  # (columns, 5): least, 2.5%, median, 97.5%, most
    early: np.ndarray | None  # a short stream's values, each column sorted by itself

    @classmethod
    def blank(cls, n_columns: int, standardize: bool, stream: bool) -> Self:
        parts = _NO_COLUMNS, _NONE, _NONE, *[_NO_COLUMNS] * 4, *[_NONE] * 4
        return cls(
            Encoding(standardize, *parts),
            0,
            np.zeros(n_columns, int),
            np.full((n_columns, len(_LEVELS)), np.nan),
            np.empty((n_columns, 0)) if stream else None,
        )

    def grown(self, schema: Schema, cells: np.ndarray, positions: np.ndarray) -> Self:
        """Add an input for each new column of numbers, category and kind of gap."""
        old, n_columns = self.encoding, cells.shape[1]
        is_number = np.ones(n_columns, bool)
        is_number[list(schema.categories)] = False
        numbers = np.flatnonzero(is_number)
        mean, std = np.zeros((2, n_columns))
        mean[old.number_columns], std[old.number_columns] = old.mean, old.std

        known = np.bincount(old.level_columns, minlength=n_columns)
        levels = [
            (column, code)
            for column, names in sorted(schema.categories.items())
            for code in range(known[column], len(names))
        ]
        level_columns, level_codes = np.array(levels, int).reshape(-1, 2).T
        has_gaps = np.zeros(n_columns, bool)
        if np.isnan(cells.sum()):
            for part in chunks(len(positions), n_columns):
                has_gaps |= np.isnan(cells[positions[part]]).any(axis=0)
        has_gaps[old.gap_columns] = False
        gaps = np.flatnonzero(has_gaps)

        ends = np.cumsum([len(old.level_columns), len(old.gap_columns)])
        places = np.repeat(ends, [len(levels), len(gaps)])
        return self._replace(
            encoding=old._replace(
                number_columns=numbers,
                mean=mean[numbers],
                std=std[numbers],
                level_columns=np.r_[old.level_columns, level_columns],
                level_codes=np.r_[old.level_codes, level_codes],
                gap_columns=np.r_[old.gap_columns, gaps],
                centres=np.insert(old.centres, places, 0),
                scales=np.insert(old.scales, places, FLAG_SCALE),
            )
        )

    def updated(self, cells: np.ndarray, positions: np.ndarray, frozen: bool) -> Self:
        """Take in more rows. If `frozen`, only columns that had no value yet learn."""
        encoding = self.encoding
        sample = cells[self.sample(positions)]
        columns = scaling.sorted_columns(sample)
        counts = np.count_nonzero(columns == columns, axis=1)
        counts = counts * len(positions) // len(sample)
        if frozen:
            counts[self.counts > 0] = 0
        shares = counts / np.maximum(self.counts + counts, 1)
        n_rows = self.rows + (0 if frozen else len(positions))

        centres = encoding.centres
        if len(centres):
            sources = encoding.sources[len(encoding.number_columns) :]
            by_input = shares[sources]
            by_input[_gaps(encoding)] = 1 - self.rows / n_rows
            centres = centres + by_input * (_means(encoding, sample) - centres)

        early = None
        if self.early is not None and not frozen:
            columns, shares = np.sort(np.c_[self.early, columns]), np.ones(len(shares))
            early = columns if n_rows < _SETTLING_ROWS else None
        mean, std = self._moments(columns, shares)
        encoding = encoding._replace(mean=mean, std=std, centres=centres)
        quantiles = self._quantiles(columns, shares)
        if len(sample) < len(positions):  # which may lack the extremes
            low, high = extremes(cells)
            quantiles[:, 0] = np.fmin(quantiles[:, 0], low)
            quantiles[:, -1] = np.fmax(quantiles[:, -1], high)
        encoder = type(self)(encoding, n_rows, self.counts + counts, quantiles, early)
        return encoder._with_ticks(is_new=self.counts == 0)

    def with_ramps(
        self, ramps: Ramps, cells: np.ndarray, positions: np.ndarray
    ) -> Self:
        old = self.encoding
        encoding = old._replace(
            ramp_columns=np.r_[old.ramp_columns, ramps.columns],
            ramp_starts=np.r_[old.ramp_starts, ramps.starts],
            ramp_ends=np.r_[old.ramp_ends, ramps.ends],
            scales=np.r_[old.scales, ramps.scales],
        )
        means = _means(encoding, cells[self.sample(positions)])
        centres = np.r_[old.centres, means[len(old.centres) :]]
        return self._replace(encoding=encoding._replace(centres=centres))

    def typical(self) -> np.ndarray:
        """Each column's median, or its commonest category; for ticks, a gap."""
        encoding, typical = self.encoding, np.full(len(self.counts), np.nan)
        typical[encoding.number_columns] = self.quantiles[encoding.number_columns, 2]
        shares = encoding.centres[: len(encoding.level_columns)]
        for level in shares.argsort(kind="stable"):  # the commonest writes last
            typical[encoding.level_columns[level]] = encoding.level_codes[level]
        typical[encoding.gap_columns[encoding.scales[_gaps(encoding)] == 0]] = np.nan
        return typical

    def ranges(self) -> np.ndarray:
        numbers = self.encoding.number_columns
        ranges = np.full((4, len(self.counts)), np.nan)
        ranges[:, numbers] = np.delete(self.quantiles[numbers], 2, axis=1).T
        return ranges

    def sample(self, positions: np.ndarray) -> np.ndarray:
        most = _SAMPLE_ROWS
        if not self.encoding.standardize:
            most = max(8, _SMALL_SAMPLE // len(self.counts))
        return evenly(positions, most)

    def _with_ticks(self, is_new: np.ndarray) -> Self:
        """Let the tick of a column such as "yes or blank" speak, and not its gap flag.

        Otherwise a later "no" or 0, being no gap, would count as the tick.
        """
        old = self.encoding
        if not len(columns := old.gap_columns):
            return self
        least, *_, most = self.quantiles[columns].T
        tick = np.isin(columns, old.number_columns)  # the number 1, or the code 0
        may_be = is_new[columns] | (old.scales[_gaps(old)] == 0)
        is_ticks = may_be & (least == tick) & (most == tick)
        scales = old.scales.copy()
        scales[_gaps(old)] = np.where(is_ticks, 0, FLAG_SCALE)
        centres, mean, std = old.centres.copy(), old.mean.copy(), old.std.copy()
        centres[np.flatnonzero(np.isin(old.level_columns, columns[is_ticks]))] = 0
        numbers = np.isin(old.number_columns, columns[is_ticks])
        mean[numbers], std[numbers] = 0, 1 / FLAG_SCALE
        encoding = old._replace(scales=scales, centres=centres, mean=mean, std=std)
        return self._replace(encoding=encoding)

    def _moments(self, columns: np.ndarray, shares: np.ndarray) -> scaling.Moments:
        encoding = self.encoding
        if len(encoding.number_columns) < len(columns):
            columns = columns[encoding.number_columns]
        shares = shares[encoding.number_columns]
        if (shares == 1).all():
            return scaling.robust_moments(columns)
        if columns.shape[1] < _SETTLING_ROWS:  # so the rows before say what is wild
            reach = np.where(encoding.std > 0, scaling.FENCE * encoding.std, np.inf)
            low, high = encoding.mean - reach, encoding.mean + reach
            columns = columns.clip(low[:, None], high[:, None])
        old = np.nan_to_num(encoding.mean), encoding.std
        return scaling.pool_moments(old, scaling.robust_moments(columns), shares)

    def _quantiles(self, columns: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """A stream has the extremes of all its pieces, and the mean of their others."""
        new, old = scaling.quantiles(columns, _LEVELS), self.quantiles
        if not self.rows:
            return new
        if columns.shape[1] < _SETTLING_ROWS:  # too few to have quantiles of their own
            shares = np.floor(shares)
        merged = old + shares[:, None] * (new - old)
        merged = np.where(np.isnan(old), new, np.where(np.isnan(new), old, merged))
        merged[:, 0] = np.fmin(old[:, 0], new[:, 0])
        merged[:, -1] = np.fmax(old[:, -1], new[:, -1])
        return merged


def input_places(old: Encoding, new: Encoding) -> np.ndarray:
    """Where each input of an encoding stands once that has grown."""
    places = [np.searchsorted(new.number_columns, old.number_columns)]
    starts = np.cumsum([len(columns) for columns in new.kinds])
    for start, columns in zip(starts, old.kinds[1:], strict=False):
        places.append(start + np.arange(len(columns)))
    return np.concatenate(places)


def _gaps(encoding: Encoding) -> slice:
    """Where the gap flags stand among the centres and scales."""
    first = len(encoding.level_columns)
    return slice(first, first + len(encoding.gap_columns))


def _means(encoding: Encoding, cells: np.ndarray) -> np.ndarray:
    """The mean of each indicator, over the rows where it is known."""
    sums, counts = np.zeros((2, len(encoding.scales)))
    for part in chunks(len(cells), len(sums) + 1):
        values = indicators(encoding, cells[part])
        sums += np.fmax(values, 0).sum(axis=1)
        counts += np.count_nonzero(values == values, axis=1)
    return sums / np.maximum(counts, 1)
