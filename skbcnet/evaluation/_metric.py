"""What every row of a report provides."""

import numpy as np
from numpy.typing import NDArray

from skbcnet._shared.patients import count_patients
from skbcnet.evaluation._proportions import UNDEFINED, Interval

# With fewer patients than this in a class, large-sample formulas need care.
FEW_PATIENTS = 10


class Metric:
    """A metric measured on some rows. This base stands for an undefined one."""

    estimate: float = np.nan
    # The least and the greatest value that it can take.
    bounds: tuple[float, float] = (-np.inf, np.inf)
    # A baseline is the same for every model.
    is_baseline = False

    def influence(self) -> NDArray:
        """Give each row's part in the estimate's error, to first order.

        Summed by patient, the parts' squares add up to the variance. Subtracted
        between models, they pair a comparison; summed by block, they show what
        retraining changes.
        """
        raise NotImplementedError

    def interval(self, patients: NDArray, confidence: float) -> Interval:
        """Give the interval for a fixed model and new patients."""
        return UNDEFINED

    def support(self, patients: NDArray) -> int:
        """Count the patients of the smallest class or kind that it rests on."""
        return count_patients(patients)

    def unseen(self, patients: NDArray, confidence: float) -> float:
        """Say how far another model could be, though it agrees on every row here."""
        return 0.0


def patient_variance(influence: NDArray, patients: NDArray) -> float:
    """Give the variance of an estimate from its rows' influence."""
    return float(np.sum(np.bincount(patients, influence) ** 2))


def pooled(patients: NDArray, most: int, rng: np.random.Generator) -> NDArray:
    """Deal many patients into `most` lots, which are as independent as they are."""
    count = patients.max() + 1
    return patients if count <= most else (rng.permutation(count) % most)[patients]


def smaller_class(truth: NDArray, patients: NDArray) -> int:
    """Count the patients with a positive row or, if fewer, with a negative one."""
    return min(count_patients(patients[truth]), count_patients(patients[~truth]))
