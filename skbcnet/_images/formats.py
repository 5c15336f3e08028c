"""Decoding of PNG, TIFF and JPEG files, each by a library that notices damage."""

import io
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION

from skbcnet._images.pgm import SEVERAL

PNG = b"\x89PNG"
TIFF_OR_JPEG = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\xff\xd8\xff")

_WHITE_IS_ZERO = 0
_SUBFILE_TYPE, _IS_PREVIEW = 254, 1  # a TIFF tag, and a bit in it


def decode_png(data: bytes) -> tuple[np.ndarray, int]:
    """Return the stored values and the value of white."""
    pixels = _with_opencv(data)
    return pixels, 256**pixels.itemsize - 1


def decode_tiff_or_jpeg(data: bytes) -> tuple[np.ndarray, int | None]:
    """Return the values, upright and with black at 0, and white if the file sets it."""
    try:
        image = Image.open(io.BytesIO(data), formats=["TIFF", "JPEG"])
        has_several = image.format == "TIFF" and _has_further_page(image)
        tags = getattr(image, "tag_v2", {})
        ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise ValueError("it claims an absurd number of pixels") from None
    except (OSError, SyntaxError, TypeError, ValueError):
        raise ValueError(
            "it is truncated or damaged, or has a pixel layout or compression that "
            "Pillow cannot read"
        ) from None
    if has_several:
        raise ValueError(SEVERAL)

    bits = tags.get(BITSPERSAMPLE, (8,))[0]
    # Pillow honours this tag by itself only up to 8 bits.
    is_negative = tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    if image.mode in ("I", "F"):  # signed numbers and floats have no set white
        if is_negative:
            raise ValueError("it is stored as a negative, with no value set for black")
        return np.asarray(image), None
    if image.mode.startswith("I;16"):
        pixels, white = np.asarray(image).astype(np.uint16, copy=False), 2**bits - 1
        return white - pixels if is_negative else pixels, white
    if bits == 16 and image.mode == "RGB":  # of which Pillow keeps 8
        return _with_opencv(data), 65535
    return np.asarray(image if image.mode == "L" else image.convert("RGB")), 255


def _has_further_page(tiff: Any) -> bool:
    kinds = [tiff.tag_v2.get(_SUBFILE_TYPE, 0) for _ in ImageSequence.Iterator(tiff)]
    tiff.seek(0)
    return any(not kind & _IS_PREVIEW for kind in kinds[1:])


def _with_opencv(data: bytes) -> np.ndarray:
    import cv2

    upright = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR  # UNCHANGED would ignore EXIF
    try:
        complete, pages = cv2.imdecodemulti(
            np.frombuffer(data, np.uint8), upright, None, (0, 2)
        )
    except cv2.error as error:
        raise ValueError(f"it is damaged or absurdly large ({error.err})") from None
    if not complete:
        raise ValueError("it is truncated or damaged")
    if len(pages) > 1:
        raise ValueError(SEVERAL)
    return pages[0]
