"""Wilson intervals for proportions, widened where a patient has several rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit


class Interval(NamedTuple):
    """An estimate with its confidence limits."""

    estimate: float
    lower: float
    upper: float


UNDEFINED = Interval(np.nan, np.nan, np.nan)


def wilson(share: float, size: float, confidence: float) -> Interval:
    """Give the score interval of a share seen in `size` independent trials."""
    pull = ndtri((1 + confidence) / 2) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    lower, upper = np.clip([centre - reach, centre + reach], [0, share], [share, 1])
    return Interval(share, lower, upper)


def proportion(hits: NDArray, patients: NDArray, confidence: float) -> Interval:
    """Estimate the share of true `hits`, at the sample size that they are worth."""
    if not len(hits):
        return UNDEFINED
    share = hits.mean()
    sizes = np.bincount(patients)
    # What the rows are worth if each patient's rows always agree.
    fewest = len(hits) ** 2 / float(sizes @ sizes)
    if share in (0, 1) or fewest in (1, len(hits)):
        return wilson(share, fewest, confidence)
    deviations = np.bincount(patients, hits - share) / (len(hits) - sizes)
    variance = deviations @ deviations
    level = (1 + confidence) / 2
    variance *= (stdtrit(np.count_nonzero(sizes) - 1, level) / ndtri(level)) ** 2
    spread = share * (1 - share)
    return wilson(share, spread / max(variance, spread / len(hits)), confidence)


def predictive_value(right: Interval, wrong: Interval, prior: float) -> Interval:
    """Apply Bayes' rule to the rates of one result with and without a condition."""
    if right.estimate == wrong.estimate == 0:
        return UNDEFINED
    odds = prior / (1 - prior)
    estimate = odds * right.estimate / (odds * right.estimate + wrong.estimate)
    low = odds * _lowest_ratio(right, wrong)
    return Interval(
        estimate, low / (1 + low), odds / (odds + _lowest_ratio(wrong, right))
    )


def _lowest_ratio(top: Interval, bottom: Interval) -> float:
    """Recover the lower limit of a ratio from its parts' limits (MOVER-R)."""
    if top.lower == 0:
        return 0.0
    product = top.estimate * bottom.estimate
    above = top.lower * (2 * top.estimate - top.lower)
    below = bottom.upper * (2 * bottom.estimate - bottom.upper)
    return above / (product + np.sqrt(product**2 - above * below))
