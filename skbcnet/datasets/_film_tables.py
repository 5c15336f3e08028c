"""Tables of films or lesions, as people save them."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skbcnet._images import PLACE
from skbcnet.datasets._workbooks import is_workbook, read_sheets, refuse_several_tables

_HEADER_WITHIN = 50  # lines
# A column is known by its letters alone. Of several, the earliest spelling here wins.
_SPELLINGS = {
    "file": (
        *("file", "filename", "filepath", "path", "imagepath", "imagefile"),
        *("imagefilepath", "imagename", "image", "film", "imageid"),
    ),
    "patient": tuple(
        word + ending
        for word in ("patient", "subject", "participant", "pat", "case")
        for ending in ("", "id", "no", "nr", "number", "code")
    ),
    "side": ("side", "laterality"),
    "view": ("view", "viewposition"),
    "row": ("row",),
    "column": ("column", "col"),
    "radius": ("radius",),
}
_GAPS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null"}
# Numbers that can be read in one way only: 10,5 and 1.072,5; 1,072.5 and 1 072.
_DECIMAL_COMMA = r"-?\d+,(?!\d{3}$)\d+|-?(?:0|\d{4,}|\d{1,3}(?:[.\s]\d{3})+),\d+"
_GROUPED = r"-?\d{1,3}(?:(?:,\d{3})+\.\d+|(?:\s\d{3})+(?:\.\d+)?)"


def read_table(source: Path | pd.DataFrame) -> pd.DataFrame:
    """The table, with known columns under our names and rows under their numbers."""
    if isinstance(source, pd.DataFrame):
        table = source.reset_index() if _is_file_column(source.index.name) else source
        return _renamed(table.dropna(how="all"))
    grid = _workbook_cells(source) if is_workbook(source) else _text_cells(source)
    rows = {n: [cell.strip() for cell in row] for n, row in enumerate(grid, start=1)}
    if not any(widths := _header_widths(grid)):
        raise ValueError(
            "it needs a header with a column called file, and commas, semicolons or "
            "tabs between its cells."
        )
    header = rows[start := 1 + int(np.argmax(widths))]  # above it is a title
    while not header[-1]:
        header.pop()
    body: dict[int, list] = {
        n: row for n, row in rows.items() if n > start and any(row)
    }
    for number, row in body.items():
        if any(row[len(header) :]):
            raise ValueError(f"row {number} has more cells than the header.")
        row += [""] * (len(header) - len(row))
        row[:] = [None if c.lower() in _GAPS else c for c in row[: len(header)]]
    table = pd.DataFrame(body.values(), list(body), header, dtype=object)
    table = _renamed(table.loc[:, table.columns != ""])
    for name in table.columns.difference(["file", "patient", *PLACE]):  # 007 is not 7
        numbers = to_numbers(table[name])
        if numbers.notna().equals(table[name].notna()):
            table[name] = numbers
    return table.infer_objects()


def to_numbers(cells: pd.Series) -> pd.Series:
    """NaN where a cell is no number, or is one that could be read in two ways."""
    text = cells.map(str).astype(object)
    if text.str.fullmatch(_DECIMAL_COMMA).any():
        # So 40,125 has a decimal comma too, while 1.072 may mean a thousand.
        text = text.mask(text.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}"))
        has_comma = text.str.fullmatch(rf"{_DECIMAL_COMMA}|-?\d+,\d+", na=False)
        plain = text.str.replace(r"[.\s]", "", regex=True).str.replace(",", ".")
        text = text.mask(has_comma, plain)
    plain = text.str.replace(r"[,\s]", "", regex=True)
    text = text.mask(text.str.fullmatch(_GROUPED, na=False), plain)
    return pd.to_numeric(text, errors="coerce")


def _text_cells(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise ValueError(
            "it is not UTF-8 text. Save it as CSV UTF-8 or .xlsx."
        ) from None

    def cells(separator: str) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    def width(separator: str) -> int:
        return max(_header_widths(cells(separator)), default=0)

    try:
        return list(cells(max(",;\t|", key=width)))
    except csv.Error as error:
        raise ValueError(f"it is no CSV file ({error}).") from None


def _workbook_cells(path: Path) -> list[list[str]]:
    grids = {
        name: [list(map(str, row)) for row in sheet.to_numpy(na_value="")]
        for name, sheet in read_sheets(path).items()
    }
    tables = [name for name, grid in grids.items() if any(_header_widths(grid))]
    refuse_several_tables(tables)
    return grids[tables[0]] if tables else []


def _header_widths(rows: Iterable[list[str]]) -> list[int]:
    """How many cells each of the first rows fills, if it names the file column."""
    return [
        sum(map(bool, row)) * any(map(_is_file_column, row))
        for row in islice(rows, _HEADER_WITHIN)
    ]


def _renamed(table: pd.DataFrame) -> pd.DataFrame:
    letters = [_letters(name) for name in table.columns]
    names = list(table.columns)
    for ours, spellings in _SPELLINGS.items():
        if found := next((word for word in spellings if word in letters), None):
            if letters.count(found) > 1:
                raise ValueError(f"it has several columns called {found}.")
            names[letters.index(found)] = ours
    if "file" not in names:
        raise ValueError("it needs a column called file.")
    if twice := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"it has several columns called {twice.pop()}.")
    return table.set_axis(names, axis=1)


def _is_file_column(name: Any) -> bool:
    return _letters(name) in _SPELLINGS["file"]


def _letters(name: Any) -> str:
    letters = re.sub(r"[\W_]", "", str(name).lower())
    return re.sub(r"(?:px|pixels?)$", "", letters)
