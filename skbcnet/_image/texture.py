"""A compact description of an image's brightness and structure at several scales."""

import numpy as np

SHAPE = (224, 224)
_PERCENTILES = (5, 25, 50, 75, 95)
NAMES = tuple(f"brightness_p{percent}" for percent in _PERCENTILES)


def describe(image: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """Measure the image inside the mask."""
    return np.percentile(image if mask is None else image[mask], _PERCENTILES)
