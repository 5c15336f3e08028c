"""Whether risks are right: slope, intercept, observed over expected, a smooth curve."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit, stdtrit

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._metric import (
    Metric,
    patient_variance,
    pooled,
    smaller_class,
)
from skbcnet.evaluation._proportions import UNDEFINED, Interval, wilson

EPS = np.finfo(float).eps
# Log odds span 72 in all, so limits this far from an estimate say nothing.
_NO_INFORMATION = 100
_KNOTS = 4
# The band leaves out more patients in so many lots, which moves its width by about 1%.
_MOST_LOTS = 5000
# Smaller risks look alike on the page, and must not bend the curve.
_LEAST_DRAWN = 1e-3


def log_odds_of(risks: NDArray) -> NDArray:
    """Give finite log odds, even for a risk of 0 or 1."""
    return logit(risks.clip(EPS, 1 - EPS))


def calibration_metrics(truth: NDArray, risks: NDArray) -> dict[str, Metric]:
    """Measure each of the three that the rows define."""
    metrics: dict[str, Metric] = {}
    if risks.any():
        metrics["observed_over_expected"] = ObservedOverExpected(truth, risks)
    if truth.all() or not truth.any() or np.all((risks == 0) | (risks == 1)):
        return metrics
    log_odds, ones = log_odds_of(risks), np.ones(len(truth))
    metrics["calibration_intercept"] = Coefficient(ones[:, None], truth, log_odds)
    positives, negatives = log_odds[truth], log_odds[~truth]
    # Without overlap, no finite slope fits best.
    if positives.min() < negatives.max() and negatives.min() < positives.max():
        design = np.column_stack([ones, log_odds - log_odds.mean()])
        metrics["calibration_slope"] = Coefficient(design, truth)
    return metrics


def calibration_band(
    truth: NDArray, risks: NDArray, patients: NDArray, confidence: float
) -> NDArray:
    """Give risks, and at each the smoothed share of positive rows with its limits.

    The curve is a logistic regression on a natural cubic spline of the log odds. It
    is empty where the risks take too few values to have a shape.
    """
    log_odds = log_odds_of(risks.clip(_LEAST_DRAWN, 1 - _LEAST_DRAWN))
    values = np.unique(log_odds.round(6))
    if len(values) < 2 * _KNOTS:
        return np.empty((4, 0))
    knots = np.quantile(values, np.linspace(0, 1, _KNOTS))
    basis = CubicSpline(knots, np.eye(_KNOTS), bc_type="natural")
    # A faint penalty keeps the curve finite where the classes do not overlap.
    fit = LogisticFit(basis(log_odds), truth, penalty=0.01)
    grid = np.linspace(np.quantile(log_odds, 0.01), np.quantile(log_odds, 0.99), 200)
    design = basis(grid)
    lots = pooled(patients, _MOST_LOTS, np.random.default_rng(0))
    variances = [
        np.vecdot(design @ covariance, design)
        for covariance in (fit.covariance(lots), np.linalg.inv(fit.curvature))
    ]
    t = stdtrit(count_patients(patients) - 1, (1 + confidence) / 2)
    curve, reach = design @ fit.coef, t * np.sqrt(np.maximum(*variances))
    return expit([grid, curve, curve - reach, curve + reach])


class LogisticFit:
    """A logistic regression by Newton's method, with each row's part in it."""

    def __init__(
        self,
        design: NDArray,
        truth: NDArray,
        offset: NDArray | float = 0.0,
        penalty: NDArray | float = 0.0,
    ) -> None:
        penalties = np.diag(np.zeros(design.shape[1]) + penalty + 1e-12)

        def loss(coef: NDArray) -> float:
            z = design @ coef + offset
            softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
            return np.sum(softplus - truth * z) + coef @ penalties @ coef / 2

        design, coef = np.asfortranarray(design), np.zeros(design.shape[1])
        lowest = loss(coef)
        for _ in range(100):
            risks = expit(design @ coef + offset)
            self.residuals, self.weights = truth - risks, risks * (1 - risks)
            self.curvature = (design.T * self.weights) @ design + penalties
            gradient = self.residuals @ design - penalties @ coef
            step = np.linalg.lstsq(self.curvature, gradient)[0]
            if step @ gradient < 1e-10:
                break
            while (trial := loss(coef + step)) > lowest + 1e-9:
                step /= 2
            coef, lowest = coef + step, trial
        self.design, self.coef = design, coef

    def covariance(self, patients: NDArray) -> NDArray:
        """Give the coefficients' covariance, from a jackknife over patients."""

        def per_patient(rows: NDArray) -> NDArray:
            sums = [np.bincount(patients, rows * column) for column in self.design.T]
            return np.column_stack(sums)

        gradients = per_patient(self.residuals)
        own = np.stack([per_patient(self.weights * c) for c in self.design.T], 1)
        # One Newton step stands in for the fit without each patient. The factor keeps
        # that step finite where a single patient holds all the information.
        others = self.curvature - (1 - 1e-6) * own
        shifts = np.linalg.solve(others, gradients[..., None])[..., 0]
        return shifts.T @ shifts


class Coefficient(Metric):
    """The last coefficient of a logistic regression of the outcome."""

    def __init__(
        self, design: NDArray, truth: NDArray, offset: NDArray | float = 0.0
    ) -> None:
        self.truth, self.fit = truth, LogisticFit(design, truth, offset)
        self.estimate = self.fit.coef[-1]
        self.inverse = np.linalg.pinv(self.fit.curvature, rtol=0)[-1]

    def influence(self) -> NDArray:
        return self.fit.design @ self.inverse * self.fit.residuals

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        variance = max(self.fit.covariance(patients)[-1, -1], self.inverse[-1])
        t = stdtrit(count_patients(patients) - 1, (1 + confidence) / 2)
        if not (reach := t * np.sqrt(variance)) < _NO_INFORMATION:
            return UNDEFINED
        return Interval(self.estimate, self.estimate - reach, self.estimate + reach)

    def support(self, patients: NDArray) -> int:
        return smaller_class(self.truth, patients)


class ObservedOverExpected(Metric):
    """The number of positive rows, over the sum of the risks."""

    bounds = (0, np.inf)

    def __init__(self, truth: NDArray, risks: NDArray) -> None:
        self.truth, self.risks = truth, risks
        self.estimate = truth.sum() / max(risks.sum(), EPS)

    def influence(self) -> NDArray:
        return (self.truth - self.estimate * self.risks) / max(self.risks.sum(), EPS)

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        """Give an interval on the log scale; Wilson's, where that shows no spread."""
        error = np.sqrt(patient_variance(self.influence(), patients))
        n_positives = self.support(patients)
        if error < 1e-12 or n_positives < 2 or self.truth.all():
            observed = wilson(self.truth.mean(), count_patients(patients), confidence)
            return Interval(*np.divide(observed, max(self.risks.mean(), EPS)))
        reach = stdtrit(n_positives - 1, (1 + confidence) / 2) * error / self.estimate
        return Interval(*self.estimate * np.exp([0, -reach, reach]))

    def support(self, patients: NDArray) -> int:
        return count_patients(patients[self.truth])
