"""Metrics of how well scores rank: the area under the ROC curve, average precision."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, stdtrit

from skbcnet.evaluation._metric import Metric, patient_variance, smaller_class
from skbcnet.evaluation._proportions import Interval, wilson


class Ranks:
    """How many rows of each class stand at each distinct score, from the highest."""

    def __init__(self, truth: NDArray, scores: NDArray) -> None:
        self.truth = truth
        self.levels = np.unique(-scores, return_inverse=True)[1]
        self.positives = np.bincount(self.levels, truth)
        self.negatives = np.bincount(self.levels, ~truth)

    def spread_out(self, if_positive: NDArray, if_negative: NDArray) -> NDArray:
        """Give each row the value for its class and score."""
        return np.where(self.truth, if_positive[self.levels], if_negative[self.levels])


class _Ranking(Metric):
    """A metric of the ranks, with its interval on the logit scale."""

    bounds = (0, 1)
    ranks: Ranks

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        share, fewest = self.estimate, self.support(patients)
        error = np.sqrt(patient_variance(self.influence(), patients))
        if error < 1e-12 or fewest == 1:
            # A perfect score, or a class of one patient, shows no spread.
            return wilson(share, fewest, confidence)
        reach = stdtrit(fewest - 1, (1 + confidence) / 2) * error / (share - share**2)
        return Interval(share, *expit(logit(share) + np.array([-reach, reach])))

    def unseen(self, patients: NDArray, confidence: float) -> float:
        if self.estimate < 1 - 1e-12:
            return 0.0
        return wilson(0, self.support(patients), confidence).upper

    def support(self, patients: NDArray) -> int:
        return smaller_class(self.ranks.truth, patients)


class RocArea(_Ranking):
    """The chance that a positive row outscores a negative one. Ties count half."""

    def __init__(self, ranks: Ranks) -> None:
        self.ranks = ranks
        positives, negatives = ranks.positives, ranks.negatives
        self.sizes = positives.sum(), negatives.sum()
        self.beats = 1 - (negatives.cumsum() - negatives / 2) / self.sizes[1]
        self.beaten = (positives.cumsum() - positives / 2) / self.sizes[0]
        self.estimate = positives @ self.beats / self.sizes[0]

    def influence(self) -> NDArray:
        """Give DeLong's components, scaled so that the variance is DeLong's."""
        positive, negative = (np.sqrt(max(n * (n - 1), 1)) for n in self.sizes)
        return self.ranks.spread_out(
            (self.beats - self.estimate) / positive,
            (self.beaten - self.estimate) / negative,
        )


class AveragePrecision(_Ranking):
    """The mean, over the positive rows, of the precision at each one's score."""

    def __init__(self, ranks: Ranks) -> None:
        self.ranks = ranks
        self.flagged = (ranks.positives + ranks.negatives).cumsum()
        self.precision = ranks.positives.cumsum() / self.flagged
        self.estimate = ranks.positives @ self.precision / ranks.positives.sum()

    def influence(self) -> NDArray:
        """Give the change on leaving each row out: a jackknife, in closed form."""
        positives, precision = self.ranks.positives, self.precision
        # A row also moves the precision of each positive row at or below it.
        pull = 1 / np.maximum(self.flagged - 1, 1)
        gain, loss = (
            (positives * pull * share)[::-1].cumsum()[::-1]
            for share in (1 - precision, precision)
        )
        own = precision - pull * (1 - precision) - self.estimate
        size = positives.sum()
        changes = self.ranks.spread_out((own + gain) / max(size - 1, 1), -loss / size)
        return changes - changes.mean()
