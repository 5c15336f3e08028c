"""Lesions found against false marks: the free-response operating characteristic."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skbcnet._images import FALSE_MARK_RATES, Findings, check_regions
from skbcnet._shared.checks import Seed, check_number, make_rng
from skbcnet._shared.patients import patient_codes
from skbcnet.evaluation._bootstrap import resampled_counts
from skbcnet.evaluation._proportions import wilson

_COLUMNS = ["film", "row", "column", "probability", "film_height"]


def froc_report(
    regions: Sequence[ArrayLike],
    marks: pd.DataFrame,
    *,
    groups: ArrayLike | None = None,
    heights: ArrayLike | None = None,
    false_marks: Sequence[float] = FALSE_MARK_RATES,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Tabulate the share of lesions found at so many false marks a film.

    A mark hits a lesion if it lies within the lesion's radius, or within 2.5% of the
    film's height if that is more. Every other mark is false, on normal and abnormal
    films alike. A lesion whose place is unknown counts as missed.

    Parameters
    ----------
    regions : list of ndarray of shape (n_lesions, 3)
        The lesions on each film, normal ones included: row, column and radius.
    marks : DataFrame
        What :meth:`LesionDetector.detect <skbcnet.LesionDetector.detect>` gives for
        patients that it did not train on. Marks from elsewhere need the columns
        ``film`` (a position in `regions`), ``row``, ``column`` and ``probability``.
    groups : array-like of shape (n_films,), default=None
        Each film's patient. None takes each film for another patient.
    heights : float or array-like of shape (n_films,), default=None
        The films' heights in pixels, for marks without a ``film_height`` column.
    false_marks : sequence of float, default=(0.25, 0.5, 1, 2, 4)
        The mean numbers of false marks a film to allow.
    confidence : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=2000
        Resamples of the patients. Each sets its own thresholds.
    random_state : int, RandomState or None, default=0
        Seeds the resamples.

    Returns
    -------
    DataFrame
        A row for each of `false_marks`, with the sensitivity's `estimate`, `lower`
        and `upper`, and the `threshold`: the lowest probability among the marks kept.

    Examples
    --------
    >>> import pandas as pd
    >>> from skbcnet.evaluation import froc_report
    >>> regions = [[(50, 50, 10)], [(20, 70, 10)], []]
    >>> marks = pd.DataFrame(
    ...     [(0, 52, 48, 0.9), (2, 30, 30, 0.6), (1, 20, 75, 0.4)],
    ...     columns=["film", "row", "column", "probability"],
    ... )
    >>> report = froc_report(regions, marks, heights=100, false_marks=[0.25, 0.5])
    >>> report[["estimate", "threshold"]]
                        estimate  threshold
    false marks a film
    0.25                     0.5        0.9
    0.50                     1.0        0.4
    """
    check_number("confidence", confidence, Real, "(0, 1)")
    check_number("n_resamples", n_resamples, Integral, "[2, inf)")
    rates = [
        check_number("false_marks", rate, Real, "[0, inf)")
        for rate in np.ravel(false_marks).tolist()
    ]
    lesions = check_regions(regions)
    marks = _checked_marks(marks, heights, len(lesions))
    findings = Findings(lesions, marks)
    if heights is None:  # the marks are from `detect`, which gives plenty unless cut
        _warn_if_short(findings, max(rates, default=0))
    patients = patient_codes(groups, len(lesions))

    blocks = resampled_counts(patients, n_resamples, make_rng(random_state))
    shares, *resampled = (
        findings.sensitivities(rates, counts[patients]) for b in blocks for counts in b
    )
    # What the lesions are worth as independent trials: never more than their number,
    # and just their patients' where the resamples cannot vary.
    n_patients = len(np.unique(patients[findings.lesion_films]))
    rows = []
    for share, variance in zip(shares, np.nanvar(resampled, axis=0), strict=True):
        spread = share * (1 - share)
        worth = spread / variance if spread and variance else n_patients
        rows.append(wilson(share, min(worth, len(findings.lesion_scores)), confidence))

    report = pd.DataFrame(rows, index=pd.Index(rates, name="false marks a film"))
    cuts, scores = findings.cuts(rates, np.ones(len(lesions))), marks.probability
    return report.assign(threshold=[scores[scores > cut].min() for cut in cuts])


def _warn_if_short(findings: Findings, rate: float) -> None:
    reached = len(findings.false_scores) / findings.n_films
    if reached < rate and np.isinf(findings.lesion_scores).any():
        warnings.warn(
            f"The marks run out at {reached:.2g} false marks a film, so estimates "
            "beyond that may be too low. Call detect without a threshold, and pass "
            "the regions of just the films that it saw.",
            stacklevel=3,
        )


def _checked_marks(marks: Any, heights: Any, n_films: int) -> pd.DataFrame:
    if not isinstance(marks, pd.DataFrame):
        raise ValueError(f"marks must be a DataFrame; got a {type(marks).__name__}.")
    if missing := [name for name in _COLUMNS[:-1] if name not in marks]:
        raise ValueError(f"marks lacks the columns {missing}.")
    if not marks.film.isin(range(n_films)).all():
        raise ValueError(
            f"marks.film must hold positions in regions, from 0 to {n_films - 1}."
        )
    if heights is not None:
        if np.shape(heights) not in ((), (n_films,)):
            raise ValueError(f"heights must be one number, or {n_films}: one a film.")
        each = np.broadcast_to(heights, n_films)
        marks = marks.assign(film_height=each[marks.film.to_numpy(int)])
    if "film_height" not in marks:
        raise ValueError(
            "The rule for a hit needs each film's height in pixels: pass heights=."
        )
    marks = marks[_COLUMNS].astype(float)
    if (bad := ~np.isfinite(marks).all(axis=1)).any():
        raise ValueError(f"marks has NaN or infinity in row {bad.idxmax()}.")
    return marks
