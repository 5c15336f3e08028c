"""Comparing places on different films, to match a patch with a look-alike."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from skbcnet._images.align import Breast, find_breast
from skbcnet._images.resize import resize

_MAP_SHAPE = (256, 256)


@dataclass(frozen=True)
class Survey:
    """How a patch would look at each point (row, column) of a film, on coarse maps."""

    shape: tuple[int, ...]
    breast: Breast
    maps: np.ndarray  # is breast; brightness of patch and middle; half breast share

    @classmethod
    def of(cls, film: np.ndarray, white: float, size: int) -> Self:
        """Survey a film for square patches of the given side."""
        breast = find_breast(film)
        brightness = resize(film, _MAP_SHAPE) / np.float32(white)
        inside = resize(breast.film_mask(film.shape), _MAP_SHAPE)

        def mean(layer: np.ndarray, side: float) -> np.ndarray:
            window = 2 * np.floor(side / 2 * np.divide(_MAP_SHAPE, film.shape)) + 1
            across, down = int(window[1]), int(window[0])
            return cv2.blur(layer, (across, down), borderType=cv2.BORDER_CONSTANT)

        whole, middle = mean(brightness, size), mean(brightness, size / 4)
        layers = [inside, whole, middle, mean(inside, size) / 2]
        maps = np.rint(255 * np.stack(layers, axis=-1)).astype(np.uint8)
        return cls(film.shape, breast, maps)

    def is_breast(self, points: np.ndarray) -> np.ndarray:
        """Whether each point lies on the film and inside the breast."""
        on_film = ((points >= 0) & (points < self.shape)).all(axis=-1)
        return on_film & (self._look_up(points)[..., 0] > 0.5)

    def looks(self, points: np.ndarray) -> np.ndarray:
        """The measures in which a patch and its match should agree."""
        return self._look_up(points)[..., 1:]

    def place_of(self, points: np.ndarray) -> np.ndarray:
        """Points as shares of the breast's height and of its reach from the chest."""
        corner, extent = self._box()
        return (points - corner) / extent

    def points_at(self, places: np.ndarray) -> np.ndarray:
        """The inverse of `place_of`, in whole pixels."""
        corner, extent = self._box()
        return np.rint(corner + places * extent).astype(int)

    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self.breast.rows, self.breast.columns
        chest, nipple = columns.start, columns.stop
        if self.breast.faces_left:
            chest, nipple = nipple, chest
        corner = np.array([rows.start, chest])
        return corner, np.array([rows.stop, nipple]) - corner

    def _look_up(self, points: np.ndarray) -> np.ndarray:
        cells = (points * _MAP_SHAPE // self.shape).clip(0, np.subtract(_MAP_SHAPE, 1))
        return self.maps[cells[..., 0], cells[..., 1]] / 255
