"""Anyone's folder of films, with their tables of labels and lesions."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._images import PLACE, Regions
from skbcnet.datasets._film_folder import header_facts, list_images, match_names
from skbcnet.datasets._film_tables import read_table, to_numbers
from skbcnet.datasets._left_out import left_out

Table: TypeAlias = str | os.PathLike | pd.DataFrame


def load_films(
    directory: str | os.PathLike,
    *,
    labels: Table | None = None,
    lesions: Table | None = None,
) -> Bunch:
    """List the films in a folder, with their patients, labels and lesions.

    Parameters
    ----------
    directory : path
        A folder with PGM, PNG, TIFF, JPEG or DICOM files in or below it. DICOM files
        that hold no film to look at, such as reports and raw images, are left out.
    labels : path or DataFrame, default=None
        A CSV or ``.xlsx`` table with a row per film: ``file``, ``patient`` and any
        other columns. Only the films that it lists are loaded; None loads them all. A
        relative path is looked for in `directory` first.
    lesions : path or DataFrame, default=None
        A table with a row per lesion: ``file``, ``row``, ``column``, ``radius`` and any
        other columns. Places are in the film's pixels from the top left, and blank if
        unknown. A film with no row here is normal.

    Returns
    -------
    films : Bunch
        paths : ndarray of str
            The films, in the order of `labels`, or else sorted.
        patients : ndarray or None
            Each film's patient, from `labels` or else the DICOM header's patient ID.
            Pass it as `groups`. None if no film has one or, without either table,
            if any lacks one.
        frame : DataFrame
            A row per film: ``file``, the columns of `labels`, and ``patient``,
            ``side`` and ``view`` from DICOM headers where `labels` gives none.
        lesions : DataFrame or None
            A row per lesion in the order of the films, whose position is in ``film``.
        regions : list of ndarray of shape (n_lesions, 3), or None
            Each film's lesions as row, column and radius. None without `lesions`.
            Like `paths`, it takes an array of positions as its index.
        films_without_labels, labels_without_films, lesions_without_films : list of str
            What was left out, which a warning names too.
        unusable_files : list of str
            Likewise, each with the reason.

    Examples
    --------
    >>> import tempfile
    >>> import pandas as pd
    >>> from skbcnet.datasets import load_films, make_mammograms
    >>> table = pd.DataFrame({"file": ["mdb002"], "row": 90, "column": 60, "radius": 8})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = make_mammograms(n_patients=1, directory=folder, random_state=0)
    ...     films = load_films(folder, lesions=table)
    >>> films.regions
    [array([], shape=(0, 3), dtype=float64), array([[90., 60.,  8.]])]
    """
    folder = Path(directory).expanduser().resolve()
    files = list_images(folder) if folder.is_dir() else []
    if not files:
        raise FileNotFoundError(
            f"'{directory}' is no folder with PGM, PNG, TIFF, JPEG or DICOM files."
        )
    # Until the end, a film goes by its position in `files`.
    paths = pd.Series([os.path.normpath(f"{folder}/{file}") for file in files])
    frame = pd.DataFrame({"file": files})
    unmatched_labels: list[str] = []
    unmatched_lesions: list[str] = []
    if labels is not None:
        with _matched(labels, "labels", folder, files) as (table, unmatched_labels):
            frame = _one_row_each(table)
    unlabelled = [files[i] for i in paths.index.difference(frame.index)]
    frame, unusable = _with_headers(frame, paths)
    if frame.empty:
        raise ValueError(f"No film in '{directory}' can be used: {unusable[0]}.")

    found = regions = None
    if lesions is not None:
        with _matched(lesions, "lesions", folder, files) as (table, unmatched_lesions):
            found = _in_film_order(_with_places(table), frame)
        ends = np.searchsorted(found.film, np.arange(1, len(frame)))
        regions = Regions(np.split(found[PLACE].to_numpy(float, copy=True), ends))
        _warn_of_blank_rows(found, len(frame))
    return Bunch(
        paths=paths[frame.index].to_numpy(object, copy=True),
        patients=_patients(frame, paths, labels is not None or lesions is not None),
        frame=frame.reset_index(drop=True),
        lesions=found,
        regions=regions,
        **left_out(
            unusable_files=unusable,
            films_without_labels=unlabelled,
            labels_without_films=unmatched_labels,
            lesions_without_films=unmatched_lesions,
        ),
    )


@contextmanager
def _matched(
    source: Table, role: str, folder: Path, files: list[str]
) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """The rows with a file, with its position in ``film``; the other rows' names."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
        source = folder / source if (folder / source).exists() else source
        role = f"{role} '{source}'"
    elif not isinstance(source, pd.DataFrame):
        raise ValueError(f"{role} must be a path or a pandas DataFrame.")
    try:
        table = read_table(source)
        films = np.array(match_names(table.file, folder, files), int)
        if len(table) and films.max() < 0:
            raise ValueError(f"it names none of the films in '{folder}'.")
        missing = table.file[films < 0].astype(str).unique().tolist()
        yield table.assign(film=films)[films >= 0], missing
    except ValueError as error:
        raise ValueError(f"Cannot use the {role}: {error}") from None


