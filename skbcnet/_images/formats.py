"""Decoding of greyscale images in the formats other than PGM."""

import numpy as np

SIGNATURES = (b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def decode_png_or_tiff(data: bytes) -> tuple[np.ndarray, int]:
    """Return the stored values and the value of white."""
    import cv2

    try:
        complete, pages = cv2.imdecodemulti(
            np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, None, (0, 2)
        )
    except cv2.error as error:
        raise ValueError(f"it is damaged or absurdly large ({error.err})") from None
    if not complete:
        raise ValueError("it is truncated or damaged")
    if len(pages) > 1:
        raise ValueError("it holds several images; save each one in a file of its own")
    pixels = pages[0]
    if pixels.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"its pixels are {pixels.dtype}; save it with 8 or 16 bits")
    if pixels.ndim == 3:
        # Many programs save a grey picture as three equal channels.
        if (pixels[..., 1:3] != pixels[..., :1]).any():
            raise ValueError("it is a colour image; convert it to greyscale")
        pixels = np.ascontiguousarray(pixels[..., 0])
    return pixels, 256**pixels.itemsize - 1
