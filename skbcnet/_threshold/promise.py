"""The binomial bound: how many patients it takes, and which threshold it allows."""

from math import ceil, log
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binom

from skbcnet._shared.checks import check_number

# The last digits of a score depend on the batch it is in: by up to this many steps of
# its floating-point type.
_ROUNDING_STEPS = 256
# A sum of weights may fall this far short of the share that it equals on paper.
_SUM_ROUNDING = 1e-12


class Promise:
    """A sensitivity to reach with some confidence; with None, at face value."""

    def __init__(self, sensitivity: float, confidence: float | None) -> None:
        if not (confidence is None and sensitivity == 1):
            check_number("sensitivity", sensitivity, Real, "(0, 1)")
        self.sensitivity = sensitivity
        self.confidence = check_number("confidence", confidence, Real, "(0, 1)", [None])

    @property
    def needed(self) -> int:
        """The positive patients that it takes if none of them is missed."""
        if self.confidence is None:
            return 1
        return ceil(log(1 - self.confidence) / log(self.sensitivity))

    def default_share(self, available: int) -> float:
        """Choose the share of positive patients to hold out: a third, up to half."""
        if self.confidence is None:
            return 1 / 3
        # Between two steps of the bound, more patients only lower the threshold.
        sizes = np.arange(available // 3, available // 2 + 1)
        ranks = self._safe_rank(sizes)
        if ranks[-1] > ranks[0]:
            return sizes[np.argmax(ranks > ranks[0])] / available
        return 1 / 3 if ranks[0] else 1 / 2

    def threshold(self, scores: NDArray, weights: NDArray, patients: NDArray) -> float:
        """Give the highest threshold that the held-out positive rows allow."""
        lowest = pd.Series(scores).groupby(patients).min().to_numpy()
        order = np.argsort(lowest)
        if self.confidence is None:
            weight = pd.Series(weights).groupby(patients).mean().to_numpy()[order]
            found = weight[::-1].cumsum()[::-1] / weight.sum()
            rank = np.sum(found >= self.sensitivity - _SUM_ROUNDING)
        else:
            rank = self._safe_rank(len(lowest))
        score = lowest[order[max(int(rank), 1) - 1]]
        return float(score - _ROUNDING_STEPS * np.spacing(abs(score)) * (score != 0))

    def _safe_rank(self, n_positives: Any) -> Any:
        """Count how many of the lowest scores would each keep the promise."""
        return binom.ppf(1 - self.confidence, n_positives, 1 - self.sensitivity)
