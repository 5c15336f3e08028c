"""Numbering patients, and dealing them out by class.

scikit-learn's group splitters refuse tiny classes, and are slow with many groups.
"""

from typing import Any

import numpy as np
import pandas as pd

# So few groups are centres or subgroups, and too few to resample.
_TOO_FEW_PATIENTS = 5


def patient_codes(groups: Any, n_rows: int) -> np.ndarray:
    """Number the patients from 0. Without groups, each row is a patient."""
    if groups is None:
        return np.arange(n_rows)
    if np.shape(groups) == (n_rows, 1):
        groups = np.asarray(groups)[:, 0]
    if np.shape(groups) != (n_rows,):
        raise ValueError(
            f"groups must name one patient for each of the {n_rows} rows, as "
            f"frame['patient'] does, but has shape {np.shape(groups)}."
        )
    codes, _ = pd.factorize(pd.Series(groups), sort=True)
    if codes.min() < 0:
        raise ValueError(f"Input groups contains NaN, in row {codes.argmin()}.")
    return codes


def study_patients(groups: Any, n_rows: int) -> np.ndarray:
    """Number the patients of a study, refusing groups that cannot be patients."""
    codes = patient_codes(groups, n_rows)
    count = codes.max() + 1
    if count <= _TOO_FEW_PATIENTS and count < n_rows:
        raise ValueError(
            f"groups are patients, but these {n_rows} rows have only {count} "
            "different value(s) in groups. Give each row's patient, or leave groups "
            "out if each patient has one row. Give centres or subgroups as by=, to "
            "report on each, or as centres=, to test on one at a time."
        )
    return codes


def count_patients(patients: np.ndarray) -> int:
    """Count the distinct codes."""
    return int(np.count_nonzero(np.bincount(patients)))


def rarest_classes(labels: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """A stratum for each patient: the class of theirs that most needs spreading."""
    commonness = np.bincount(labels).argsort(kind="stable").argsort()
    strata = np.full(patients.max() + 1, len(commonness))
    np.minimum.at(strata, patients, commonness[labels])
    return strata


def deal_folds(
    strata: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """A fold for each patient."""
    return _line_up(strata, rng) % n_folds


def hold_out(strata: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of patients: at least one of each stratum, but never its last."""
    sizes = np.bincount(strata)
    wanted = np.minimum(np.maximum(np.round(share * sizes), 1), sizes - 1)
    return _line_up(strata, rng) < (sizes.cumsum() - sizes + wanted)[strata]


def _line_up(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each patient's place in a line by stratum, at random within it."""
    return np.argsort(strata + rng.random(len(strata))).argsort()
