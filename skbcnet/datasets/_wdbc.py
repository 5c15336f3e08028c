"""The Wisconsin Diagnostic Breast Cancer table."""

import re
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer
from sklearn.utils import Bunch

from skbcnet.datasets import _wdbc_layout as layout
from skbcnet.datasets._wdbc_cells import read_cells
from skbcnet.datasets._wdbc_values import FEATURES, faults


def load_wdbc(
    source: Any = None,
    *,
    malignant: Any = None,
    encoding: str = "utf-8",
    return_X_y: bool = False,
) -> Bunch | tuple[pd.DataFrame, pd.Series | None]:
    """Load the Wisconsin Diagnostic table, or your own file of its 30 features.

    Whatever the file's spelling and order, the same columns come back in the same
    order, so a model trained on one file predicts on another. The published table
    is by Wolberg, Street and Mangasarian.

    Parameters
    ----------
    source : path or DataFrame, default=None
        A delimited text file, an .xlsx workbook, or a DataFrame of pandas or polars.
        None gives the 569 published rows that come with scikit-learn.
    malignant : label, default=None
        The value that means malignant. It is needed unless the diagnoses are M/B
        or malignant/benign, as copies of this table disagree on what 1 means.
    encoding : str, default="utf-8"
        The encoding of a text file.
    return_X_y : bool, default=False
        Whether to return only `(data, target)`.

    Returns
    -------
    Bunch or tuple
        `data` is a DataFrame of the 30 features under scikit-learn's names, NaN
        where a cell is empty. `target` is a Series with 1 for malignant and 0 for
        benign, and `ids` one of patient IDs; each is None if the source lacks it.

    Raises
    ------
    ValueError
        If the source is ambiguous, is another table, or holds a value that no cell
        nucleus can have. The message names the file and the cause.

    Examples
    --------
    >>> from skbcnet.datasets import load_wdbc
    >>> X, y = load_wdbc(return_X_y=True)
    >>> X.shape, int(y.sum())
    ((569, 30), 212)
    """
    if type(source).__module__.startswith("polars.dataframe"):
        source = pd.DataFrame(source.to_dict(as_series=False))
    if source is None:
        if malignant is not None:
            raise ValueError("malignant= describes a source, and none is given.")
        X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
        table = Bunch(data=X, target=(1 - benign).rename("malignant"), ids=None)
    elif isinstance(source, str | PathLike | pd.DataFrame):
        try:
            table = _read(source, malignant, encoding)
        except ValueError as error:
            name = "the DataFrame" if isinstance(source, pd.DataFrame) else source
            raise ValueError(f"Cannot load {name}: {error}") from None
    else:
        raise TypeError(
            "source must be a path, or a DataFrame of pandas or polars; got "
            f"{type(source).__module__}.{type(source).__name__}."
        )
    return (table.data, table.target) if return_X_y else table


def _read(
    source: str | PathLike | pd.DataFrame, malignant: Any, encoding: str
) -> Bunch:
    cells, numbers = read_cells(source, encoding)
    names, start = layout.split_header(cells, numbers)
    cells, numbers = cells.iloc[start:], numbers[start:]
    if cells.empty:
        raise ValueError("it holds a header but no rows.")
    names = layout.realign(names, numbers)
    features = layout.feature_columns(names, numbers)
    _check_features(cells[features], numbers[:, features])

    others = cells.drop(columns=features).dropna(axis="columns", how="all")
    any_name = malignant is not None or not layout.has_known_names(names)
    diagnosis = layout.diagnosis_column(others, names, any_name=any_name)
    ids = layout.id_column([c for c in others if c != diagnosis], names, features)

    index = None
    if isinstance(source, pd.DataFrame):
        index = pd.Index(cells.index.tolist())
        if index.nlevels == source.index.nlevels:  # not if the header was a patient
            index.names = source.index.names
    data = pd.DataFrame(numbers[:, features], columns=FEATURES, index=index)
    table = Bunch(data=data, target=None, ids=None)
    if diagnosis is not None:
        target = _is_malignant(cells[diagnosis], malignant)
        table.target = pd.Series(target, index, dtype="int64", name="malignant")
    if ids is not None:
        table.ids = pd.Series(_as_ids(cells[ids].tolist()), index, name="id")
    return table


def _check_features(cells: pd.DataFrame, X: NDArray) -> None:
    def quote(row: int, column: int) -> str:
        return f"{FEATURES[column]!r} is {cells.iat[row, column]}"

    for row, column in np.argwhere(np.isnan(X) & cells.notna().to_numpy())[:1]:
        raise ValueError(
            f"in row {cells.index[row]}, {quote(row, column)}: not a number."
        )
    for rows, columns, rule in faults(X):
        if rows.any():
            row = int(rows.argmax())
            found = " and ".join(quote(row, column) for column in columns)
            raise ValueError(
                f"in row {cells.index[row]}, {found}, but {rule}. Look for a lost "
                "decimal point, a thousands separator, a shifted cell or scaled values."
            )


def _is_malignant(cells: pd.Series, malignant: Any) -> NDArray:
    if cells.isna().any():
        raise ValueError(
            f"row {cells.isna().idxmax()} has no diagnosis. Fill it in, or keep new "
            "patients in a file of their own."
        )
    labels = cells.map(_as_label)
    counts = labels.value_counts()
    are_words = labels.isin(list(layout.DIAGNOSES))
    odd = ~(are_words if are_words.any() else labels.isin(counts.index[:2]))
    if odd.any():
        row = int(odd.argmax())
        raise ValueError(
            f"in row {cells.index[row]}, the diagnosis {cells.iloc[row]!r} is neither "
            "of the two classes."
        )
    chosen, found = _as_label(malignant), " and ".join(sorted(counts.index))
    if are_words.all() and (malignant is None or layout.DIAGNOSES.get(chosen)):
        return labels.map(layout.DIAGNOSES).to_numpy()
    if malignant is None:
        raise ValueError(
            f"the diagnoses are coded {found}. Say which value means malignant, with "
            "malignant=; in scikit-learn's copy it is 0, in many others 1."
        )
    if are_words.all() or (len(counts) == 2 and chosen not in counts):
        raise ValueError(
            f"malignant={malignant!r} does not fit the diagnoses, {found}."
        )
    return (labels == chosen).to_numpy()


def _as_label(cell: Any) -> str:
    """Spell a label one way, so that 1, "1", "1.0" and True agree."""
    text = re.sub(r"[.,]0+$", "", str(cell).strip().lower())
    return {"true": "1", "false": "0"}.get(text, text)


def _as_ids(cells: list) -> list:
    """Read IDs as whole numbers, unless one has letters or leading zeros."""
    whole = [
        re.fullmatch(r"(0|[1-9][0-9]{0,17})([.,]0)? *", str(cell)) for cell in cells
    ]
    if all(whole):
        return [int(match[1]) for match in whole if match]
    return [None if cell is None else str(cell) for cell in cells]
