"""Metrics of yes-or-no decisions: shares, counts, predictive values, net benefit."""

import numpy as np
from numpy.typing import NDArray

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._metric import Metric
from skbcnet.evaluation._proportions import (
    Interval,
    predictive_value,
    proportion,
    wilson,
)


class Share(Metric):
    """The share of `hits` among some rows; times a `total`, it is a count."""

    def __init__(
        self, hits: NDArray, among: NDArray | None = None, total: int = 1
    ) -> None:
        self.hits, self.total, self.bounds = hits, total, (0, total)
        self.among = np.ones(len(hits), bool) if among is None else among
        self.size = np.count_nonzero(self.among)
        if self.size:
            self.estimate = np.count_nonzero(hits & self.among) * total / self.size

    def influence(self) -> NDArray:
        return self.among * (self.hits * self.total - self.estimate) / self.size

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        share = proportion(self.hits[self.among], patients[self.among], confidence)
        return Interval(
            self.estimate, share.lower * self.total, share.upper * self.total
        )

    def support(self, patients: NDArray) -> int:
        return count_patients(patients[self.among])

    def unseen(self, patients: NDArray, confidence: float) -> float:
        return wilson(0, self.support(patients), confidence).upper * self.total


class PredictiveValue(Metric):
    """Bayes' rule on the rates of one result with and without a condition."""

    bounds = (0, 1)

    def __init__(self, result: NDArray, condition: NDArray, prior: float) -> None:
        self.right, self.wrong = Share(result, condition), Share(result, ~condition)
        self.prior = prior
        true = prior * self.right.estimate
        self.rate = true + (1 - prior) * self.wrong.estimate
        if self.rate > 0:
            self.estimate = true / self.rate

    def influence(self) -> NDArray:
        gain = self.prior * (1 - self.estimate) * self.right.influence()
        loss = (1 - self.prior) * self.estimate * self.wrong.influence()
        return (gain - loss) / self.rate

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        return predictive_value(
            self.right.interval(patients, confidence),
            self.wrong.interval(patients, confidence),
            self.prior,
        )

    def support(self, patients: NDArray) -> int:
        return min(self.right.support(patients), self.wrong.support(patients))

    def unseen(self, patients: NDArray, confidence: float) -> float:
        lost = (1 - self.prior) * self.wrong.unseen(patients, confidence)
        return self.estimate * lost / (self.rate + lost)


class NetBenefit(Metric):
    """True positives per row, less false positives weighted by the odds of a risk."""

    def __init__(self, truth: NDArray, flagged: NDArray, risk: float) -> None:
        self.found, self.alarms = Share(truth & flagged), Share(~truth & flagged)
        self.odds = risk / (1 - risk)
        self.estimate = self.found.estimate - self.odds * self.alarms.estimate
        self.bounds = (-self.odds, 1)

    def influence(self) -> NDArray:
        return self.found.influence() - self.odds * self.alarms.influence()

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        """Recover the limits from those of the two shares, and their correlation."""
        parts = self.found, self.alarms
        gains, losses = (np.bincount(patients, part.influence()) for part in parts)
        spread = np.sqrt((gains @ gains) * (losses @ losses))
        correlation = gains @ losses / spread if spread else 0.0
        found, alarms = (part.interval(patients, confidence) for part in parts)
        a = np.abs(np.subtract([found.lower, found.upper], found.estimate))
        b = np.abs(np.subtract([alarms.upper, alarms.lower], alarms.estimate))
        b *= self.odds
        down, up = np.sqrt(np.abs(a**2 + b**2 - 2 * correlation * a * b))
        return Interval(self.estimate, self.estimate - down, self.estimate + up)

    def unseen(self, patients: NDArray, confidence: float) -> float:
        return min(1, self.odds) * self.found.unseen(patients, confidence)
