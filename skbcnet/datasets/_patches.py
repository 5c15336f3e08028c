"""Patches around lesions, each scaled to its lesion."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from skbcnet._images import (
    allocate,
    check_n_jobs,
    check_regions,
    for_each_block,
    listed_films,
    naming,
    read_image,
    refuse_off_film,
)
from skbcnet._shared.checks import check_number


def cut_patches(
    films: Any,
    regions: Any,
    *,
    size: int = 128,
    width: float = 3.0,
    maxval: float | None = None,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Cut a square around each lesion, scaled so that all lesions look equally large.

    Parameters
    ----------
    films : sequence of paths, bytes, pydicom Datasets or 2-D arrays
        The films. Each is read once, and only if it has a lesion.
    regions : list of ndarray of shape (n_lesions, 3)
        Each film's lesions: row, column and radius in its pixels, from the top left.
    size : int, default=128
        The side of a patch in pixels.
    width : float, default=3.0
        The side of the square on the film, in lesion radii. The texture measures of
        a lesion's margin were designed for 3.
    maxval : float, default=None
        The value of white, as for :class:`~skbcnet.PGMImageVectorizer`.
    n_jobs : int, default=None
        Number of threads that read films; -1 uses all cores.

    Returns
    -------
    patches : ndarray of shape (n_lesions, size, size)
        Float32 in 0..1, in the order of `regions`, which is that of the loaders'
        ``lesions`` table. Beyond the film's edge a patch is black. That of a lesion
        whose place is unknown is all NaN.

    Examples
    --------
    >>> from skbcnet.datasets import cut_patches, make_mammograms
    >>> films = make_mammograms(n_patients=5, random_state=0)
    >>> patches = cut_patches(films.images, films.regions, size=32)
    >>> patches.shape == (len(films.lesions), 32, 32)
    True
    """
    check_number("size", size, Integral, "[1, inf)")
    check_number("width", width, Real, "(0, inf)")
    check_number("maxval", maxval, Real, "(0, inf)", [None])
    check_n_jobs(n_jobs)
    sources = listed_films(films)
    regions = check_regions(regions, len(sources))
    starts = np.cumsum([0, *map(len, regions)])
    patches = allocate(int(starts[-1]), size * size).reshape(-1, size, size)

    def fill(one: slice) -> None:
        source, lesions = sources[one.start], regions[one.start]
        if not len(lesions):
            return
        with naming(source, one.start):
            film, white = read_image(source, maxval)
            refuse_off_film(lesions, film.shape)
        for lesion, patch in zip(lesions, patches[starts[one.start] :], strict=False):
            centre, side = lesion[:2], width * lesion[2]
            patch[:] = (
                np.nan if np.isnan(side) else _cut(film, centre, side, size) / white
            )

    for_each_block(fill, len(sources), 1, n_jobs, verbose=False)
    return patches.clip(0, 1, out=patches)


def _cut(film: np.ndarray, centre: np.ndarray, side: float, size: int) -> np.ndarray:
    import cv2  # table users need not import OpenCV

    step = side / size
    reach = side / 2 + 4 * max(step, 1)  # with room for the blur and the interpolation
    top, left = np.clip(centre - reach, 0, np.subtract(film.shape, 1)).astype(int)
    bottom, right = np.maximum(centre + reach + 1, 1).astype(int)
    part: np.ndarray = film[top:bottom, left:right].astype(np.float32)
    if step > 1:  # detail finer than the patch's pixels would turn into false patterns
        part = cv2.GaussianBlur(part, (0, 0), 0.4 * np.sqrt(step**2 - 1))
    first_row, first_column = centre - (top, left) - step * (size - 1) / 2
    to_film = np.array([[step, 0, first_column], [0, step, first_row]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(part, to_film, (size, size), flags=flags)
