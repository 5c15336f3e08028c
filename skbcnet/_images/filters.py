"""Blurs and derivatives of float32 images."""

import cv2
import numpy as np


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (2 * int(3 * sigma) + 1,) * 2, sigma)


def magnitude(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    # OpenCV's own rounds by where its arrays lie in memory, so no fit would repeat.
    squares = x * x
    squares += y * y
    return np.sqrt(squares, out=squares)


def slopes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rise per pixel, across and down."""
    across, down = (cv2.Sobel(image, -1, *o, scale=1 / 8) for o in ((1, 0), (0, 1)))
    return across, down


def curvatures(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How domed each point is; and a line's strength, by twice the angle it runs at."""
    orders = (2, 0), (0, 2), (1, 1)
    xx, yy, xy = (cv2.Sobel(image, -1, *order, scale=1 / 4) for order in orders)
    return -(xx + yy), xx - yy, 2 * xy
