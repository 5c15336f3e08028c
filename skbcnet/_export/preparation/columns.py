"""A column inside a Pipeline, as a function of the one column that it comes from."""

from collections.abc import Callable
from math import inf, isinf, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import boxcox, boxcox1p, inv_boxcox, inv_boxcox1p

REFUSED = inf  # what a value becomes where a step would raise; no network takes it
STRANGER = object()  # stands for every value that a lookup does not list


class Curve(NamedTuple):
    """`slope * x + shift`, kept within `low` and `high`; `gap` where x is missing.

    Any run of scalers, imputers and indicators comes down to this.
    """

    source: int
    slope: float = 1.0
    shift: float = 0.0
    low: float = -inf
    high: float = inf
    gap: Any = nan
    marker: Any = nan  # a value that also means missing
    gap_is_made_up: bool = False  # a constant, which need not be like any patient's

    @property
    def is_raw(self) -> bool:
        """Whether it at most fills gaps, so that it may hold text."""
        return (self.slope, self.shift, self.low, self.high) == (1, 0, -inf, inf)

    def __call__(self, value: Any) -> Any:
        if pd.isna(value) or value == self.marker:
            return self.gap
        if self.is_raw or value == REFUSED:
            return value
        moved = self.slope * value if self.slope else 0
        return min(max(moved + self.shift, self.low), self.high)

    def then(self, after: "Curve | Power") -> Any:
        if isinstance(after, Power):
            return after._replace(before=self.then(after.before))
        has_marker = not pd.isna(after.marker)
        if has_marker and not (self.is_raw and pd.isna(self.gap)):
            raise NotImplementedError  # the marker is not one of the source's values
        slope, shift = self.slope * after.slope, self.shift * after.slope + after.shift
        ends = [
            end * after.slope + after.shift if after.slope else after.shift
            for end in (self.low, self.high)
        ]
        low, high = (min(max(end, after.low), after.high) for end in sorted(ends))
        return Curve(
            self.source,
            slope,
            shift,
            low,
            high,
            self.gap if _is_refused(self.gap) else after(self.gap),
            after.marker if has_marker else self.marker,
            after.gap_is_made_up if pd.isna(self.gap) else self.gap_is_made_up,
        )


class Power(NamedTuple):
    """A curve, then a power as Box and Cox write it, then another curve.

    The exponent 0 is the logarithm. If `is_signed`, it is Yeo and Johnson's power,
    which also takes 0 and negative values.
    """

    exponent: float
    is_signed: bool = False
    before: Curve = Curve(0)
    after: Curve = Curve(0)

    @property
    def source(self) -> int:
        return self.before.source

    def __call__(self, value: Any) -> float:
        x = self.before(value)
        if _is_refused(x) or (x <= 0 and not self.is_signed):
            return REFUSED
        return self.after(float(self._apply(boxcox, boxcox1p, x)))

    def undo(self, values: np.ndarray) -> np.ndarray:
        """From what goes into `after`, back to what comes out of `before`."""
        return self._apply(inv_boxcox, inv_boxcox1p, values)

    def _apply(self, plain: np.ufunc, signed: np.ufunc, x: Any) -> np.ndarray:
        if not self.is_signed:
            return plain(x, self.exponent)
        exponents = np.where(x < 0, 2 - self.exponent, self.exponent)
        return np.sign(x) * signed(np.abs(x), exponents)

    def then(self, after: "Curve | Power") -> "Power":
        if isinstance(after, Power):
            raise NotImplementedError
        return self._replace(after=self.after.then(after))


class Lookup(NamedTuple):
    """A number for each of some `choices`, for a gap and for a `STRANGER`."""

    source: int
    choices: list[Any]
    function: Callable[[Any], float] | Curve
    # If other case and spaces make no other category: the place of each known spelling.
    spellings: dict[str, int] | None = None

    def __call__(self, value: Any) -> float:
        return self.function(value)

    def then(self, after: "Column") -> "Lookup":
        def function(value: Any) -> float:
            return REFUSED if _is_refused(inner := self(value)) else after(inner)

        return self._replace(function=function)


Column = Curve | Power | Lookup


def looked_up(column: Column, lookup: Lookup) -> Lookup:
    """Apply a lookup, whatever its own source, to a column."""
    if isinstance(column, Lookup):
        return column.then(lookup)
    if isinstance(column, Power) or not column.is_raw:
        raise NotImplementedError  # the choices are not the source's values
    choices = lookup.choices + ([] if pd.isna(column.marker) else [column.marker])
    start = lookup._replace(source=column.source, choices=choices, function=column)
    return start.then(lookup)


def _is_refused(value: Any) -> bool:
    return isinstance(value, float) and isinf(value)
