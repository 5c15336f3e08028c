"""From lesions to labels for candidates, and from candidates' scores to marks."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.regions import distances

MAX_MARKS = 10  # on a film
_N_RIVALS = 6  # a mark is weighed against the mean score of the film's best marks
_N_NORMAL_ROWS = 100  # drawn from each film to train on
# In pixels of the standard view, so that padding changes nothing.
_LEAST_REACH, _LEAST_GAP = 18, 28
# A candidate is a lesion within this ellipse: of distance in radii, and of log size.
_MATCH_DISTANCE, _MATCH_SIZE = 0.55, 0.9
_DOUBT = 1.2  # radii within which any other candidate is left out of training


def training_rows(
    film: Candidates, lesions: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates to learn from, and whether each is a lesion."""
    known = lesions[~np.isnan(lesions[:, 2])]
    reach = np.maximum(known[:, 2], _LEAST_REACH * film.pixel)
    apart = distances(film.circles, known) / reach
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


class Scored(NamedTuple):
    """A film's candidates, as a classifier sees them."""

    film: Candidates
    evidence: np.ndarray  # (candidates, 2): own score, and that of the film's rivals
    marks: np.ndarray  # the candidates that stand for their neighbourhood, best first


def pick_marks(film: Candidates, scores: np.ndarray) -> Scored:
    """Take the best candidate, drop those that overlap it, and repeat."""
    circles, left = film.circles, np.ones(len(scores), bool)
    marks: list[int] = []
    while left.any() and len(marks) < MAX_MARKS:
        best = int(np.where(left, scores, -np.inf).argmax())
        marks.append(best)
        gap = np.maximum(circles[:, 2], max(circles[best, 2], _LEAST_GAP * film.pixel))
        left &= distances(circles[[best]], circles)[0] > gap
    rivals = np.full(len(scores), scores[marks[:_N_RIVALS]].mean())
    return Scored(film, np.column_stack([scores, rivals]), np.array(marks))


def fit_calibration(evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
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


def calibrated(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return expit(evidence @ weights[:-1] + weights[-1])
