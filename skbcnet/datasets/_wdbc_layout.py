"""Where a grid of cells keeps its header, features, diagnosis and patient IDs."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skbcnet.datasets._wdbc_values import CEILINGS, FEATURES, bears_out_order

DIAGNOSES = {"m": 1, "malignant": 1, "b": 0, "benign": 0}

_SHORT_FORMS = {
    "concave points": ["concavepts", "points"],
    "fractal dimension": ["fractaldim", "dimension"],
}
_STATISTICS = [
    ["mean", "1", ""],
    ["error", "se", "2", "standarderror"],
    ["worst", "3", "largest"],
]
_SPELLINGS = {
    spelling: 10 * block + offset
    for block, statistics in enumerate(_STATISTICS)
    for offset, measure in enumerate(CEILINGS)
    for word in [measure.replace(" ", ""), *_SHORT_FORMS.get(measure, [])]
    for statistic in statistics
    for spelling in (word + statistic, statistic + word)
}
_DIAGNOSIS_NAME = re.compile(
    r"diagnos[it]\w{1,2}|target|class|label|outcome|y|malignant|benign.*|ismalignant"
)
_PEOPLE = ("patient", "subject", "participant", "person", "donor", "mrn")
_ID_NAME = re.compile(
    rf"({'|'.join(_PEOPLE)}|sample|case)(id|no|number|codenumber)?|id(number)?"
)


def split_header(cells: pd.DataFrame, numbers: NDArray) -> tuple[list[str], int]:
    """Return each column's name, as bare lower-case letters, and the first data row."""
    names = [""] * cells.shape[1]
    for row, values in enumerate(numbers):
        found = values[~np.isnan(values)]
        numbers_the_columns = len(found) >= 30 and (np.diff(found) == 1).all()
        candidate = [_bare(cell) for cell in cells.iloc[row]]
        has_diagnosis = not DIAGNOSES.keys().isdisjoint(candidate)
        if len(found) >= (1 if has_diagnosis else 5) and not numbers_the_columns:
            return names, row
        if _named(candidate) >= 10:
            return candidate, row + 1
        names = candidate
    if np.isnan(numbers).all():
        raise ValueError("it holds no rows of measurements.")
    start = int(np.isnan(numbers).all(axis=1).argmin())  # a table of very few columns
    return [_bare(cell) for cell in cells.iloc[max(start - 1, 0)]], start


def realign(names: list[str], numbers: NDArray) -> list[str]:
    """Move the names over if, as R writes it, the header skips the row names."""
    moved = ["", *names[:-1]]
    if has_known_names(moved) and not bears_out_order(numbers[:, _by_name(names)]):
        return moved if bears_out_order(numbers[:, _by_name(moved)]) else names
    return names


def feature_columns(names: list[str], numbers: NDArray) -> list[int]:
    """Find the 30 features by name or, failing that, by their values."""
    known = [_SPELLINGS.get(name) for name in names]
    for feature, name in enumerate(FEATURES):
        if known.count(feature) > 1:
            raise ValueError(f"{known.count(feature)} columns are named as {name!r}.")
    if has_known_names(names):
        return _by_name(names)

    filled = np.flatnonzero(~np.isnan(numbers).all(axis=0)).tolist()
    runs = [filled[start : start + 30] for start in range(len(filled) - 29)]
    fitting = [
        run
        for run in runs
        if all(f is None or run[f] == column for column, f in enumerate(known))
        and bears_out_order(numbers[:, run])
    ]
    if len(fitting) == 1:
        return fitting[0]

    grades = np.isin(numbers, range(1, 11)).mean(axis=0) > 0.9
    if not runs and grades.sum() >= 9:
        raise ValueError(
            "this is another table: the original Wisconsin data, with nine features "
            "graded from 1 to 10. The Diagnostic table has 30 measured features."
        )
    if _named(names):
        missing = [name for f, name in enumerate(FEATURES) if f not in known]
        raise ValueError(
            f"{len(missing)} of 30 features are missing: {', '.join(missing)}."
        )
    if not runs:
        raise ValueError(f"it has {len(filled)} columns of numbers, and 30 are needed.")
    raise ValueError(
        "its columns have no known names, and their values do not bear out the "
        "standard order. Add a header with names like 'radius_mean' or 'mean radius'."
    )


def diagnosis_column(
    others: pd.DataFrame, names: list[str], *, any_name: bool
) -> int | None:
    """Find the one other column that is, by name or by its cells, the diagnosis."""
    columns = [c for c in others if not _ID_NAME.fullmatch(names[c])]
    cells = {c: others[c].dropna().map(_bare) for c in columns}
    words = [c for c in columns if cells[c].isin(list(DIAGNOSES)).mean() > 0.5]
    if not words and any(set(cells[c]) == {"r", "n"} for c in columns):
        raise ValueError(
            "this is another table: the Wisconsin Prognostic data, whose outcomes R "
            "and N say whether a cancer recurred. All its tumours are malignant."
        )
    named = [c for c in columns if _DIAGNOSIS_NAME.fullmatch(names[c])]
    binary = [c for c in columns if others[c].nunique() <= min(2, len(others) - 1)]
    found = [c for c in named if names[c] == "diagnosis"] or sorted({*named, *words})
    column = _only(found or (binary if any_name else []), names, "diagnosis")
    # One letter throughout may as well be a site or a sex.
    unnamed = column in words and column not in named and has_known_names(names)
    if column is not None and unnamed and set(cells[column]) in ({"m"}, {"b"}):
        raise ValueError(
            f"column {names[column]!r} may or may not be the diagnosis. Name it "
            "'diagnosis', or leave it out."
        )
    return column


def id_column(others: list[int], names: list[str], features: list[int]) -> int | None:
    """Find the patient IDs by name or, without names, just before the features."""
    if named := [c for c in others if _ID_NAME.fullmatch(names[c])]:
        # A patient may have several samples, and a split must keep her whole.
        people = [c for c in named if names[c].startswith(_PEOPLE)]
        rivals = [c for c in others if c in named or names[c].endswith("id")]
        surest = [c for c in people if names[c] == "patientid"]
        return _only(surest or people or rivals, names, "patient_id")
    before = [column for column in others if column < features[0]]
    return before[-1] if before and not has_known_names(names) else None


def _only(columns: list[int], names: list[str], wanted: str) -> int | None:
    if len(columns) > 1:
        raise ValueError(
            f"the columns {[names[c] or c + 1 for c in columns]} could each be the "
            f"{wanted}. Name one of them, and only one, {wanted!r}."
        )
    return columns[0] if columns else None


def has_known_names(names: list[str]) -> bool:
    """Tell whether the header names all 30 features."""
    return _named(names) == 30


def _bare(cell: Any) -> str:
    return re.sub(r"[\W_]", "", "" if cell is None else str(cell).lower())


def _named(names: list[str]) -> int:
    return len({_SPELLINGS[name] for name in names if name in _SPELLINGS})


def _by_name(names: list[str]) -> list[int]:
    columns = {_SPELLINGS.get(name): column for column, name in enumerate(names)}
    return [columns[feature] for feature in range(30)]
