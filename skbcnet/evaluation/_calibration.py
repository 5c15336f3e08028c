"""Calibration slope and intercept, with intervals from a jackknife over patients."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, stdtrit

from skbcnet.evaluation._proportions import UNDEFINED, Interval


def calibration_slope(
    truth: NDArray, log_odds: NDArray, patients: NDArray, confidence: float
) -> Interval:
    """Regress the outcome on the predicted log odds. Below 1 is overconfident."""
    positives, negatives = log_odds[truth], log_odds[~truth]
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        return UNDEFINED  # Without overlap, no finite slope fits best.
    design = np.column_stack([np.ones(len(truth)), log_odds - log_odds.mean()])
    return _last_coefficient(design, 0.0, truth, patients, confidence)


def calibration_intercept(
    truth: NDArray, log_odds: NDArray, patients: NDArray, confidence: float
) -> Interval:
    """Find the shift in log odds that makes the mean risk right."""
    design = np.ones((len(truth), 1))
    return _last_coefficient(design, log_odds, truth, patients, confidence)


def _last_coefficient(
    design: NDArray,
    offset: NDArray | float,
    truth: NDArray,
    patients: NDArray,
    confidence: float,
) -> Interval:
    """Fit a logistic regression; give its last coefficient with an interval."""

    def loss(coef: NDArray) -> tuple[float, NDArray]:
        z = design @ coef + offset
        return np.sum(np.logaddexp(0, z) - truth * z), (expit(z) - truth) @ design

    def row_curvatures(coef: NDArray) -> NDArray:
        z = design @ coef + offset
        return expit(z) * expit(-z)

    coef = minimize(
        loss,
        np.zeros(design.shape[1]),
        jac=True,
        hess=lambda coef: (design.T * row_curvatures(coef)) @ design,
        method="trust-exact",
        options={"gtol": 1e-7},
    ).x

    def per_patient(rows: NDArray) -> NDArray:
        return np.column_stack([np.bincount(patients, column) for column in rows.T])

    gradients = per_patient(design * (truth - expit(design @ coef + offset))[:, None])
    weighted = design * row_curvatures(coef)[:, None]
    curvatures = np.stack([per_patient(weighted * c[:, None]) for c in design.T], 1)
    total = curvatures.sum(axis=0)
    # One Newton step stands in for the fit without each patient. The factor keeps
    # that step finite where a single patient holds all the information.
    shifts = np.linalg.solve(total - (1 - 1e-6) * curvatures, gradients[..., None])
    variance = np.sum(shifts[:, -1] ** 2)
    variance = max(variance, np.linalg.inv(total)[-1, -1])
    reach = stdtrit(len(shifts) - 1, (1 + confidence) / 2) * np.sqrt(variance)
    return Interval(coef[-1], coef[-1] - reach, coef[-1] + reach)
