"""Patches around the mini-MIAS lesions, each with a normal patch to match."""

import os
from functools import cache
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._images import allocate, naming, read_image
from skbcnet._shared.checks import Seed, check_number
from skbcnet.datasets._mias import load_mias
from skbcnet.datasets._mias_labels import to_row_column
from skbcnet.datasets._seeds import frozen_rng

if TYPE_CHECKING:
    from skbcnet._images import Survey

_FILMS_TRIED = 24
_SPOTS_TRIED = 16  # on each film
_WANDER = (0.02, 0.15)  # standard deviations around the place, in breast sizes
_COST_OF_STRAYING = 0.2  # in brightness, for a shift by the breast's whole size


def load_mias_patches(
    directory: str | os.PathLike,
    *,
    labels: str | os.PathLike | None = None,
    size: int = 224,
    maxval: float | None = None,
    random_state: Seed = None,
) -> Bunch:
    """Cut a patch around each mini-MIAS lesion, and a normal patch to match it.

    Lesions lie in bright tissue, so normal patches from just anywhere can be told
    from them by brightness alone. Here each one comes from a normal film, from about
    the same place in the breast, and is about as bright as its lesion's patch, both
    as a whole and in its middle.

    Parameters
    ----------
    directory : path
        The database's folder or archive, as for :func:`load_mias`.
    labels : path, default=None
        The label file, as for :func:`load_mias`.
    size : int, default=224
        The side of a patch in film pixels. Beyond the film's edge it is black.
    maxval : float, default=None
        The value of white, as for :class:`~skbcnet.PGMImageVectorizer`.
    random_state : int or RandomState, default=None
        Decides the draw of normal patches. None draws a fresh seed.

    Returns
    -------
    patches : Bunch
        images : ndarray of shape (n_patches, size, size)
            The patches as float32 in 0..1, sorted by film.
        patients : ndarray of int
            Each patch's patient, to pass as `groups`.
        frame : DataFrame
            A row per patch: ``image``, ``tissue``, ``abnormality``, ``severity``, the
            centre ``x`` and ``y`` from the bottom left, the lesion's ``radius``, and
            ``pair``, a number that a lesion shares with its normal patch.
        skipped : DataFrame
            The lesions without a patch, and the ``reason``: no coordinates, or a
            centre outside the breast.

    Examples
    --------
    >>> import tempfile
    >>> from skbcnet.datasets import load_mias_patches, make_mammograms
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = make_mammograms(n_patients=10, directory=folder, random_state=0)
    ...     patches = load_mias_patches(folder, size=64, random_state=0)
    >>> patches.images.shape[1:]
    (64, 64)
    >>> float((patches.frame.abnormality == "NORM").mean())
    0.5
    """
    check_number("size", size, Integral, "[1, inf)")
    check_number("maxval", maxval, Real, "(0, inf)", [None])
    rng = frozen_rng(random_state)
    mias = load_mias(directory, labels=labels)
    films = mias.frame.assign(patient=mias.patients, path=mias.paths).set_index("image")
    normal_films = list(films.index[films.abnormality == "NORM"])
    if not normal_films:
        raise ValueError("The labels name no NORM film to cut normal patches from.")
    survey = cache(lambda name: _survey(films.path[name], size, maxval))

    rows: list[dict] = []
    skipped = []
    unused: list[str] = []
    for lesion in mias.lesions.to_dict("records"):
        if np.isnan(lesion["x"]):
            skipped.append(lesion | {"reason": "no coordinates"})
            continue
        film = survey(lesion["image"])
        centre = to_row_column(lesion["x"], lesion["y"], film.shape[0])
        if not film.is_breast(centre):
            skipped.append(lesion | {"reason": "centre outside the breast"})
            continue
        unused = unused or normal_films.copy()
        tried = rng.permutation(unused)[:_FILMS_TRIED].tolist()
        normal = _best_match(film, centre, {name: survey(name) for name in tried}, rng)
        unused.remove(normal["image"])
        pair = {"pair": len(rows) // 2}
        rows += [lesion | pair, normal | pair]
    if not rows:
        raise ValueError("No lesion in the labels has a centre inside the breast.")

    frame = pd.DataFrame(rows).sort_values(["image", "pair"], ignore_index=True)
    frame.insert(1, "tissue", frame.image.map(films.tissue))
    images = allocate(len(frame), size * size).reshape(-1, size, size)
    for out, patch in zip(images, frame.itertuples(), strict=True):
        out[:] = _cut(films.path[patch.image], patch.x, patch.y, size, maxval)
    return Bunch(
        images=images,
        patients=frame.image.map(films.patient).to_numpy(),
        frame=frame,
        skipped=pd.DataFrame(skipped, columns=[*mias.lesions, "reason"]),
    )


def _survey(path: str, size: int, maxval: float | None) -> "Survey":
    from skbcnet._images import Survey  # table users need not import OpenCV

    with naming(path):
        return Survey.of(*read_image(path, maxval), size)


def _best_match(
    film: "Survey",
    centre: np.ndarray,
    candidates: dict[str, "Survey"],
    rng: np.random.RandomState,
) -> dict:
    """Of some spots near the lesion's place on each film, the one most like it."""
    place, looks = film.place_of(centre), film.looks(centre)
    # Most spots stay close; a few stray, in case the place is off the other breast.
    wander = np.geomspace(*_WANDER, _SPOTS_TRIED)[:, None]
    matches = []
    for name, other in candidates.items():
        shifts = wander * rng.standard_normal((_SPOTS_TRIED, 2))
        spots = other.points_at(place + shifts)
        gaps = np.abs(other.looks(spots) - looks).sum(axis=1)
        gaps += _COST_OF_STRAYING * np.hypot(*shifts.T)
        gaps[~other.is_breast(spots)] = np.inf
        matches.append((gaps.min(), name, spots[gaps.argmin()]))
    gap, name, (row, column) = min(matches)
    if np.isinf(gap):
        raise ValueError("No normal film has breast tissue at the place of a lesion.")
    x, y = column, candidates[name].shape[0] - 1 - row
    return {"image": name, "abnormality": "NORM", "severity": "normal", "x": x, "y": y}


def _cut(path: str, x: float, y: float, size: int, maxval: float | None) -> np.ndarray:
    film, white = read_image(path, maxval)
    row, column = to_row_column(x, y, len(film))
    padded = np.pad(film, size // 2)
    return padded[row : row + size, column : column + size] / np.float32(white)
