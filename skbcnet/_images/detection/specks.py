"""Small bright dots, and how they cluster, as calcifications do."""

import cv2
import numpy as np

from skbcnet._images.circles import Measures
from skbcnet._images.detection.view import View
from skbcnet._images.fields import Fields
from skbcnet._images.filters import blur, curvatures, magnitude
from skbcnet._images.regions import distances

_N_SPECKS = 200  # most are noise, and the weakest sets the scale for the rest
_EDGE = 8  # pixels from the skin or the film's edge, where dots are artefacts
_MOST_WEIGHT = 0.5  # so that one very bright dot is no cluster
_RANKS_WITHIN = {9: [0, 1, 2], 18: [0, 2, 4], 36: [3, 7]}  # by distance, in pixels
_CLUSTER_WIDTHS = (5, 10, 20)  # pixels
_NEAR = 14  # pixels


class Specks:
    """The dots that stand out most from the noise around them."""

    def __init__(self, view: View, fields: Fields) -> None:
        dome, *line = curvatures(blur(view.sharp, 0.7))
        # A dot curves down in every direction, and a strand only across itself.
        dots = dome - magnitude(*line)
        is_top = dots >= cv2.dilate(dots, np.ones((5, 5), np.uint8))
        tops = np.flatnonzero(is_top)
        tops = tops[dots.ravel()[tops] > 0]
        places = np.column_stack(np.divmod(tops, dots.shape[1])) * (
            np.divide(view.image.shape, dots.shape)
        )
        rows, columns = places.astype(int).T
        size = fields.pyramid[2].shape[::-1]
        noise = cv2.resize(np.abs(dome), size, interpolation=cv2.INTER_AREA)
        noise = blur(noise, 3) + 0.3 * fields.usual(noise)
        heights = dots.ravel()[tops]
        strengths = heights / noise[rows // 4, columns // 4]
        strengths *= np.min([view.depth[rows, columns], rows, columns], axis=0) > _EDGE
        best = np.argsort(-strengths)[:_N_SPECKS]
        best = best[strengths[best] > 0]

        self.places = places[best].astype(np.float32)
        self.excess = strengths[best] / strengths[best].min(initial=np.inf) - 0.9
        self.heights = heights[best] / (np.median(heights[best]) if best.size else 1)
        # Coarse calcifications, which are harmless, still show at half the resolution.
        half = fields.pyramid[1]
        bulk = cv2.dilate(half - blur(half, 2), np.ones((3, 3), np.uint8))
        self.bulk = bulk[rows[best] // 2, columns[best] // 2] / fields.usual_slope[1]

    def density(self, shape: tuple[int, ...]) -> np.ndarray:
        """How thickly they lie, on a grid of 4 pixels."""
        counts = np.zeros(shape, np.float32)
        cells = tuple(self.places.T.astype(int) // 4)
        np.add.at(counts, cells, self.excess.clip(0, _MOST_WEIGHT))
        return blur(counts, 2.5)

    def describe(self, circles: np.ndarray) -> Measures:
        apart = distances(circles, self.places)

        def best(values: np.ndarray, within: float, ranks: list[int]) -> np.ndarray:
            near = np.zeros((len(circles), _N_SPECKS), np.float32)
            np.multiply(apart < within, values, out=near[:, : len(values)], dtype="f4")
            return np.sort(near, axis=1)[:, ::-1][:, ranks]

        strongest = [best(self.excess, *pair) for pair in _RANKS_WITHIN.items()]
        weights = self.excess.clip(0, _MOST_WEIGHT)
        crowding = [np.exp(-((apart / w) ** 2) / 2) @ weights for w in _CLUSTER_WIDTHS]
        return {
            "specks_strength": np.log(0.1 + np.hstack(strongest)),
            "specks_crowding": np.sqrt(np.column_stack(crowding)),
            "specks_height": np.log(0.5 + best(self.heights, _NEAR, [0, 2])),
            "specks_bulk": np.log1p(best(self.bulk, _NEAR, [0])),
        }
