"""What the network remembers of its training values, in the user's own units."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skbcnet._export.preparation.columns import Column, Lookup, Power
from skbcnet._export.preparation.model import Model
from skbcnet._export.preparation.steps import Stage

# A probability moves by about the rounding of a value over its column's spread.
_TOLERABLE_ROUNDING = 3e-5


class Range(NamedTuple):
    quantiles: np.ndarray  # least, 2.5%, median, 97.5%, most; NaN where unknown
    spread: float


Ranges = dict[int, Range]  # by source


def field_ranges(
    model: Model, before_stage: Callable[[Stage, Ranges], list[Range]]
) -> Ranges:
    """The range of each source that reaches the network as a number.

    `before_stage` gives the ranges of a stage's columns, if it can.
    """
    network = model.network
    quantiles = np.insert(network.ranges, 2, network.typical, axis=0).T
    ranges: Ranges = {}
    encoding = network.encoding
    for j, spread in zip(encoding.number_columns, encoding.divisors, strict=True):
        ranges |= _before(model.columns[j], Range(quantiles[j], spread))
    for stage in reversed(model.stages):
        known = before_stage(stage, ranges)
        for column, found in zip(stage.columns, known, strict=False):
            ranges |= _before(column, found)
    return ranges


def check_float32_suffices(model: Model, remedy: str) -> None:
    for source, (quantiles, spread) in field_ranges(model, _roughly_before).items():
        with np.errstate(over="ignore"):
            rounding = np.abs(quantiles - quantiles.astype(np.float32))
        # Far out in a tail, a large rounding is still small beside the distance.
        reach = np.fmax(spread, np.abs(quantiles - quantiles[2]) / 3)
        if source < model.n_inputs and (rounding > _TOLERABLE_ROUNDING * reach).any():
            raise ValueError(
                f"Column {model.fields[source].name!r} varies by only {spread:.2g} "
                f"around {quantiles[2]:.9g}, which float32 is too coarse for. {remedy}"
            )


def _before(column: Column, after: Range) -> Ranges:
    if isinstance(column, Power):
        if not (inner := _before(column.after, after)):
            return {}
        return _before(column.before, _rough(column.undo(inner[0].quantiles)))
    if isinstance(column, Lookup) or not column.slope:
        return {}
    quantiles = after.quantiles
    if column.gap_is_made_up:
        quantiles = np.where(np.isclose(quantiles, column.gap), np.nan, quantiles)
    quantiles = (quantiles - column.shift) / column.slope
    # Undoing a shift leaves a trace of rounding where the value was 0.
    quantiles[np.abs(quantiles * column.slope) < 1e-7 * abs(column.shift)] = 0
    order = 1 if column.slope > 0 else -1
    return {column.source: Range(quantiles[::order], after.spread / abs(column.slope))}


def _rough(quantiles: np.ndarray) -> Range:
    width = np.fmax.reduce(quantiles) - np.fmin.reduce(quantiles)
    return Range(quantiles, width / 4 or 1)


def _roughly_before(stage: Stage, ranges: Ranges) -> list[Range]:
    """Good enough to judge precision by, though not to show."""
    after = [ranges[source] for source in stage.outputs if source in ranges]
    if len(after) < len(stage.outputs):
        return []
    if hasattr(stage.step, "missing_values"):  # an imputer leaves the values alone
        return after
    try:
        with warnings.catch_warnings(action="ignore"):  # of feature names
            rows = stage.step.inverse_transform(np.array([r[0] for r in after]).T)
        columns = np.sort(np.asarray(rows, float).T)
    except (AttributeError, ValueError, TypeError):  # it cannot be undone
        return []
    return [_rough(values) for values in columns]
