"""How much a cross-validated estimate would change with other training patients.

The patients are dealt into blocks, and the model is refitted without each pair of
blocks and tested on that pair. The fits that leave out one block are then a whole
cross-validation of the other patients, so together they are a jackknife of the
procedure. Nobody is drawn twice, and with ten blocks each fit trains on 80%.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from skbcnet._shared.patients import rarest_classes
from skbcnet._shared.splits import Split
from skbcnet.evaluation._metric import Metric
from skbcnet.evaluation._proportions import Interval, wilson
from skbcnet.evaluation._study import Study

# What the jackknife finds is noisy where fits differ erratically, as thresholds and
# searches do. These shares of the erratic variance, set by simulation, are its floor.
_ERRATIC_FITS, _ERRATIC_ROWS = 0.55, 0.1
# With fewer positive patients, no fit can spare more than its share of them.
_SCARCE = 20


class Blocks:
    """The patients, dealt into blocks; with `even`, as many positive ones in each."""

    def __init__(
        self, study: Study, count: int, rng: np.random.Generator, even: bool
    ) -> None:
        self.count = count
        self.of_row = _deal(study, count, rng, even)[study.patients]
        taken = np.bincount(self.of_row, minlength=count) > 0
        self.pairs = [p for p in combinations(range(count), 2) if taken[p,].any()]

    def splits(self) -> Iterator[Split]:
        for pair in self.pairs:
            tested = np.isin(self.of_row, pair)
            yield np.flatnonzero(~tested), np.flatnonzero(tested)

    def tested(self) -> tuple[NDArray, NDArray]:
        """List the tested rows of all fits, with a code for (own block, other)."""
        tests = [test for _, test in self.splits()]
        rows = np.concatenate(tests)
        own = self.of_row[rows]
        other = np.repeat(np.sum(self.pairs, axis=1), [*map(len, tests)]) - own
        return rows, own * self.count + other


class Reliance(NamedTuple):
    """How an estimate rests on its fits. For k folds: 1, 1 and 1/k."""

    training: float  # the variance from training rows, relative to using them all
    overlap: float  # how far the tested rows are trained on too
    one_fit: float  # the share of one fit's chance variance that is not averaged out


def reliance(splits: Sequence[Split], members: NDArray) -> Reliance:
    """Weigh the splits for an estimate on the rows of a mask."""
    n = len(members)
    tested, trained = np.zeros(n), np.zeros(n)
    shares = np.array([np.count_nonzero(members[test]) for _, test in splits], float)
    total = max(shares.sum(), 1)
    for (train, test), share in zip(splits, shares / total, strict=True):
        tested[test] += members[test] / total
        trained[train] += share / len(train)
    return Reliance(
        n * np.sum(trained**2), n * np.sum(tested * trained), shares @ shares / total**2
    )


def added_variance(
    influence: NDArray, cells: NDArray, n: int, weights: Reliance, confidence: float
) -> float:
    """Give the variance that retraining adds, from the refits of `n` blocks."""
    # table[i, j]: the part of block i in the error, when block j was left out too.
    table = (n - 1) * np.bincount(cells, influence, n * n).reshape(n, n)
    filled = 1 - np.eye(n)
    means = table.sum(axis=1) / (n - 1)
    changes = (table - means[:, None]) * filled
    absence = changes.sum(axis=0) * (n - 1) / (n * (n - 2))
    residuals = (changes - absence - absence[:, None] / (n - 1)) * filled
    freedom = n * n - 3 * n + 1
    noise = np.sum(residuals**2) / freedom
    # What a fit does to both of its blocks alike.
    common = np.sum(residuals * residuals.T) / freedom

    # Each block's part in the estimate as training rows, and as test rows.
    trained = -(n - 2) * absence
    tested = means - absence * (n - 2) / (n - 1)
    variance = trained @ trained * n / (n - 1) - (n - 1) * (n - 2) * noise
    covariance = trained @ tested * n / (n - 1)
    steady = weights.training * variance + 2 * weights.overlap * covariance
    level = (1 + confidence) / 2
    steady *= (stdtrit(n - 1, level) / ndtri(level)) ** 2
    erratic = (_ERRATIC_FITS + weights.one_fit) * common + _ERRATIC_ROWS * noise
    return max(steady, n * n * erratic, 0.0)


def widen(
    fixed: Interval, refitted: Metric, variance: float, confidence: float
) -> Interval:
    """Add a variance to an interval. Near a bound, it reaches mostly away from it."""
    estimate, (least, most) = fixed.estimate, refitted.bounds
    down = up = ndtri((1 + confidence) / 2) * np.sqrt(variance)
    span = most - least
    spread = (refitted.estimate - least) * (most - refitted.estimate)
    if variance > 0 and 0 < spread < np.inf:
        share = np.clip((estimate - least) / span, 0, 1)
        _, lower, upper = wilson(share, spread / variance, confidence)
        down, up = span * (share - lower), span * (upper - share)
    lower = estimate - np.hypot(estimate - fixed.lower, down)
    upper = estimate + np.hypot(fixed.upper - estimate, up)
    return Interval(estimate, max(lower, least), min(upper, most))


def _deal(study: Study, count: int, rng: np.random.Generator, even: bool) -> NDArray:
    """Give each patient a block, so that the classes' ratios vary as chance has it.

    Equal ratios would hide how the prevalence moves a model. Two classes trade places,
    as blocks of unequal size would move it too. But where the positive patients must
    be dealt evenly, the others vary for both.
    """
    trading = False
    if study.positive is None:
        strata = rarest_classes(study.codes, study.patients)
        spreads = np.maximum(np.bincount(strata), 1) ** -0.5
    else:
        strata = np.bincount(study.patients, study.codes == study.positive) > 0
        sizes = np.maximum(np.bincount(strata), 1)
        trading = not even and sizes[1] >= _SCARCE
        parts = sizes[::-1] / sizes.sum() if trading else np.array([1, 0])
        spreads = parts * np.sqrt(np.sum(1 / sizes))
    pattern = np.linspace(-1, 1, count)
    pattern *= np.sqrt(count) / pattern.std(ddof=1)
    blocks, swings = np.empty(len(strata), int), pattern
    for stratum, spread in enumerate(spreads):
        members = np.flatnonzero(strata == stratum)
        swings = -swings if trading and stratum else rng.permutation(pattern)
        shares = np.clip(1 + spread * swings, 0, 2)
        places = (rng.permutation(len(members)) + rng.random()) / max(len(members), 1)
        blocks[members] = np.searchsorted(shares.cumsum()[:-1] / shares.sum(), places)
    return blocks
