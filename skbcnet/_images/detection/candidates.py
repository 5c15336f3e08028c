"""About 200 places on a film that might be lesions, each with its measures.

No label goes into them, so a film is measured once for any number of fits.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from skbcnet._images.circles import describe_circles
from skbcnet._images.detection.specks import Specks
from skbcnet._images.detection.view import View
from skbcnet._images.fields import Fields
from skbcnet._images.filters import blur

# All lengths are in pixels of the standard view.
_BLOBS_BY_RADIUS = {6: 30, 8.5: 40, 12: 45, 17: 40, 24: 25, 34: 14, 48: 8}
_N_STARS, _STAR_RADIUS = 15, 20
_N_CLUSTERS, _CLUSTER_RADIUS = 8, 17
_BRIGHTNESS_WEIGHT = 0.7  # in a blob's strength, beside the slopes that lead up to it
_DRAWN_RADIUS = 1 / 0.7  # people draw a circle this much wider than the bright core
_BLOB, _STAR, _CLUSTER = range(3)


@dataclass(frozen=True)
class Candidates:
    circles: np.ndarray  # (candidates, 3): row, column and radius on the film
    measures: np.ndarray  # (candidates, measures)
    shape: tuple[int, ...]  # of the film
    pixel: float  # the film's pixels to one of the standard view

    @classmethod
    def of(cls, film: np.ndarray) -> Self:
        view = View.of(film)
        fields = Fields(view.image, view.depth > 2)
        specks = Specks(view, fields)
        found = np.vstack(
            [
                *(_blobs(view, fields, *pair) for pair in _BLOBS_BY_RADIUS.items()),
                _stars(view, fields),
                _clusters(view, fields, specks),
            ],
            dtype=np.float32,
        )
        if not len(found):
            raise ValueError("it shows no breast, only a thin strip")
        circles, strength, kind = found[:, :3], found[:, 3], found[:, 4]
        measures = [
            *describe_circles(fields, circles).values(),
            *specks.describe(circles).values(),
            *_setting(view, fields, circles),
            *(strength, kind == _STAR, kind == _CLUSTER),
        ]
        return cls(
            view.to_film(circles * (1, 1, _DRAWN_RADIUS)),
            np.column_stack(measures).astype(np.float32),
            film.shape,
            float(np.abs(view.step).mean()),
        )


def _blobs(view: View, fields: Fields, radius: float, count: int) -> np.ndarray:
    """Bright spots that slopes lead up to from all sides: masses."""
    level = 1 if radius < 10 else 2 if radius < 25 else 3
    cell = 2**level
    allowed = view.depth[::cell, ::cell] > max(4, radius / 3)
    if not allowed.any():
        return np.empty((0, 5))
    uphill = fields.at_level("uphill_middle" if radius < 20 else "uphill_coarse", level)
    convergence = _pointing(uphill, radius / cell, 0.4, 1.2, turns=1)
    spot = blur(fields.pyramid[level], 0.5 * radius / cell)
    spot -= blur(spot, 0.9 * radius / cell)
    convergence, spot = (x / (x[allowed].std() + 1e-9) for x in (convergence, spot))
    strength = convergence + _BRIGHTNESS_WEIGHT * spot
    cells, heights = _peaks(strength, allowed, count, 3)
    return _rows(cell * cells, radius, heights, _BLOB)


def _stars(view: View, fields: Fields) -> np.ndarray:
    """Points that lines radiate from: distortions, which may have no bright core."""
    lines = fields.at_level("line_fine", 2) + fields.at_level("line_middle", 2)
    strength = blur(_pointing(lines, _STAR_RADIUS / 4, 0.5, 2.2, turns=2), 1)
    cells, _ = _peaks(strength, view.depth[::4, ::4] > 12, _N_STARS, 5)
    return _rows(4 * cells, _STAR_RADIUS, 0, _STAR)


def _clusters(view: View, fields: Fields, specks: Specks) -> np.ndarray:
    density = specks.density(fields.pyramid[2].shape)
    allowed = (view.depth[::4, ::4] > 6) & (density > 0)
    cells, _ = _peaks(density, allowed, _N_CLUSTERS, 5)
    return _rows(4 * cells + 1.5, _CLUSTER_RADIUS, 0, _CLUSTER)


def _rows(centres: np.ndarray, *columns: float | np.ndarray) -> np.ndarray:
    return np.column_stack(
        [centres, *np.broadcast_arrays(*columns, centres[:, 0])[:-1]]
    )


def _pointing(
    directions: np.ndarray, radius: float, inner: float, outer: float, turns: int
) -> np.ndarray:
    """At each point, how well the directions on a ring around it point at it."""
    cos, sin = _inward_ring(inner * radius, outer * radius, turns)
    return cv2.filter2D(directions[0], -1, cos) + cv2.filter2D(directions[1], -1, sin)


@cache
def _inward_ring(inner: float, outer: float, turns: int) -> np.ndarray:
    axis = np.arange(-np.ceil(outer), np.ceil(outer) + 1)
    offset = axis + 1j * axis[:, None]
    distance = np.maximum(np.abs(offset), 1)
    cover = (distance - inner + 0.5).clip(0, 1) * (outer - distance + 0.5).clip(0, 1)
    kernel = (-offset / distance) ** turns * cover / distance
    return np.array([kernel.real, kernel.imag], np.float32) / np.float32(
        abs(kernel).sum()
    )


def _peaks(
    strength: np.ndarray, allowed: np.ndarray, count: int, window: int
) -> tuple[np.ndarray, np.ndarray]:
    """The highest local maxima, placed between cells by a parabola, with heights."""
    is_peak = strength >= cv2.dilate(strength, np.ones((window, window), np.uint8))
    cells = np.argwhere(is_peak & allowed)
    cells = cells[np.argsort(-strength[*cells.T], kind="stable")[:count]]
    heights, last = strength[*cells.T], np.subtract(strength.shape, 1)
    shifts = []
    for step in np.eye(2, dtype=int):
        a, b = (strength[*(cells + s).clip(0, last).T] for s in (-step, step))
        shifts.append((a - b) / np.minimum(a + b - 2 * heights, -1e-6) / 2)
    return cells + np.transpose(shifts).clip(-0.5, 0.5), heights


def _setting(view: View, fields: Fields, circles: np.ndarray) -> list[np.ndarray]:
    """Each circle's size, its place in the breast, and how dense the tissue is."""
    height, width = view.image.shape
    rows, columns = circles[:, :2].astype(int).clip(0, (height - 1, width - 1)).T
    greys = np.sort(fields.pyramid[2][fields.inside[::4, ::4]])
    near, wide = (blur(fields.pyramid[3], s)[rows // 8, columns // 8] for s in (0.7, 5))
    return [
        np.log(circles[:, 2]),
        np.sqrt(view.depth[rows, columns]),
        rows / height,
        columns / width,
        *np.log(np.add([rows, height - rows, columns], 5)),  # to the film's edges
        *(near, wide),
        *np.searchsorted(greys, [near, wide]) / len(greys),
    ]
