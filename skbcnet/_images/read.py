"""From a path, a file's bytes, a DICOM dataset or an array to pixels.

Errors name the image, and never show its contents: a header may name a patient.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from skbcnet._images.dicom import decode_dicom, is_dicom
from skbcnet._images.formats import PNG, TIFF_OR_JPEG, decode_png, decode_tiff_or_jpeg
from skbcnet._images.levels import as_grey, white_of
from skbcnet._images.pgm import decode_pgm

File = str | os.PathLike | bytes | bytearray | memoryview

MAX_FILE_BYTES = 2**30


@contextmanager
def naming(source: object, position: int | None = None) -> Iterator[None]:
    """Put the image's path, or else its position, in front of a ValueError."""
    try:
        yield
    except ValueError as error:
        name = "the image" if position is None else f"image {position}"
        if isinstance(source, str | os.PathLike):
            name = f"'{os.fsdecode(source)}'"
        raise ValueError(f"Cannot use {name}: {error}.") from None


def read_image(source: object, maxval: float | None = None) -> tuple[np.ndarray, float]:
    """Return an image's values and its white. Refuse one whose scale is in doubt."""
    pixels, stated = read_pixels(source)
    return pixels, white_of(pixels, stated, maxval)


def read_pixels(source: object) -> tuple[np.ndarray, float | None]:
    """Return an image's grey values, and its white if the source states one."""
    pixels, stated = _decode(contents(source) if isinstance(source, File) else source)
    check_numbers(pixels)
    return as_grey(pixels), stated


def check_numbers(pixels: np.ndarray) -> None:
    if pixels.dtype.kind not in "buif":
        raise ValueError(f"pixels must be numbers, got {pixels.dtype}")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise ValueError("the pixels contain NaN or infinity")


def is_picture(start: bytes) -> bool:
    """Whether a file that starts so is a PNG, TIFF, JPEG or binary PGM file."""
    return start.startswith((PNG, *TIFF_OR_JPEG, b"P5\n"))


def _decode(data: object) -> tuple[np.ndarray, float | None]:
    """Decode by a file's signature, whatever its name says."""
    if is_dicom(data):  # first, since its preamble may be a TIFF header
        return decode_dicom(data)
    if not isinstance(data, bytes):
        return _as_array(data), None
    if data.startswith(PNG):
        return decode_png(data)
    if data.startswith(TIFF_OR_JPEG):
        return decode_tiff_or_jpeg(data)
    if data.startswith((b"P2", b"P3", b"P5", b"P6")):
        return decode_pgm(data)
    raise ValueError("it is not a PGM, PNG, TIFF, JPEG or DICOM file")


def _as_array(source: object) -> np.ndarray:
    if isinstance(source, Image.Image) and source.mode == "P":  # indices, not greys
        source = source.convert("RGB")
    pixels = np.asarray(source)
    has_channels = pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4)
    if pixels.size and (pixels.ndim == 2 or has_channels):
        return pixels
    found = f"shape {pixels.shape}" if pixels.ndim else f"a {type(source).__name__}"
    if source is None or (isinstance(source, float) and np.isnan(source)):
        found = str(source)
    raise ValueError(
        "expected a path, a file's bytes, a DICOM dataset or a 2-D greyscale array, "
        f"got {found}"
    )


def contents(source: File) -> bytes:
    """The bytes of a file."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if path.is_dir():
            raise ValueError("it is a folder; pass the image files in it")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is larger than the limit of 1 GiB")
        source = path.read_bytes()
    if not source:
        raise ValueError("it is empty")
    return bytes(source)
