"""Reading one PGM file."""

import numpy as np

from skbcnet._images import File, contents, decode_pgm, naming


def read_pgm(source: File) -> np.ndarray:
    """Read the values stored in a binary (P5) or plain (P2) PGM file, unscaled.

    Parameters
    ----------
    source : path or bytes
        The file, of at most 1 GiB, or its contents.

    Returns
    -------
    pixels : ndarray of shape (height, width)
        Of type uint8 if the file's maxval is below 256, and else uint16.

    Raises
    ------
    ValueError
        If the file is empty, truncated, damaged, in colour or holds several images.

    Examples
    --------
    >>> from skbcnet.datasets import read_pgm
    >>> read_pgm(b"P2 3 1 4095  0 2048 4095")
    array([[   0, 2048, 4095]], dtype=uint16)
    """
    if not isinstance(source, File):
        raise TypeError(f"source must be a path or bytes, got {type(source).__name__}.")
    with naming(source):
        return np.require(decode_pgm(contents(source))[0], requirements="W")
