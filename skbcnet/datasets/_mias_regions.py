"""From the places in mini-MIAS labels to places on the films as they are on disk."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from PIL import Image

from skbcnet._images import Regions, naming, read_pixels
from skbcnet.datasets._mias_labels import PLACE

_SIDE = 1024  # of the published films, to which the published labels refer
_LESIONS_TRIED = 20


def film_shape(path: str) -> tuple[int, int]:
    """Height and width, from the header. A bad file is reported when it is used."""
    try:
        with Image.open(path) as image:
            return image.height, image.width
    except (OSError, ValueError):
        return _SIDE, _SIDE


def fit_to_films(
    lesions: pd.DataFrame, paths: Mapping[str, str], shapes: Mapping[str, tuple]
) -> pd.DataFrame:
    """Scale the places if the films were resized and their labels were not."""
    factors = np.reshape([shapes[name] for name in lesions.image], (-1, 2)) / _SIDE
    if (factors == 1).all():
        return lesions
    down, across = factors.T
    scaled = lesions.assign(
        x=lesions.x * across,
        y=lesions.y * down,
        radius=lesions.radius * np.sqrt(down * across),
    )
    # Lesions lie in bright tissue, and wrongly scaled places mostly miss the breast.
    return max(lesions, scaled, key=lambda table: _brightness(table, paths))


def _brightness(lesions: pd.DataFrame, paths: Mapping[str, str]) -> float:
    total = 0.0
    for name, x, y in lesions[["image", "x", "y"]].dropna().to_numpy()[:_LESIONS_TRIED]:
        with naming(paths[name]):
            film = read_pixels(paths[name])[0][::-1]
        if y < film.shape[0] and x < film.shape[1]:
            total += float(film[int(y), int(x)])
    return total


def to_regions(lesions: pd.DataFrame, shapes: Mapping[str, tuple]) -> Regions:
    """Each film's rows of (row, column, radius), counted from the top left."""
    x, y, radius = lesions[PLACE].to_numpy(float).T
    heights = np.array([shapes[name][0] for name in lesions.image])
    places = np.column_stack([heights - 1 - y, x, radius])
    names = lesions.image.to_numpy()
    return Regions(places[names == name] for name in shapes)
