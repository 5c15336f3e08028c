"""Reading one film of any format."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from skbcnet._images import (
    File,
    contents,
    describe_dicom,
    is_dicom,
    naming,
    open_dicom,
    read_image,
)
from skbcnet._shared.checks import check_number


def read_film(source: Any, *, maxval: float | None = None) -> Bunch:
    """Read a film as a viewer would show it.

    A DICOM image is rescaled, sent through its first look-up table or else its first
    window, and inverted if it is stored as a negative. That needs the ``dicom`` extra.

    Parameters
    ----------
    source : path, bytes, pydicom Dataset or 2-D array
        A PGM, PNG, TIFF, JPEG or DICOM file of at most 1 GiB, or its pixels.
    maxval : float, default=None
        The value of white, as for :class:`~skbcnet.PGMImageVectorizer`.

    Returns
    -------
    film : Bunch
        image : ndarray of shape (height, width)
            The picture as float32 in 0..1.
        spacing : (float, float) or None
            Millimetres between rows, and between columns.
        side : str or None
            "L" or "R".
        view : str or None
            Such as "CC" or "MLO". Only DICOM files state these three.

    Examples
    --------
    >>> from skbcnet.datasets import read_film
    >>> read_film(b"P2 3 1 4  0 1 4").image
    array([[0.  , 0.25, 1.  ]], dtype=float32)
    """
    check_number("maxval", maxval, Real, "(0, inf)", [None])
    facts = dict.fromkeys(["spacing", "side", "view"])
    with naming(source):
        data = contents(source) if isinstance(source, File) else source
        if is_dicom(data):
            data = open_dicom(data)
            facts = describe_dicom(data)
        pixels, white = read_image(data, maxval)
    image = np.divide(pixels, white, dtype=np.float32)
    if pixels.dtype.kind == "f":  # only they may overshoot
        image.clip(0, 1, out=image)
    return Bunch(image=image, **facts)
