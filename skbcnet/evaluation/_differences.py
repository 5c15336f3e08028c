"""The difference between two models on the same patients."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._decisions import Share
from skbcnet.evaluation._metric import FEW_PATIENTS, Metric


class Difference(NamedTuple):
    """A model's metric less the first model's."""

    difference: float = np.nan
    difference_lower: float = np.nan
    difference_upper: float = np.nan
    p_value: float = np.nan


def paired_difference(
    metric: Metric, first: Metric, patients: NDArray, added: float, confidence: float
) -> Difference:
    """Test a difference, with any variance that retraining has `added`."""
    if metric.is_baseline:
        return Difference(0.0, 0.0, 0.0, 1.0)
    difference = metric.estimate - first.estimate
    n_patients = count_patients(patients)
    support = min(metric.support(patients), first.support(patients))
    if support < 2:
        return Difference(difference)
    squares = np.bincount(patients, metric.influence() - first.influence()) ** 2
    variance, freedom = squares.sum(), np.inf  # As in DeLong's test.
    if n_patients < len(patients) and squares @ squares > 0:
        # A few patients with many rows may hold most of the variance. For normal
        # parts, this gives the number of patients.
        freedom = min(3 * variance**2 / (squares @ squares), n_patients - 1)
        variance *= 1 + 1 / freedom
    elif isinstance(metric, Share) and isinstance(first, Share):
        # As in McNemar's test: the variance if there were no difference.
        variance += difference**2 / np.count_nonzero(metric.among | first.among)
    if support < FEW_PATIENTS:
        freedom = min(freedom, support - 1)
    t = stdtrit(freedom, (1 + confidence) / 2)
    unseen = min(side.unseen(patients, confidence) for side in (metric, first))
    error = max(np.sqrt(variance + added), unseen / t, 1e-12 * abs(first.estimate))
    p_value = 2 * stdtr(freedom, -abs(difference) / max(error, 1e-300))
    return Difference(
        difference, difference - t * error, difference + t * error, p_value
    )
