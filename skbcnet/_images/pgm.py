"""Decoding of binary (P5) and plain (P2) portable grey maps."""

import re

import numpy as np

_COMMENT = rb"#[^\r\n]*+"
_NUMBER = rb"(?:\s|" + _COMMENT + rb")++(\d{1,18}+)"
_HEADER = re.compile(rb"P([25])" + 3 * _NUMBER + rb"(?:" + _COMMENT + rb")?\s")
_NEXT_IMAGE = re.compile(rb"\s*+P[1-7][\s#]")
SEVERAL = "it holds several images; save each one in a file of its own"


def decode_pgm(data: bytes) -> tuple[np.ndarray, int]:
    """Return the stored values, possibly a view of `data`, and the value of white."""
    if data[:2] in (b"P3", b"P6"):
        raise ValueError("it is a colour (PPM) image; convert it to greyscale")
    if data[:2] not in (b"P2", b"P5"):
        raise ValueError("it is no PGM file, which starts with P2 or P5")
    header = _HEADER.match(data)
    if header is None:
        raise ValueError(
            "its header is truncated or damaged: expected width, height and maxval"
        )
    kind, width, height, maxval = map(int, header.groups())
    if width == 0 or height == 0:
        raise ValueError(f"it is empty: its header gives {height} x {width} pixels")
    if not 0 < maxval < 65536:
        raise ValueError(f"its maxval is {maxval}, outside 1..65535")

    dtype = np.dtype(np.uint8 if maxval < 256 else np.uint16)
    if kind == 2:
        values = _plain_values(data[header.end() :], height * width)
    else:
        values = _binary_values(data, header.end(), height * width, dtype)
    if maxval < np.iinfo(values.dtype).max and values.max() > maxval:
        raise ValueError(f"it holds {values.max()}, above its maxval of {maxval}")
    return values.astype(dtype, copy=False).reshape(height, width), maxval


def _binary_values(data: bytes, start: int, count: int, dtype: np.dtype) -> np.ndarray:
    n_bytes = count * dtype.itemsize
    # The format ends the header with one byte, but Windows programs write two.
    crlf = data[start - 1 : start + 1] == b"\r\n" and (
        b"\r\n" in data[:start] or len(data) - start > n_bytes
    )
    start += crlf
    _refuse_truncated((len(data) - start) // dtype.itemsize, count)
    surplus = data[start + n_bytes :]
    if _NEXT_IMAGE.match(surplus):
        raise ValueError(SEVERAL)
    # A closing newline is harmless, unless the extra byte may be at the front instead.
    if surplus and (crlf or not surplus.isspace() or data[start : start + 1].isspace()):
        raise ValueError(
            f"it is {len(surplus)} byte(s) longer than its header says, so its pixels "
            "may be shifted. Was it written or copied in text mode (CRLF line ends)?"
        )
    return np.frombuffer(data, dtype.newbyteorder(">"), count, start)


def _plain_values(text: bytes, count: int) -> np.ndarray:
    text = re.sub(_COMMENT, b"", text).strip()
    if stray := text.translate(None, b"0123456789 \t\n\r\v\f"):
        if _NEXT_IMAGE.match(text, text.index(stray[:1])):
            raise ValueError(SEVERAL)
        raise ValueError(f"it has {stray[:1]!r} where whole numbers should be")
    values = np.fromstring(text, np.int64, sep=" ")
    _refuse_truncated(len(values), count)
    if len(values) > count:
        raise ValueError(f"it holds {len(values)} values, but its header says {count}")
    return values


def _refuse_truncated(found: int, claimed: int) -> None:
    if found < claimed:
        raise ValueError(
            f"it is truncated: its header claims {claimed:,} pixels, "
            f"and it holds {found:,}"
        )
