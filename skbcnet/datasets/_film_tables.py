"""Tables of films or lesions, as people save them."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

_MAX_BYTES = 100_000_000
_HEADER_WITHIN = 50  # lines
# A column is known by its letters alone. Of several, the earliest spelling here wins.
_SPELLINGS = {
    "file": (
        *("file", "filename", "filepath", "path", "imagepath", "imagefile"),
        *("imagefilepath", "imagename", "image", "film", "imageid"),
    ),
    "patient": ("patient", "patientid", "subject", "subjectid"),
    "side": ("side", "laterality"),
    "view": ("view", "viewposition"),
    "row": ("row",),
    "column": ("column", "col"),
    "radius": ("radius",),
}
_GAPS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null"}


def read_table(source: Path | pd.DataFrame) -> pd.DataFrame:
    """The table, with known columns under our names and rows under their numbers."""
    if isinstance(source, pd.DataFrame):
        table = source.reset_index() if _is_file_column(source.index.name) else source
        return _renamed(table.dropna(how="all"))
    if source.stat().st_size > _MAX_BYTES:
        raise ValueError("it is larger than 100 MB; pass it as a DataFrame")
    is_workbook = source.suffix.lower() in (".xlsx", ".xlsm")
    grid = _workbook_cells(source) if is_workbook else _text_cells(source)
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(grid, start=1)}
    header = rows[start := 1 + _header_position(rows.values())]
    while not header[-1]:
        header.pop()
    body: dict[int, list] = {
        n: row for n, row in rows.items() if n > start and any(row)
    }
    for number, row in body.items():
        if any(row[len(header) :]):
            raise ValueError(f"row {number} has more cells than the header")
        row += [""] * (len(header) - len(row))
        row[:] = [None if c.lower() in _GAPS else c for c in row[: len(header)]]
    table = pd.DataFrame(body.values(), list(body), header, dtype=object)
    table = _renamed(table.loc[:, table.columns != ""])
    for name in table.columns.difference(["file", "patient"]):  # "007" is not "7"
        numbers = to_numbers(table[name])
        if numbers.notna().equals(table[name].notna()):
            table[name] = numbers
    return table.infer_objects()


def to_numbers(cells: pd.Series) -> pd.Series:
    """NaN where a cell is no number. A comma is decimal, unless three digits follow."""
    text = cells.astype(str).str.replace(
        r"^(-?\d+),(?!\d{3}$)(\d+)$", r"\1.\2", regex=True
    )
    return pd.to_numeric(text, errors="coerce")


def _text_cells(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise ValueError(
            "it is not UTF-8 text; save it as CSV UTF-8 or .xlsx"
        ) from None

    def cells(separator: str) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    def width(separator: str) -> int:
        """Of the header, if this separator reveals one."""
        rows = zip(range(_HEADER_WITHIN), cells(separator), strict=False)
        return max((len(r) for _, r in rows if any(map(_is_file_column, r))), default=0)

    try:
        return list(cells(max(",;\t|", key=width)))
    except csv.Error as error:
        raise ValueError(f"it is no CSV file ({error})") from None


def _workbook_cells(path: Path) -> list[list[str]]:
    try:
        sheet = pd.read_excel(path, header=None, dtype=object, engine="openpyxl")
    except (BadZipFile, KeyError, SyntaxError):
        raise ValueError("it is damaged, or is not an .xlsx workbook") from None
    return np.where(sheet.isna(), "", sheet).astype(str).tolist()


def _header_position(rows: Iterable[list[str]]) -> int:
    """The fullest of the first rows that name the file column; above it is a title."""
    widths = [
        sum(map(bool, row)) * any(map(_is_file_column, row))
        for _, row in zip(range(_HEADER_WITHIN), rows, strict=False)
    ]
    if not any(widths):
        raise ValueError(
            "it needs a header with a column called file, and commas, semicolons or "
            "tabs between its cells"
        )
    return int(np.argmax(widths))


def _renamed(table: pd.DataFrame) -> pd.DataFrame:
    letters = [_letters(name) for name in table.columns]
    names = list(table.columns)
    for ours, spellings in _SPELLINGS.items():
        if found := next((word for word in spellings if word in letters), None):
            if letters.count(found) > 1:
                raise ValueError(f"it has several columns called {found}")
            names[letters.index(found)] = ours
    if "file" not in names:
        raise ValueError("it needs a column called file")
    if twice := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"it has several columns called {twice.pop()}")
    return table.set_axis(names, axis=1)


def _is_file_column(name: Any) -> bool:
    return _letters(name) in _SPELLINGS["file"]


def _letters(name: Any) -> str:
    return re.sub(r"[\s_.-]", "", str(name).lower())
