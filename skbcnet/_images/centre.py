"""How an image is arranged around its centre, where a patch has its lesion."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from skbcnet._images.resize import resize

_SIDE = 224
_SCALES = {"fine": (_SIDE, _SIDE // 2), "coarse": (_SIDE // 4, _SIDE // 8)}
_RING_EDGES = (0, 0.125, 0.25, 0.5, 1)  # from the centre to the border
_SPECK_ZONES = {"middle": 0.25, "around": 0.6}
_SPECK_COUNTS = (3, 30)  # one bright speck, or a cluster
_TINY = 1e-5
# Blurs, as standard deviations in pixels of a view.
_DETAIL_BLURS = (0.8, 2)  # detail is what lies between these two
_SLOPE_BLUR = 3  # a slope that outlasts this is shading, not an edge
_NEIGHBOURHOOD_BLUR = 6  # a speck is judged against the detail this near
# Floors, which keep a flat image from giving wild ratios and logarithms.
_ACTIVITY_FLOOR, _DETAIL_FLOOR, _SPECK_FLOOR = 0.05, 2e-4, 0.01


def describe_centre(image: np.ndarray, picture: np.ndarray) -> dict[str, float]:
    """Measure masses, margins, spicules and specks by distance from the centre."""
    weight = resize(picture, (_SIDE, _SIDE))
    if max(image.shape) < _SIDE:  # enlarging by area would add blocky edges
        image = cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
    views = {
        scale: [_View(image, weight, side) for side in sides]
        for scale, sides in _SCALES.items()
    }
    measures = {}
    for scale, pair in views.items():
        first, second = (view.ring_measures() for view in pair)
        for name in first:
            for ring, value in enumerate((first[name] + second[name]) / 2, start=1):
                measures[f"{name}_{scale}_ring{ring}"] = value
    for size, view in zip(("small", "large"), views["fine"], strict=True):
        measures |= {f"specks_{size}_{k}": v for k, v in view.specks().items()}
    return measures


class _View:
    """The image on a square grid of one resolution, with its derivatives."""

    def __init__(self, image: np.ndarray, weight: np.ndarray, side: int) -> None:
        image, weight = resize(image, (side, side)), resize(weight, (side, side))
        # Dividing by the blurred weight keeps the black padding from bleeding in.
        self.smooth, wide = (
            _blur(image, sigma) / (_blur(weight, sigma) + _TINY)
            for sigma in _DETAIL_BLURS
        )
        self.detail = self.smooth - wide
        self.valid = cv2.erode(weight, np.ones((3, 3), np.uint8)) > 0.9
        self.distance, self.inward, self.rings = _polar_grid(side)
        xx, yy, xy = (self._derivative(*order) for order in ((2, 0), (0, 2), (1, 1)))
        self.dome = -(xx + yy)
        # The strength of a bright line, and twice the angle at which it runs.
        self.line = _complex(xx - yy, 2 * xy)

    def ring_measures(self) -> dict[str, np.ndarray]:
        rings = self.rings * self.valid.ravel()
        areas = rings.sum(axis=1) + _TINY

        def by_ring(values: np.ndarray) -> np.ndarray:
            return np.einsum("rp,p->r", rings, values.ravel()) / areas

        activity = by_ring(np.abs(self.detail))
        usual = activity @ areas / areas.sum() + _TINY
        x, y = self._derivative(1, 0), self._derivative(0, 1)
        uphill = _cosine(_complex(x, y), self.inward)
        sharp = (slope - _blur(slope, _SLOPE_BLUR) for slope in (x, y))
        edge = _cosine(_complex(*sharp), self.inward)
        return {
            "bulge": np.arcsinh(by_ring(self.detail) / usual),
            "activity": np.log(activity / usual + _ACTIVITY_FLOOR),
            "convergence": by_ring(uphill),
            "roundness": by_ring(uphill**2),
            "rim": by_ring(edge**2),
            "spokes": by_ring(_cosine(self.line, self.inward**2) * (self.dome > 0)),
        }

    def specks(self) -> dict[str, float]:
        # A speck curves down in every direction, and a strand only across itself.
        peaks = np.maximum(self.dome - np.abs(self.line), 0) * self.valid
        peaks /= _blur(np.abs(self.detail), _NEIGHBOURHOOD_BLUR) + _DETAIL_FLOOR
        measures = {}
        for zone, radius in _SPECK_ZONES.items():
            ranked = np.sort(peaks[self.distance < radius])
            for count in _SPECK_COUNTS:
                measures[f"{zone}_top{count}"] = np.log(
                    ranked[-count:].mean() + _SPECK_FLOOR
                )
        return measures

    def _derivative(self, across: int, down: int) -> np.ndarray:
        return cv2.Sobel(self.smooth, -1, across, down)


@cache
def _polar_grid(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's distance from the centre, its direction to it, and its ring."""
    axis = np.linspace(-1 + 1 / side, 1 - 1 / side, side, dtype=np.float32)
    offset = _complex(*np.meshgrid(axis, axis))
    distance = np.abs(offset)
    rings = [(a <= distance) & (distance < b) for a, b in pairwise(_RING_EDGES)]
    return distance, -offset / distance, np.reshape(rings, (-1, side**2)).astype("f4")


def _complex(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cv2.merge([x, y]).view(np.complex64)[..., 0]


def _cosine(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    return (vectors * directions.conj()).real / (np.abs(vectors) + _TINY)


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)
