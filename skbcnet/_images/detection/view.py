"""A breast as the detector sees it, whatever its size, side, depth or padding."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from skbcnet._images.align import find_breast, refuse_negative
from skbcnet._images.filters import blur

BREAST_SIDE = 400  # the breast is scaled to cover as many pixels as this square
_SMALLEST_FILM = 16  # pixels each way
_LARGEST_FILM = 1400  # a film with a longer side is first shrunk by a whole factor
_SKIN_ZONE = 60  # pixels from the skin within which the breast thins out
_GLARE = 0.85  # of white
_MIDDLE_GREY = 0.6  # of the brightest tissue


@dataclass(frozen=True)
class View:
    """The box around the breast, at a standard size and with the chest wall left."""

    image: np.ndarray  # even up to the skin, and continued smoothly beyond it
    depth: np.ndarray  # pixels from the skin; 0 outside the breast
    sharp: np.ndarray  # the same box at up to twice the resolution, for specks
    corner: np.ndarray  # where the view's top left corner lies on the film
    step: np.ndarray  # film pixels per row and column; negative where mirrored

    @classmethod
    def of(cls, film: np.ndarray) -> Self:
        rows, columns = _picture(film)
        film = film[rows, columns]
        if min(film.shape) < _SMALLEST_FILM:
            raise ValueError(
                f"its picture has only {film.shape} pixels, too few for a film"
            )
        corner, step = np.array([rows.start, columns.start], float), np.ones(2)
        # Turn before anything is rounded, so that a mirror image gives the same view.
        weight = film[:: 1 + len(film) // 128].sum(axis=0, dtype=float)
        if weight @ np.linspace(-1, 1, len(weight)) > 0:
            film, corner[1], step[1] = film[:, ::-1], columns.stop, -1
        film, factor = _shrunk(film)
        step *= factor

        refuse_negative(film)
        _blank_out_glare(film)
        breast = find_breast(film, padded=False)
        corner += step * (breast.rows.start, breast.columns.start)
        box = breast.crop(film)
        if breast.faces_left:
            corner[1] += step[1] * box.shape[1]
            step[1] *= -1
        zoom = BREAST_SIDE / np.sqrt(box.size * breast.outline.mean())
        image = _zoomed(box, zoom)
        sharp = image if zoom > 1 else box if zoom > 0.5 else _zoomed(box, 2 * zoom)
        depth = _depth(breast.cropped_mask(image.shape))
        image = _toned(image, depth > 0)
        return cls(
            _evened(image, depth), depth, sharp, corner, step * box.shape / image.shape
        )

    def to_film(self, circles: np.ndarray) -> np.ndarray:
        """Rows of (row, column, radius) in the film's own pixels."""
        centres = self.corner + (circles[:, :2] + 0.5) * self.step - 0.5
        return np.column_stack([centres, circles[:, 2] * np.abs(self.step).mean()])


def _picture(film: np.ndarray) -> tuple[slice, slice]:
    """The film less its margins of one flat grey, which only pad it."""
    ends = [0, film.shape[0], 0, film.shape[1]]  # top, bottom, left, right
    side, n_firm = 0, 0
    while n_firm < 4:  # cutting one margin may uncover another, of a different grey
        part = film[ends[0] : ends[1], ends[2] : ends[3]]
        lines = (part, part[::-1], part.T, part.T[::-1])[side]
        margin = _count_flat(lines)
        if margin == len(lines):
            raise ValueError("it shows no breast: it is blank")
        ends[side] += -margin if side % 2 else margin
        side, n_firm = (side + 1) % 4, 1 if margin else n_firm + 1
    return slice(*ends[:2]), slice(*ends[2:])


def _count_flat(lines: np.ndarray) -> int:
    """How many of the first lines have one value from end to end."""
    for start in range(0, len(lines), 64):
        block = lines[start : start + 64]
        if (varies := (block != block[:, :1]).any(axis=1)).any():
            return start + int(varies.argmax())
    return len(lines)


def _shrunk(film: np.ndarray) -> tuple[np.ndarray, int]:
    """The film in 0..1 at a size that is quick to work on, and the factor."""
    factor = min(-(-max(film.shape) // _LARGEST_FILM), min(film.shape))
    height, width = (side // factor for side in film.shape)
    film = film[: height * factor, : width * factor]
    small: np.ndarray = np.array(film[::factor], np.float32)
    if factor > 1:
        for first in range(1, factor):  # so that a large film is never copied whole
            small += film[first::factor]
        small = cv2.resize(small, (width, height), interpolation=cv2.INTER_AREA)
    small -= small.min()
    small /= small.max() or 1
    return small, factor


def _blank_out_glare(film: np.ndarray) -> None:
    """Blacken the white strips where a scanner's light passed the film's edge."""
    for side in (film, film[::-1], film.T, film.T[::-1]):
        outer = side[: len(side) // 12, ::8]
        strip = np.flatnonzero(np.mean(outer > _GLARE, axis=1) > 0.7)
        if strip.size:
            side[: strip[-1] + 2 + len(side) // 200] = 0


def _toned(image: np.ndarray, breast: np.ndarray) -> np.ndarray:
    """Bend the greys so that the median tissue is as bright as on any other scanner."""
    image = np.maximum(image, 0)
    sample = image[::4, ::4][breast[::4, ::4]]
    low, middle, high = np.quantile(sample, [0.05, 0.5, 0.99]).astype(float) + 1e-6
    power = float(
        np.clip(np.log(_MIDDLE_GREY) / np.log(min(middle / high, 0.9)), 0.3, 2)
    )
    low, high = float(low**power), float(high**power)
    return (image**power - low) / max(high - low, 1e-3)


def _zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    # Sides that halve evenly keep the levels of a pyramid in line.
    height, width = (8 * max(2, round(side * zoom / 8)) for side in image.shape)
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=method)


def _depth(breast: np.ndarray) -> np.ndarray:
    # The breast goes on past the chest wall, and past the top of an oblique view.
    padded = np.pad(breast.view(np.uint8), ((0, 1), (0, 1)))
    padded[:, :8] |= padded[:, 8:9]
    padded[:8] |= padded[8:9]
    return cv2.distanceTransform(padded, cv2.DIST_L2, 3)[:-1, :-1] * breast


def _evened(image: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Undo the fading towards the skin, and fill the background with nearby tissue."""
    layers = np.minimum(depth, _SKIN_ZONE).astype(np.intp)
    sample = layers[::2, ::2].ravel()
    sums = (
        np.bincount(sample, w, _SKIN_ZONE + 1) for w in (image[::2, ::2].ravel(), None)
    )
    totals, counts = (np.convolve(s[1:], [1, 2, 3, 2, 1], "same") for s in sums)
    usual = np.r_[0, totals / np.maximum(counts, 1)]
    usual = np.maximum.accumulate(np.r_[usual[1], usual[1:]])
    even = image + (usual[-1] - usual).astype(np.float32)[layers]

    inside = np.clip(depth / 3 - 0.5, 0, 1)
    size = image.shape[1] // 8, image.shape[0] // 8
    total, weight = (
        blur(cv2.resize(layer, size, interpolation=cv2.INTER_AREA), 1)
        for layer in (even * inside, inside)
    )
    around = (total + 1e-4 * np.float32(usual[-1])) / (weight + 1e-4)
    around = cv2.resize(around, image.shape[::-1])
    return around + inside * (even - around)
