"""Which way the slopes, lines and grain of an image run, at each point.

A direction is a pair of maps, its cosine and sine, so that it can be averaged. Lines,
edges and grain have no front or back, so their maps hold twice their angle.
Strengths are relative to the image's own, so the scanner's contrast drops out.
"""

import cv2
import numpy as np

from skbcnet._images.filters import blur, curvatures, magnitude, slopes

_NOISE_BLUR = 0.8  # pixels
_GRAIN_BLUR = 1.5  # pixels over which slopes are pooled to find the run of the grain
# Of the usual strength: weaker slopes and lines than these count for less than half.
_WEAK_SLOPE, _WEAK_LINE = 0.3, 0.5
_TINY = 1e-6

Maps = dict[str, list[np.ndarray]]


class Fields:
    """An image, whose sides are multiples of 8, with its maps on coarser grids."""

    def __init__(self, image: np.ndarray, inside: np.ndarray) -> None:
        self.pyramid = [image]  # level k has 2**k pixels to a cell
        for _ in range(3):
            self.pyramid.append(cv2.pyrDown(self.pyramid[-1]))
        self.inside = inside
        self.usual_slope: list[float] = []  # by level

        fine, middle, coarse = (self._local_maps(level) for level in range(3))
        maps: Maps = {
            "inside": [cv2.pyrDown(inside.astype(np.float32))],
            "uphill_coarse": [cv2.pyrUp(layer) for layer in coarse["uphill"]],
        }
        for name, layers in fine.items():
            maps[f"{name}_fine"] = [cv2.pyrDown(layer) for layer in layers]
        maps |= {f"{name}_middle": layers for name, layers in middle.items()}

        starts = np.cumsum([0, *map(len, maps.values())])
        self.channels = {
            name: slice(starts[i], starts[i + 1]) for i, name in enumerate(maps)
        }
        # By level, (rows, columns, channels): one look-up fetches all maps at a point.
        self.stacks = {1: cv2.merge([x for layers in maps.values() for x in layers])}
        for level in (2, 3):
            self.stacks[level] = cv2.pyrDown(self.stacks[level - 1])

    def at_level(self, name: str, level: int) -> np.ndarray:
        """A map as (channels, rows, columns)."""
        return np.moveaxis(self.stacks[level][..., self.channels[name]], 2, 0).copy()

    def usual(self, strength: np.ndarray) -> float:
        """The median inside, of a map at any level."""
        step = 3 * len(self.inside) // len(strength)
        sample = strength[::3, ::3][self.inside[::step, ::step]]
        return float(np.median(sample)) + _TINY if sample.size else _TINY

    def _local_maps(self, level: int) -> Maps:
        image = blur(self.pyramid[level], _NOISE_BLUR)
        across, down = slopes(image)
        slope = magnitude(across, down)
        usual_slope = self.usual(slope)
        self.usual_slope.append(usual_slope)
        slope += _WEAK_SLOPE * usual_slope
        x, y = across / slope, down / slope
        if level == 2:
            return {"uphill": [x, y]}

        dome, *line = curvatures(image)
        strength = magnitude(*line)
        usual_line = self.usual(strength)
        strength += _WEAK_LINE * usual_line
        if_bright = (dome > 0) / strength
        maps: Maps = {
            "uphill": [x, y],
            "edge": [x * x - y * y, 2 * x * y],
            "line": [part * if_bright for part in line],
            "steepness": [np.log(slope / usual_slope)],
            "streakiness": [np.log(strength / usual_line)],
        }
        if level == 0:
            maps |= _grain(across, down) | {"doming": [np.tanh(dome / usual_line)]}
        return maps


def _grain(across: np.ndarray, down: np.ndarray) -> Maps:
    """The structure tensor of the slopes that are left once shading is removed."""
    x, y = (s - cv2.pyrUp(blur(cv2.pyrDown(s), _GRAIN_BLUR)) for s in (across, down))
    xx, yy = x * x, y * y
    energy = blur(xx + yy, _GRAIN_BLUR) + _TINY**2
    cos, sin = (blur(part, _GRAIN_BLUR) / energy for part in (xx - yy, 2 * x * y))
    coherence = magnitude(cos, sin) + _TINY
    return {
        "grain": [cos, sin],
        # Four times the angle tells "exactly along or across" from "roughly".
        "weave": [(cos * cos - sin * sin) / coherence, 2 * cos * sin / coherence],
        "coherence": [coherence],
    }
