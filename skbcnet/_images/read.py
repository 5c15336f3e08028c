"""From a path, a file's bytes or an array to pixels, with errors that name it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from skbcnet._images.formats import SIGNATURES, decode_png_or_tiff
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


def _decode(data: bytes) -> tuple[np.ndarray, int]:
    """Decode by the file's signature, whatever its name says."""
    if data.startswith(SIGNATURES):
        return decode_png_or_tiff(data)
    if data.startswith(b"P"):
        return decode_pgm(data)
    raise ValueError(f"it is not a PGM, PNG or TIFF file: it starts with {data[:8]!r}")


def read_image(source: object, maxval: float | None = None) -> tuple[np.ndarray, float]:
    """Return an image's values and its white, which `maxval` gives for an array."""
    if isinstance(source, File):
        return _decode(contents(source))
    pixels = np.asarray(source)
    if pixels.ndim != 2 or pixels.size == 0:
        found = f"shape {pixels.shape}" if pixels.ndim else repr(source)
        raise ValueError(
            f"expected a path, a file's bytes or a 2-D greyscale array, got {found}"
        )
    return pixels, white_of(pixels, maxval)


def white_of(pixels: np.ndarray, maxval: float | None) -> float:
    """The value of white in an array. It never depends on the other images."""
    kind = pixels.dtype.kind
    if kind not in "buif":
        raise ValueError(f"pixels must be numbers, got {pixels.dtype}")
    if kind == "f" and not np.isfinite(pixels).all():
        raise ValueError("the pixels contain NaN or infinity")
    if maxval is None:
        if kind in "bf":
            return 1
        if kind == "u" and pixels.itemsize <= 2:
            return int(np.iinfo(pixels.dtype).max)
        maxval = 255
    if pixels.min() < 0 or pixels.max() > maxval:
        raise ValueError(
            f"the pixels run from {pixels.min()} to {pixels.max()}, outside "
            f"0..{maxval}; set maxval to the value of white"
        )
    return maxval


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
