"""From candidates' scores to marks."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.regions import distances

MAX_MARKS = 10  # on a film
_N_RIVALS = 6  # a mark is weighed against the mean score of the film's best marks
_LEAST_GAP = 28  # between marks, in pixels of the standard view
_SUREST = 1e-7  # how near to 0 or 1 a probability may be, so that log-odds are finite


class Scored(NamedTuple):
    """A film's candidates, as a classifier sees them."""

    film: Candidates
    evidence: np.ndarray  # (candidates, 2): own score, and that of the film's rivals
    marks: np.ndarray  # the candidates that stand for their neighbourhood, best first

    @property
    def best(self) -> np.ndarray:
        """The evidence on the film as a whole: its best score."""
        return self.evidence[self.marks[0], :1]


def pick_marks(classifier: Any, film: Candidates) -> Scored:
    """Take the best candidate, drop those that overlap it, and repeat."""
    scores = _scores(classifier, film.measures)
    circles, left = film.circles, np.ones(len(scores), bool)
    marks: list[int] = []
    while left.any() and len(marks) < MAX_MARKS:
        best = int(np.where(left, scores, -np.inf).argmax())
        marks.append(best)
        gap = np.maximum(circles[:, 2], max(circles[best, 2], _LEAST_GAP * film.pixel))
        left &= distances(circles[[best]], circles)[0] > gap
    rivals = np.full(len(scores), scores[marks[:_N_RIVALS]].mean())
    return Scored(film, np.column_stack([scores, rivals]), np.array(marks))


def _scores(classifier: Any, measures: np.ndarray) -> np.ndarray:
    if not hasattr(classifier, "predict_proba"):
        return classifier.decision_function(measures)
    chances = classifier.predict_proba(measures)[:, 1].astype(float)
    return logit(chances.clip(_SUREST, 1 - _SUREST))


def calibrated(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return expit(evidence @ weights[:-1] + weights[-1])
