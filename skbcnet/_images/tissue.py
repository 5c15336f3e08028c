"""Brightness and grain of a region, wherever in it they occur."""

import cv2
import numpy as np

_MARGIN = 0.2  # of the region's depth: thin tissue under the skin is always dark
_MUSCLE_REACH = 0.7  # along the top and left edges of an aligned breast
_SCALES = (1, 2, 4, 8, 16, 32)  # in pixels, each twice the last
_PERCENTILES = (10, 25, 50, 75, 90, 98)
_LEVELS = (50, 60, 70, 80)  # percent of white
_RISES = (5, 10, 20, 30)  # percent of white, above the region's darker parts
_SAMPLE_SIDE = 100  # grey levels need only a sample of about this many pixels each way
_NARROW, _WIDE = 0.7, 1.6  # blurs in pixels; between them lies an octave of detail
_FLAT = 1e-6  # below a 16-bit grey level, and above float32 rounding


def describe_tissue(
    image: np.ndarray, region: np.ndarray, has_muscle: bool
) -> dict[str, float]:
    """Measure the inner part of a region: its grey levels, then its grain by scale."""
    step = max(1, min(image.shape) // _SAMPLE_SIDE)
    inner = _inner_part(region[::step, ::step], has_muscle)
    return _grey_levels(image[::step, ::step][inner]) | _grain(image, inner)


def _inner_part(region: np.ndarray, has_muscle: bool) -> np.ndarray:
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)
    depth = depth[1:-1, 1:-1]
    if has_muscle:  # it is as bright as dense tissue
        down, across = (np.linspace(0, 1, side) for side in region.shape)
        depth[np.add.outer(down, across) < _MUSCLE_REACH] = 0
    return depth >= _MARGIN * depth.max()


def _grey_levels(grey: np.ndarray) -> dict[str, float]:
    values = dict(zip(_PERCENTILES, np.percentile(grey, _PERCENTILES), strict=True))

    def extent_above(level: float) -> float:
        # The root turns a share of the area into a share of the width.
        return np.sqrt(np.count_nonzero(grey > level) / grey.size)

    return (
        {f"brightness_p{percent}": value for percent, value in values.items()}
        | {f"extent_above_{level}": extent_above(level / 100) for level in _LEVELS}
        | {f"extent_rise_{r}": extent_above(values[10] + r / 100) for r in _RISES}
    )


def _grain(image: np.ndarray, inner: np.ndarray) -> dict[str, float]:
    contrast, convexity = {}, {}
    for scale in _SCALES:
        mask = cv2.resize(inner.view(np.uint8), image.shape[::-1])
        detail: np.ndarray = cv2.GaussianBlur(image, (5, 5), _NARROW)
        detail -= cv2.GaussianBlur(image, (11, 11), _WIDE)
        # Thin strands in fat cover little of the area; broad dense tissue covers much.
        is_raised = (detail > _FLAT).view(np.uint8)
        convexity[f"convexity_{scale}px"] = cv2.mean(is_raised, mask)[0]
        strength = cv2.mean(np.abs(detail, out=detail), mask)[0]
        contrast[f"contrast_{scale}px"] = np.log(strength + _FLAT)
        image = cv2.pyrDown(image)
    return contrast | convexity
