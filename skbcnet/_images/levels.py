"""What an image's numbers mean: which value is white, and whether it is grey."""

import numpy as np

_SMALLEST_PICTURE = 64  # pixels; fewer numbers say nothing about their scale
_OVERSHOOT = 0.25  # how far interpolation or added noise may take floats past 0..1
_TINT = 1 / 32  # of the brightest value: channels of a grey JPEG differ by less
_LABEL_SHARE = 0.05  # of the pixels, which a viewer's coloured labels may cover


def as_grey(pixels: np.ndarray) -> np.ndarray:
    """The one channel of a grey picture that was saved with several."""
    if pixels.ndim == 2:
        return pixels
    colours = np.moveaxis(pixels, 2, 0)[:3].copy()  # without the alpha channel
    darkest, brightest = colours.min(axis=0), colours.max(axis=0)
    if np.mean(brightest > darkest + _TINT * brightest.max()) > _LABEL_SHARE:
        raise ValueError("it is a colour image; convert it to greyscale")
    return darkest  # in which a coloured label is dark, and so cannot pass for tissue


def white_of(pixels: np.ndarray, stated: float | None, maxval: float | None) -> float:
    """The value of white, by the user's `maxval`, the file's word or the array's type.

    In a stack of images, each is checked alone.
    """
    kind = pixels.dtype.kind
    if stated is None and kind == "u" and pixels.itemsize <= 2:
        stated = np.iinfo(pixels.dtype).max
    usual = stated or (1 if kind in "bf" else 255)
    white = usual if maxval is None else min(maxval, stated or maxval)
    if white == stated != 65535:
        return white  # the values cannot leave this range, and it is no mere container

    lowest, peaks = pixels.min(), pixels.max(axis=(-2, -1))
    is_picture = pixels.shape[-2] * pixels.shape[-1] >= _SMALLEST_PICTURE
    slack = 0.0
    if kind == "f" and maxval is None:
        slack = _OVERSHOOT if is_picture else np.inf
    if lowest < -slack or peaks.max() > white + slack:
        raise ValueError(
            f"the pixels run from {lowest:g} to {peaks.max():g}, outside 0..{white:g}; "
            "set maxval to the value of white, or scale them to 0..1"
        )
    if is_picture and maxval is None and white == 65535:
        _refuse_dim(peaks, 2**14 - 1, "so it seems to hold 10, 12 or 14 bits in 16")
    if is_picture and kind == "f" and white >= 255:
        _refuse_dim(peaks, 1, "so it seems to be scaled to 0..1 already")
    return white


def _refuse_dim(peaks: np.ndarray, limit: float, cause: str) -> None:
    if ((peaks > 0) & (peaks <= limit)).any():
        raise ValueError(
            f"its brightest pixel is only {peaks.min():g}, {cause}; set maxval to the "
            "value of white, such as 4095 for 12 bits, or 65535 if it is truly dark"
        )
