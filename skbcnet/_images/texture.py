"""A compact, named description of an image at several scales."""

from functools import cache

import numpy as np

from skbcnet._images.centre import describe_centre
from skbcnet._images.tissue import describe_tissue


def describe(image: np.ndarray, breast: np.ndarray | None) -> dict[str, float]:
    """Measure a float32 image or, given its mask, an aligned breast."""
    if breast is not None:
        # Nothing in particular lies at the centre of a whole breast.
        return describe_tissue(image, breast, has_muscle=True)
    # Rows and columns that are black from end to end only pad the picture.
    picture = np.outer(image.any(axis=1), image.any(axis=0)) | (not image.any())
    tissue = describe_tissue(image, picture, has_muscle=False)
    return tissue | describe_centre(image, picture)


@cache
def names(aligned: bool) -> tuple[str, ...]:
    """The names of the measures, which are the same for every image."""
    blank = np.zeros((8, 8), np.float32)
    return tuple(describe(blank, blank == 0 if aligned else None))
