"""Lesions as circles on films, and the rule by which a mark finds one."""

from typing import Any

import numpy as np

PLACE = ["row", "column", "radius"]
FALSE_MARK_RATES = (0.25, 0.5, 1, 2, 4)  # per film
_LEAST_REACH = 0.025  # of the film's height


class Regions(list):
    """A list of each film's lesions that, like an array, takes a split as its index."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) or np.ndim(key):
            chosen = np.arange(len(self))[key]
            return Regions(list.__getitem__(self, i) for i in chosen)
        return super().__getitem__(key)


def check_regions(regions: Any, n_films: int | None = None) -> list[np.ndarray]:
    """Return an array (lesions, 3) for each film."""
    if (
        regions is None
        or not hasattr(regions, "__len__")
        or hasattr(regions, "columns")
    ):
        raise ValueError(
            "regions must be a list with an array of (row, column, radius) for each "
            "film, as load_films(..., lesions=...) and load_mias give it."
        )
    if n_films is not None and len(regions) != n_films:
        raise ValueError(f"Got {n_films} films, but regions for {len(regions)}.")
    return [_checked(lesions, film) for film, lesions in enumerate(regions)]


def _checked(lesions: Any, film: int) -> np.ndarray:
    try:
        circles = np.array(lesions, float)
    except (TypeError, ValueError):
        circles = np.empty(())
    if circles.size == 0:
        return np.empty((0, 3))
    if circles.ndim != 2 or circles.shape[1] != 3:
        raise ValueError(
            f"regions[{film}] must have a row of three numbers (row, column, radius) "
            "for each lesion, and no rows for a normal film."
        )
    known = circles[~np.isnan(circles).all(axis=1)]
    if not np.isfinite(known).all() or (known[:, 2] <= 0).any():
        raise ValueError(
            f"regions[{film}] needs a positive radius and a centre for each lesion, "
            "or three NaN for one whose place is unknown."
        )
    return circles


def refuse_off_film(lesions: np.ndarray, shape: tuple[int, ...]) -> None:
    centres, radii = lesions[:, :2], lesions[:, 2:]
    if ((centres < -radii) | (centres > np.add(shape, radii))).any():
        raise ValueError(
            f"a lesion lies outside its {shape[0]} rows and {shape[1]} columns; give "
            "row, column and radius in this film's own pixels, from the top left"
        )


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between the centres of two sets of circles, as (first, second)."""
    return np.hypot(first[:, :1] - second[:, 0], first[:, 1:2] - second[:, 1])


def hits(marks: np.ndarray, lesions: np.ndarray, height: Any) -> np.ndarray:
    """Which mark hits which lesion. None hits a lesion whose place is unknown."""
    return distances(marks, lesions) <= np.maximum(lesions[:, 2], _LEAST_REACH * height)


class Findings:
    """The score at which each lesion is found, and the score of each false mark."""

    def __init__(self, regions: list[np.ndarray], marks: Any) -> None:
        """`marks` is a table with the columns that `LesionDetector.detect` gives."""
        columns = ["row", "column", "film_height", "probability"]
        values, films = marks[columns].to_numpy(float), marks["film"].to_numpy(int)
        rows_of = marks.groupby(films).indices
        is_false = np.ones(len(values), bool)
        found = []
        for film, lesions in enumerate(regions):
            rows = rows_of.get(film, [])
            hit = hits(values[rows], lesions, values[rows, 2:3])
            is_false[rows] = ~hit.any(axis=1)
            scores = np.where(hit, values[rows, 3:], -np.inf)
            found.append(scores.max(axis=0, initial=-np.inf))
        self.lesion_scores = np.concatenate(found)
        self.lesion_films = np.repeat(np.arange(len(regions)), list(map(len, regions)))
        if not len(self.lesion_scores):
            raise ValueError("regions hold no lesion, so there is nothing to find.")
        order = np.argsort(-values[is_false, 3])
        self.false_scores = values[is_false, 3][order]
        self.false_films = films[is_false][order]
        self.n_films = len(regions)

    def cuts(self, rates: Any, counts: np.ndarray) -> np.ndarray:
        """The score to exceed at each rate, with each film counted so many times."""
        running = counts[self.false_films].cumsum()
        allowed = np.multiply(rates, counts.sum()) + 1e-9
        first_too_many = np.searchsorted(running, allowed, side="right")
        return np.append(self.false_scores, -np.inf)[first_too_many]

    def sensitivities(self, rates: Any, counts: np.ndarray) -> np.ndarray:
        """The share of lesions found at each rate; NaN if no lesion is counted."""
        weights = counts[self.lesion_films]
        found = (self.lesion_scores > self.cuts(rates, counts)[:, None]) @ weights
        return found / (weights.sum() or np.nan)
