"""A fitted network as plain data, which prediction and every export read.

Columns become cells by the `Schema`, cells become inputs by the `Encoding`, and inputs
become probabilities by the `Layers`. A cell is a number, a category's code, `UNSEEN`,
or NaN for a gap.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

UNSEEN = -1  # the cell of a category that training did not meet
CLIP = 3.0  # in standard deviations: far enough out to leave the bulk nearly linear
Z_LIMIT = 1e6  # the clip is flat long before this, and its square cannot overflow


class Schema(NamedTuple):
    """Which columns, by position, hold categories. The others hold numbers."""

    categories: dict[int, list[str]]  # the name of each code
    codes: dict[int, dict[str, int]]  # of each spelling met, and of its `category_key`
    comma_columns: list[int]  # numbers that came as text with a decimal comma
    truth_columns: Sequence[int] = ()  # numbers that came as True and False


class Encoding(NamedTuple):
    """The inputs, in this order: numbers, levels, gaps, ramps.

    A number is its cell, with `mean` for a gap. If `standardize`, that becomes the
    z-score, within `Z_LIMIT`, and then `z / sqrt(1 + (z / CLIP)**2)`.

    A level is 1 where its cell is its code, and a gap where its cell is NaN; else they
    are 0. A ramp rises straight from 0 at its start to 1 at its end. These three are
    then shifted by `centres` and multiplied by `scales`; but a level or a ramp whose
    cell is a gap or `UNSEEN` ends as 0, which is its average.
    """

    standardize: bool
    number_columns: np.ndarray
    mean: np.ndarray  # of each number
    std: np.ndarray  # of each number; 0 divides as 1
    level_columns: np.ndarray
    level_codes: np.ndarray
    gap_columns: np.ndarray
    ramp_columns: np.ndarray
    ramp_starts: np.ndarray
    ramp_ends: np.ndarray
    centres: np.ndarray  # of the levels, gaps and ramps
    scales: np.ndarray

    @property
    def divisors(self) -> np.ndarray:
        return np.where(self.std > 0, self.std, 1.0)

    @property
    def kinds(self) -> tuple[np.ndarray, ...]:
        """The columns that the numbers, levels, gaps and ramps come from."""
        indicators = self.level_columns, self.gap_columns, self.ramp_columns
        return self.number_columns, *indicators

    @property
    def sources(self) -> np.ndarray:
        """The column that each input comes from."""
        return np.concatenate(self.kinds)


class Layers(NamedTuple):
    """Members of one shape. The prediction is the mean of their probabilities.

    Two classes have one output, the log-odds of the second; more have a softmax.
    """

    coefs: list[np.ndarray]  # each (members, inputs, units)
    intercepts: list[np.ndarray]  # each (members, units)
    activation: str  # after each layer but the last
    linear: np.ndarray | None  # (inputs, outputs): added to each member's logits


class Description(NamedTuple):
    """All that it takes to predict and explain. It holds no patient's row."""

    classes: np.ndarray
    names: np.ndarray | None  # of the columns
    schema: Schema
    encoding: Encoding
    layers: Layers
    typical: np.ndarray  # a cell for each column: the median or commonest category
    ranges: np.ndarray  # (4, columns): least, 2.5%, 97.5%, most; NaN where unknown