def _one_row_each(labels: pd.DataFrame) -> pd.DataFrame:
    labels = labels.drop_duplicates()
    if labels.empty:
        raise ValueError("it has no rows.")
    if (again := labels.film.duplicated()).any():
        raise ValueError(
            f"row {again.idxmax()} means the same film as an earlier row; it needs one "
            "row for each film, and lesions go in a table of their own."
        )
    return labels.set_index("film")


def _with_headers(
    frame: pd.DataFrame, paths: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    """The films with what their headers add; and the other files, with the reasons."""
    headers, unusable = {}, []
    for position, name in frame.file.items():
        try:
            headers[position] = header_facts(paths[position])
        except ValueError as reason:
            unusable.append(f"{name} ({reason})")
    facts = pd.DataFrame(headers.values(), list(headers))
    frame = frame.reindex(facts.index)
    for name, values in facts.dropna(axis=1, how="all").items():
        given = frame.get(name)
        frame[name] = values if given is None else given.where(given.notna(), values)
    return frame, unusable


def _patients(frame: pd.DataFrame, paths: pd.Series, needed: bool) -> Any:
    """Films that are only to be marked need none; a study needs all, or none."""
    if "patient" not in frame:
        return None
    if not (unknown := frame.patient.isna()).any():
        _refuse_two_spellings(frame.patient.drop_duplicates())
        return frame.patient.to_numpy(copy=True)
    if needed:
        raise ValueError(
            f"'{paths[unknown.idxmax()]}' has no patient, while other films do. Give "
            "each film's patient in a column of labels called patient."
        )
    return None


def _refuse_two_spellings(patients: pd.Series) -> None:
    """Taken for two, one patient could be on both sides of a split."""
    keys = patients.astype(str).str.replace(r"\s", "", regex=True).str.casefold()
    if (again := keys.duplicated()).any():
        first, second, *_ = patients[keys == keys[again].iloc[0]]
        raise ValueError(
            f"Are the patients {first!r} and {second!r} one, or two? In labels, spell "
            "them alike, or clearly apart."
        )


def _with_places(lesions: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in PLACE if name not in lesions]:
        raise ValueError(
            f"it lacks the columns {missing}, in pixels from the top left. Call x "
            "column, and y row if it counts from the top. Halve a diameter; of a box, "
            "give the centre and half of the mean side."
        )
    cells = pd.Series(lesions[PLACE].to_numpy(object).ravel())
    places = to_numbers(cells).to_numpy(float).reshape(-1, 3)
    is_circle = np.isfinite(places).all(axis=1) & (places[:, 2] > 0)
    if (bad := ~is_circle & lesions[PLACE].notna().any(axis=1)).any():
        raise ValueError(
            f"row {bad.idxmax()} needs three plain numbers for row, column and radius, "
            "the radius above 0, or three blanks if the place is unknown; it has "
            f"{lesions[PLACE][bad].iloc[0].tolist()}."
        )
    if is_circle.any() and (places[is_circle, :2] <= 1).all():
        raise ValueError("its places are in 0..1. Give them in the film's pixels.")
    return lesions.assign(**dict(zip(PLACE, places.T, strict=True)))


def _in_film_order(lesions: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    lesions = lesions.assign(film=frame.index.get_indexer(lesions.film))
    lesions = lesions[lesions.film >= 0]  # the others' films have no labels
    return lesions.sort_values("film", kind="stable", ignore_index=True)


def _warn_of_blank_rows(lesions: pd.DataFrame, n_films: int) -> None:
    """A table with a row for every film may mean its blank rows as normal films."""
    if lesions.film.nunique() == n_films and (blank := lesions.radius.isna()).any():
        warnings.warn(
            f"No film counts as normal: {blank.sum()} rows of lesions have no place, "
            f"such as that of {lesions.file[blank.idxmax()]}, and each is taken for a "
            "lesion whose place is unknown. If they are normal films, drop those rows.",
            stacklevel=3,
        )
