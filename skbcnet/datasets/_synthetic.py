"""Synthetic films, so that examples and tests run without mini-MIAS."""

import os
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._shared.checks import Seed, check_number
from skbcnet.datasets._mias import tabulate
from skbcnet.datasets._mias_labels import (
    ABNORMALITIES,
    COLUMNS,
    PLACE,
    SEVERITIES,
    TISSUES,
    film_name,
)
from skbcnet.datasets._mias_regions import to_regions
from skbcnet.datasets._seeds import frozen_rng

_GLAND_BRIGHTNESS = {"F": 0.05, "G": 0.17, "D": 0.3}
_SHARE_WITH_LESION = 0.35
_TITLE = "Synthetic films from skbcnet.datasets.make_mammograms"


def make_mammograms(
    n_patients: int = 30,
    *,
    size: int = 256,
    directory: str | os.PathLike | None = None,
    random_state: Seed = None,
) -> Bunch:
    """Draw synthetic films, two for each patient, labelled in the way of mini-MIAS.

    They are cartoons for trying out code: a score on them says nothing about real
    mammograms. Each has a breast, a chest muscle and a name tag, and about a third
    have a lesion.

    Parameters
    ----------
    n_patients : int, default=30
        Number of patients, at most 499.
    size : int, default=256
        Height and width of a film, at least 32.
    directory : path, default=None
        A new or empty folder in which to write the films as PGM files, with an
        ``Info.txt``, for :func:`load_mias` and :func:`load_mias_patches`.
    random_state : int or RandomState, default=None
        Decides the films and their labels. None draws a fresh seed.

    Returns
    -------
    films : Bunch
        ``images``, a uint8 array of shape (2 * n_patients, size, size), and
        ``patients``, ``frame``, ``lesions`` and ``regions`` as in :func:`load_mias`.

    Examples
    --------
    >>> from skbcnet.datasets import make_mammograms
    >>> films = make_mammograms(n_patients=3, size=64, random_state=0)
    >>> films.images.shape
    (6, 64, 64)
    >>> list(films.frame)
    ['image', 'tissue', 'abnormality', 'severity']
    """
    check_number("n_patients", n_patients, Integral, "[1, 500)")
    check_number("size", size, Integral, "[32, 4097)")
    rng = frozen_rng(random_state)
    images = np.empty((2 * n_patients, size, size), np.uint8)
    rows = []
    for index, image in enumerate(images):
        tissue = TISSUES[index // 2 % len(TISSUES)]
        film = _draw_breast(size, tissue, rng)
        finding: list = ["NORM", "normal", np.nan, np.nan, np.nan]
        if rng.uniform() < _SHARE_WITH_LESION:
            finding = _add_lesion(film, rng)
        if index % 2 == 0:
            film, finding[2] = film[:, ::-1], size - 1 - finding[2]
        image[:] = np.rint(255 * film.clip(0, 1))
        rows.append([film_name(index + 1), tissue, *finding])
    labels = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(PLACE, float))
    if directory is not None:
        _write(Path(directory).expanduser(), images, labels)
    tables = tabulate(labels)
    regions = to_regions(tables.lesions, dict.fromkeys(labels.image, (size, size)))
    return Bunch(images=images, regions=regions, **tables)


def _draw_breast(size: int, tissue: str, rng: np.random.RandomState) -> np.ndarray:
    down, across = np.ogrid[0 : 1 : size * 1j, 0 : 1 : size * 1j]
    reach, half_height = rng.uniform(0.55, 0.7), rng.uniform(0.42, 0.48)
    depth = 1 - (across / reach) ** 2 - ((down - 0.48) / half_height) ** 2
    depth = depth.clip(0, None)
    glands = _GLAND_BRIGHTNESS[tissue] * rng.uniform(0.75, 1.25) * np.sqrt(depth)
    film = 0.02 + rng.uniform(0.42, 0.52) * depth**0.25
    film += glands * (1 + 0.3 * _clouds(size, 24, rng))
    film += 0.1 * (depth > 0) * (across / 0.2 + down / 0.5 < 1)  # the chest muscle
    film += 0.8 * (abs(down - 0.1) < 0.05) * (abs(across - 0.87) < 0.06)  # the tag
    return film + 0.005 * rng.standard_normal(film.shape)


def _clouds(size: int, n_across: int, rng: np.random.RandomState) -> np.ndarray:
    """Smooth noise, made of a grid of overlapping bumps."""
    distances = np.linspace(0, n_across - 1, size)[:, None] - np.arange(n_across)
    bumps = np.exp(-(distances**2))
    return bumps @ rng.standard_normal((n_across, n_across)) @ bumps.T


def _add_lesion(film: np.ndarray, rng: np.random.RandomState) -> list:
    """Paint a lesion on the film; return its abnormality, severity, x, y and radius."""
    size = len(film)
    abnormality = str(rng.choice(ABNORMALITIES[1:]))
    severity = str(rng.choice(list(SEVERITIES.values())))
    row, column, radius = np.ceil(
        size * rng.uniform((0.3, 0.15, 0.04), (0.7, 0.35, 0.07))
    )
    offsets = (
        np.arange(size) - column + 1j * (np.arange(size)[:, None] - row)
    ) / radius
    distance, spokes = abs(offsets), np.cos(9 * np.angle(offsets))
    glow = np.exp(-2 * distance**2)
    shapes = {
        "CALC": lambda: (distance < 1) * (rng.uniform(size=film.shape) < 0.08),
        "CIRC": lambda: distance < 0.9,
        "SPIC": lambda: glow * (1 + spokes * distance),
        "MISC": lambda: glow,
        "ARCH": lambda: np.sqrt(glow) * spokes / 2,
        "ASYM": lambda: np.sqrt(glow) / 2,
    }
    film += 0.18 * shapes[abnormality]()
    return [abnormality, severity, column, size - 1 - row, radius]


def _write(folder: Path, images: np.ndarray, labels: pd.DataFrame) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise FileExistsError(
            f"'{folder}' is not empty. Synthetic films take the names of real ones, "
            "so they need a folder of their own."
        )
    for name, image in zip(labels.image, images, strict=True):
        header = b"P5\n# synthetic\n%d %d\n255\n" % image.shape
        (folder / f"{name}.pgm").write_bytes(header + image.tobytes())
    letters = labels.severity.map({word: key for key, word in SEVERITIES.items()})
    rows = labels.assign(severity=letters).to_csv(
        sep=" ", index=False, float_format="%.0f", lineterminator="\n"
    )
    (folder / "Info.txt").write_text(f"{_TITLE}\n\n{rows}", encoding="utf-8")
