"""From lesions to rows to learn from, to folds, and to curves that calibrate."""

import warnings
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.detection.marks import Scored
from skbcnet._images.regions import distances, hits
from skbcnet._shared.patients import deal_folds, patient_codes

_N_NORMAL_ROWS = 100  # drawn from each film to train on
_LEAST_REACH = 18  # in pixels of the standard view, so that padding changes nothing
# A candidate is a lesion within this ellipse: of distance in radii, and of log size.
_MATCH_DISTANCE, _MATCH_SIZE = 0.55, 0.9
_DOUBT = 1.2  # radii within which any other candidate is left out of training
_N_RUNS = 20  # of neighbouring films, which stand in for patients that are not named


def training_table(
    films: list[Candidates], regions: list[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The measures of the candidates to learn from, their labels and their films."""
    parts = []
    for position, (film, lesions) in enumerate(zip(films, regions, strict=True)):
        rows, labels = _training_rows(film, lesions, rng)
        parts.append((film.measures[rows], labels, np.full(len(rows), position)))
    measures, labels, owners = map(np.concatenate, zip(*parts, strict=True))
    return measures, labels, owners


def _training_rows(
    film: Candidates, lesions: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates to learn from, and whether each is a lesion."""
    known = lesions[~np.isnan(lesions[:, 2])]
    apart = _apart(film, known)
    misfit = np.hypot(
        apart / _MATCH_DISTANCE, np.log(film.circles[:, 2:] / known[:, 2]) / _MATCH_SIZE
    )
    misfit[apart > 1] = np.inf
    # Where no candidate fits a lesion well, the best one inside it stands in.
    is_best = np.isfinite(misfit) & (misfit == misfit.min(axis=0))
    is_lesion = ((misfit < 1) | is_best).any(axis=1)
    # A lesion whose place is unknown may be any of the candidates.
    is_normal = (apart > _DOUBT).all(axis=1) & (len(known) == len(lesions))
    normal = rng.permutation(np.flatnonzero(is_normal))[:_N_NORMAL_ROWS]
    rows = np.concatenate([np.flatnonzero(is_lesion), normal])
    return rows, is_lesion[rows]


def warn_if_misplaced(films: list[Candidates], regions: list[np.ndarray]) -> None:
    """Nearly all lesions hold a candidate, if their places are right."""
    gaps = np.concatenate(
        [
            _apart(film, lesions).min(axis=0)
            for film, lesions in zip(films, regions, strict=True)
        ]
    )
    n_lost, n_placed = np.sum(gaps > 1), np.sum(~np.isnan(gaps))
    if n_lost > max(2, n_placed / 4):
        warnings.warn(
            f"{n_lost} of {n_placed} lesions cannot be learnt, as nothing at their "
            "places stands out. Regions are (row, column, radius) from the top left: "
            "are x and y swapped, does y count from the bottom, or were films resized?",
            stacklevel=3,
        )


def _apart(film: Candidates, lesions: np.ndarray) -> np.ndarray:
    """From each candidate to each lesion, in the lesion's radii."""
    reach = np.maximum(lesions[:, 2], _LEAST_REACH * film.pixel)
    return distances(film.circles, lesions) / reach


def film_patients(groups: Any, n_films: int) -> np.ndarray:
    """Each film's patient or else its run, as a patient's films are mostly adjacent."""
    if groups is None:
        return np.arange(n_films) // max(1, n_films // _N_RUNS)
    return patient_codes(groups, n_films)


def film_folds(
    patients: np.ndarray,
    with_lesion: np.ndarray,
    n_folds: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each film's fold, such that any fold leaves some lesions to train on."""
    strata = np.isin(np.arange(patients.max() + 1), patients[with_lesion])
    if strata.sum() < 2:
        raise ValueError(
            "Training needs at least 2 patients with a lesion inside the breast; got "
            f"{strata.sum()}. Regions are (row, column, radius) from the top left."
        )
    return deal_folds(strata.astype(int), n_folds, rng)[patients]


def mark_calibration(films: list[Scored], regions: list[np.ndarray]) -> np.ndarray:
    evidence, truth = [], []
    for (film, own, marks), lesions in zip(films, regions, strict=True):
        is_hit = hits(film.circles[marks], lesions, film.shape[0]).sum(axis=1) > 0
        # Beside a lesion of unknown place, no mark is known to be false.
        is_known = is_hit | (not np.isnan(lesions).any())
        evidence.append(own[marks[is_known]])
        truth.append(is_hit[is_known])
    return _logistic_curve(np.vstack(evidence), np.hstack(truth))


def film_calibration(
    films: list[Scored], regions: list[np.ndarray]
) -> np.ndarray | None:
    abnormal = np.array([len(lesions) > 0 for lesions in regions])
    best = np.array([film.best for film in films])
    return None if abnormal.all() else _logistic_curve(best, abnormal)


def _logistic_curve(evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The weights, then the intercept, of a logistic curve through the evidence."""
    # Two made-up cases keep the curve defined and rising when real ones are few.
    made_up = np.tile(evidence.mean(axis=0), (2, 1))
    made_up[:, 0] += (-3, 3)
    model = LogisticRegression().fit(
        np.vstack([evidence, made_up]), np.append(truth, [False, True])
    )
    weights = np.append(model.coef_, model.intercept_)
    if weights[0] <= 0:  # the scores tell nothing, so all get the share that was seen
        weights[:] = 0
        weights[-1] = np.log((truth.sum() + 1) / ((~truth).sum() + 1))
    return weights
