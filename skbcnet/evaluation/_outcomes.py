"""A model's predictions beside the truth, and the metrics that they define."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from skbcnet.evaluation._bootstrap import MeanLoss
from skbcnet.evaluation._calibration import EPS, calibration_metrics
from skbcnet.evaluation._decisions import NetBenefit, PredictiveValue, Share
from skbcnet.evaluation._metric import Metric
from skbcnet.evaluation._ranking import AveragePrecision, Ranks, RocArea

_ROWS = (
    *("true_positives", "false_negatives", "false_positives", "true_negatives"),
    *("sensitivity", "specificity", "ppv", "npv", "accuracy", "majority_baseline"),
    *("roc_auc", "average_precision", "brier_score", "log_loss"),
    *("calibration_slope", "calibration_intercept", "observed_over_expected"),
)


@dataclass(frozen=True)
class OneAgainstRest:
    """For each row: has it the class, its score, and is it flagged."""

    truth: NDArray
    scores: NDArray
    # None for a marker without a threshold.
    flagged: NDArray | None
    # Whether the scores are a marker's, and so no probabilities.
    marker: bool

    def take(self, rows: NDArray) -> Self:
        flagged = None if self.flagged is None else self.flagged[rows]
        return replace(
            self, truth=self.truth[rows], scores=self.scores[rows], flagged=flagged
        )

    @cached_property
    def losses(self) -> dict[str, MeanLoss]:
        """The metrics that need resamples, which all models and classes share."""
        if self.marker or not len(self.truth):
            return {}
        likelihoods = np.where(self.truth, self.scores, 1 - self.scores)
        return {
            "brier_score": MeanLoss((self.scores - self.truth) ** 2, most=1),
            "log_loss": MeanLoss(-np.log(likelihoods.clip(EPS)), most=-np.log(EPS)),
        }

    def measure(
        self, n_rows: int, prevalence: float | None, risks: Sequence[float]
    ) -> dict[str, Metric]:
        """Give every row of a report. Counts are out of `n_rows`."""
        truth = self.truth
        metrics = dict.fromkeys(_ROWS, Metric())
        metrics["majority_baseline"] = _majority(truth)
        if self.flagged is not None:
            metrics |= _decision_metrics(truth, self.flagged, n_rows, prevalence)
        if truth.any() and not truth.all():
            ranks = Ranks(truth, self.scores)
            metrics["roc_auc"] = RocArea(ranks)
            metrics["average_precision"] = AveragePrecision(ranks)
        if not self.marker:
            metrics |= self.losses | calibration_metrics(truth, self.scores)
        for risk in risks:
            flagged = self.flagged if self.marker else self.scores >= risk
            metrics[f"net_benefit_at_{risk}"] = (
                Metric() if flagged is None else NetBenefit(truth, flagged, risk)
            )
            metrics[f"refer_all_at_{risk}"] = _baseline(
                NetBenefit(truth, np.ones_like(truth), risk)
            )
        return metrics


@dataclass(frozen=True)
class Overall:
    """For each row: its class among several, and the class that it was given."""

    truth: NDArray
    decisions: NDArray
    losses: ClassVar[dict[str, MeanLoss]] = {}

    def take(self, rows: NDArray) -> Self:
        return replace(self, truth=self.truth[rows], decisions=self.decisions[rows])

    def measure(self, *_: object) -> dict[str, Metric]:
        return {
            "accuracy": Share(self.truth == self.decisions),
            "majority_baseline": _majority(self.truth),
        }


Outcome = OneAgainstRest | Overall


def _baseline(metric: Metric) -> Metric:
    metric.is_baseline = True
    return metric


def _majority(truth: NDArray) -> Metric:
    return _baseline(Share(truth == np.bincount(truth, minlength=1).argmax()))


def _decision_metrics(
    truth: NDArray, flagged: NDArray, n_rows: int, prevalence: float | None
) -> dict[str, Metric]:
    right = truth == flagged
    metrics: dict[str, Metric] = {
        "true_positives": Share(truth & flagged, total=n_rows),
        "false_negatives": Share(truth & ~flagged, total=n_rows),
        "false_positives": Share(~truth & flagged, total=n_rows),
        "true_negatives": Share(~truth & ~flagged, total=n_rows),
        "sensitivity": Share(right, among=truth),
        "specificity": Share(right, among=~truth),
        "ppv": Share(right, among=flagged),
        "npv": Share(right, among=~flagged),
        "accuracy": Share(right),
    }
    if prevalence is not None:
        metrics["ppv"] = PredictiveValue(flagged, truth, prevalence)
        metrics["npv"] = PredictiveValue(~flagged, ~truth, 1 - prevalence)
    return metrics
