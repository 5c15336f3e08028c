"""Finding the breast on a film, cropping to it and turning it to face right."""

from dataclasses import dataclass

import cv2
import numpy as np

from skbcnet._images.resize import resize

_SEARCH_SIDE = 128  # the breast is sought on a copy with this longer side
_WIDER_THAN_TAPE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
_SKIN_LEVEL = 0.08  # of the way from the film's background to its bright tissue
_BRIGHT_QUANTILE = 0.95  # of the whole film: dense tissue, but not yet the labels
_BACKGROUND_RANGE = (1 / 100, 1 / 4)  # of that brightness; any darker is padding
_BACKGROUND_QUANTILE = 0.3  # below the middle, since thin skin falls in that range too
_BLANK = 0.005  # of the film's range of greys: tissue varies more than this
_SATURATED_SHARE = 0.03  # of a film, which labels and muscle may make blank and bright
# Lines of padding may hold a caption, and a JPEG's ripples.
_PADDING_SHARE, _PADDING_NOISE = 0.9, 0.03  # of a line; of the brightest grey
_WIDE_PADDING = 0.04  # of the film's longer side
_OUTLINE_BLUR = 1.2  # coarse pixels: enough to round off their steps


@dataclass(frozen=True)
class Breast:
    """Where the breast lies on its film."""

    rows: slice
    columns: slice
    outline: np.ndarray  # the box above on a coarse grid, over 0.5 in the breast
    faces_left: bool

    def crop(self, film: np.ndarray) -> np.ndarray:
        """The box around the breast, with the chest wall on the left."""
        return self._turn(film[self.rows, self.columns])

    def cropped_mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Which pixels of the crop, resized to `shape`, are breast."""
        return self._turn(_stretch(self.outline, shape))

    def film_mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Which pixels of the whole film are breast."""
        mask = np.zeros(shape, bool)
        box = mask[self.rows, self.columns]
        box[:] = _stretch(self.outline, box.shape)
        return mask

    def _turn(self, box: np.ndarray) -> np.ndarray:
        return np.fliplr(box) if self.faces_left else box


def find_breast(film: np.ndarray, padded: bool = True) -> Breast:
    """Tell the breast from the background, labels, tape and bare scanner light.

    Pure black is taken for padding around the scan, unless `padded` is false.
    """
    step = max(film.shape) / _SEARCH_SIDE
    height, width = (max(1, round(side / step)) for side in film.shape)
    small = resize(film, (height, width))

    bright = np.quantile(small, _BRIGHT_QUANTILE)
    darkest, lightest = (bright * share for share in _BACKGROUND_RANGE)
    dark = small[(small > (darkest if padded else -np.inf)) & (small < lightest)]
    quantile = _BACKGROUND_QUANTILE if padded else 0.5
    background = np.quantile(dark, quantile) if dark.size else 0
    mask = _largest_body(small > background + _SKIN_LEVEL * (bright - background))

    left, top, across, down = cv2.boundingRect(mask)
    box = np.s_[top : top + down, left : left + across]
    # The breast is tallest and brightest at the chest wall, above all near the armpit.
    weight = np.linspace(1, 0, down) @ (small[box] * mask[box])
    return Breast(
        rows=_enlarge(box[0], film.shape[0] / height),
        columns=_enlarge(box[1], film.shape[1] / width),
        outline=cv2.GaussianBlur(mask.astype(np.float32), (0, 0), _OUTLINE_BLUR)[box],
        faces_left=bool(weight @ np.linspace(-1, 1, across) > 0),
    )


def breast_mask(film: np.ndarray) -> np.ndarray:
    """Which pixels of a film are breast."""
    mask, picture = np.zeros(film.shape, bool), inside_bright_padding(film)
    mask[picture] = find_breast(film[picture]).film_mask(film[picture].shape)
    return mask


def inside_bright_padding(film: np.ndarray) -> tuple[slice, slice]:
    """The film less any white or grey margins, if they could pass for tissue."""
    step = max(1, max(film.shape) // _SEARCH_SIDE)
    sample = film[::step, ::step]
    sides = film[:, ::step], film[::-1, ::step], film[::step].T, film[::step].T[::-1]
    brightest, margins = float(sample.max()), [0, 0, 0, 0]
    for side, lines in enumerate(sides):
        grey = np.float32(lines[0, 0])
        if grey > _BACKGROUND_RANGE[1] * brightest and (lines[0] == lines[0, 0]).all():
            is_padding = np.abs(lines - grey) <= _PADDING_NOISE * brightest
            margins[side] = int(np.argmin(is_padding.mean(axis=1) > _PADDING_SHARE))
    if max(margins) < _WIDE_PADDING * max(film.shape):
        return np.s_[:, :]
    top, bottom, left, right = margins
    return np.s_[top : len(film) - bottom, left : film.shape[1] - right]


def refuse_negative(film: np.ndarray) -> None:
    """Refuse a film whose blank parts, which are its background, are mostly bright."""
    step = max(1, min(film.shape) // (2 * _SEARCH_SIDE))
    small = resize(film[::step, ::step], (_SEARCH_SIDE // 2,) * 2)
    low, high = np.quantile(small, [0.02, 0.98])
    relief = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    # Where noise leaves nothing blank, the flattest part stands in for it.
    blank = relief < max(_BLANK * (high - low), np.quantile(relief, 0.04))
    bright, dark = small > low + 0.7 * (high - low), small < low + 0.3 * (high - low)
    bright_blank, dark_blank = np.mean(bright & blank), np.mean(dark & blank)
    dark_is_tissue = dark_blank < dark.mean() / 2
    if dark_is_tissue and bright_blank > 2 * dark_blank + _SATURATED_SHARE:
        raise ValueError(
            "its background is bright, as in a negative; invert it, so that tissue is "
            "bright on a dark ground"
        )


def _largest_body(exposed: np.ndarray) -> np.ndarray:
    """The largest region that is left when thin strips and bridges are cut."""
    exposed = exposed.view(np.uint8)
    thick = cv2.morphologyEx(exposed, cv2.MORPH_OPEN, _WIDER_THAN_TAPE, borderValue=[0])
    contours, _ = cv2.findContours(thick, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        raise ValueError("it shows no breast, that is, no large bright region")
    largest = max(contours, key=cv2.contourArea)
    body = cv2.drawContours(np.zeros_like(thick), [largest], 0, [1], cv2.FILLED)
    # Give back the nipple and the corners, which the cutting rounded off.
    return body | cv2.dilate(body, np.ones((5, 5), np.uint8)) & exposed


def _enlarge(span: slice, factor: float) -> slice:
    return slice(int(span.start * factor), int(np.ceil(span.stop * factor)))


def _stretch(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(outline, shape[::-1], interpolation=cv2.INTER_LINEAR) >= 0.5
