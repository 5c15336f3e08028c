"""A compact, named description of an image at several scales."""

from functools import cache

import cv2
import numpy as np

from skbcnet._images.centre import describe_centre
from skbcnet._images.circles import describe_circles
from skbcnet._images.fields import Fields
from skbcnet._images.resize import resize
from skbcnet._images.tissue import describe_tissue

_PATCH_SIDE = 128
# The bright core of a lesion, where `cut_patches` puts it: row, column and radius.
_CORE = np.array([[63.5, 63.5, 30]], np.float32)
_OF_THE_CORE = ("grain", "spicules", "parallel", "margin", "steepness")


def describe(image: np.ndarray, breast: np.ndarray | None) -> dict[str, float]:
    """Measure a float32 image or, given its mask, an aligned breast.

    New measures go at the end: a stored vectorizer gives the first so many.
    """
    if breast is not None:
        # Nothing in particular lies at the centre of a whole breast.
        return describe_tissue(image, breast, has_muscle=True)
    # Rows and columns that are black from end to end only pad the picture.
    picture = np.outer(image.any(axis=1), image.any(axis=0)) | (not image.any())
    tissue = describe_tissue(image, picture, has_muscle=False)
    return tissue | describe_centre(image, picture) | _describe_core(image, picture)


def _describe_core(image: np.ndarray, picture: np.ndarray) -> dict[str, float]:
    shape = (_PATCH_SIDE, _PATCH_SIDE)
    if max(image.shape) < _PATCH_SIDE:  # enlarging by area would add blocky edges
        image = cv2.resize(image, shape, interpolation=cv2.INTER_CUBIC)
    fields = Fields(resize(image, shape), resize(picture, shape) > 0.9)
    return {
        f"{name}_{number}": value
        for name, values in describe_circles(fields, _CORE).items()
        if name.startswith(_OF_THE_CORE)
        for number, value in enumerate(values[0], start=1)
    }


@cache
def names(aligned: bool) -> tuple[str, ...]:
    """The names of the measures, which are the same for every image."""
    blank = np.zeros((8, 8), np.float32)
    return tuple(describe(blank, blank == 0 if aligned else None))
