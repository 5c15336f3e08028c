"""The mini-MIAS database as a table of films and a table of lesions."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet.datasets._left_out import left_out
from skbcnet.datasets._mias_files import film_folder, find_films, find_labels
from skbcnet.datasets._mias_labels import PLACE, read_labels
from skbcnet.datasets._mias_regions import film_shape, fit_to_films, to_regions


def load_mias(
    directory: str | os.PathLike, *, labels: str | os.PathLike | None = None
) -> Bunch:
    """Load the paths and labels of your copy of mini-MIAS (Suckling et al., 1994).

    Parameters
    ----------
    directory : path
        A folder with the films (``mdb001.pgm`` and so on, or PNG, TIFF or JPEG copies)
        in or below it, or their zip or tar archive. An archive is unpacked once, into
        :func:`sklearn.datasets.get_data_home`.
    labels : path, default=None
        The label file, as text or CSV. None takes the ``Info.txt`` in `directory`.

    Returns
    -------
    mias : Bunch
        paths : ndarray of str
            The films that have labels, sorted by name.
        patients : ndarray of int
            Each film's patient. Pass it as `groups`, or a split by film leaks.
        frame : DataFrame
            A row per film: ``image``, ``tissue`` (F, G or D), and the ``abnormality``
            and ``severity`` (normal, benign or malignant) of its worst lesion.
        lesions : DataFrame
            A row per lesion: ``image``, ``abnormality``, ``severity``, and ``x``, ``y``
            and ``radius`` in pixels from the bottom left, NaN where not given.
            If the films were resized and the labels were not, they are scaled to fit.
        regions : list of ndarray of shape (n_lesions, 3)
            The same places for each film, as row, column and radius from the top left.
        films_without_labels, labels_without_films : list of str
            What was left out, which a warning names too.

    Examples
    --------
    >>> import tempfile
    >>> from skbcnet.datasets import load_mias, make_mammograms
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = make_mammograms(n_patients=2, directory=folder, random_state=0)
    ...     mias = load_mias(folder)
    >>> mias.patients
    array([1, 1, 2, 2])
    """
    folder = film_folder(Path(directory).expanduser().resolve())
    films = find_films(folder)
    if not films:
        raise FileNotFoundError(
            f"'{directory}' has no films named like mdb001.pgm. "
            "Pass their folder or their archive."
        )
    labels = find_labels(folder) if labels is None else Path(labels).expanduser()
    rows = read_labels(labels)

    unlabelled = sorted(set(films) - set(rows.image))
    missing = sorted(set(rows.image) - set(films))
    if len(unlabelled) == len(films):
        raise ValueError(f"'{labels}' labels none of the films in '{directory}'.")
    unpaired = left_out(films_without_labels=unlabelled, labels_without_films=missing)

    tables = tabulate(rows[rows.image.isin(list(films))])
    paths = {name: str(films[name]) for name in tables.frame.image}
    shapes = {name: film_shape(path) for name, path in paths.items()}
    tables.lesions = fit_to_films(tables.lesions, paths, shapes)
    return Bunch(
        paths=np.array(list(paths.values()), dtype=object),
        regions=to_regions(tables.lesions, shapes),
        **tables,
        **unpaired,
    )


def tabulate(rows: pd.DataFrame) -> Bunch:
    """Split label rows into the film table, its patients and the lesion table."""
    worst_first = rows.assign(mild=rows.severity != "malignant").sort_values(
        ["image", "mild"], kind="stable"
    )
    frame = worst_first.drop_duplicates("image", ignore_index=True)
    lesions = rows[rows.abnormality != "NORM"].reset_index(drop=True)
    # Films 2k - 1 and 2k show the two breasts of patient k.
    numbers = frame.image.str.removeprefix("mdb").to_numpy().astype(int)
    return Bunch(
        patients=(numbers + 1) // 2,
        frame=frame[["image", "tissue", "abnormality", "severity"]],
        lesions=lesions[["image", "abnormality", "severity", *PLACE]],
    )
