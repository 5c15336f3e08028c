"""A file or DataFrame as a plain grid of cells, the header among them."""

import io
from os import PathLike
from pathlib import Path
from statistics import median_high
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 2_000

_MISSING = {
    "",
    "?",
    "-",
    ".",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "<na>",
    "nat",
}


def read_cells(
    source: str | PathLike | pd.DataFrame, encoding: str
) -> tuple[pd.DataFrame, NDArray]:
    """Return the cells, under the row labels that the user sees, and their numbers.

    An empty cell is None, and one that holds no number has the number NaN.
    """
    if isinstance(source, pd.DataFrame):
        frame = (
            source.reset_index(allow_duplicates=True) if source.index.name else source
        )
        grid = np.vstack([frame.columns.to_flat_index(), frame.to_numpy(dtype=object)])
        rows = pd.Index(["header", *source.index], dtype=object)
    else:
        path = Path(source).expanduser()
        _check_size(path.stat().st_size, MAX_BYTES, "bytes")
        if path.suffix.lower() in (".xls", ".ods", ".zip", ".gz"):
            raise ValueError("this format is not read. Save the table as CSV or .xlsx.")
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        frame = _read_workbook(path) if is_workbook else _read_text(path, encoding)
        grid, rows = frame.to_numpy(dtype=object, copy=True), frame.index + 1
    numbers = np.fromiter(map(_number, grid.flat), float).reshape(grid.shape)
    is_text = np.isnan(numbers)
    grid[is_text] = np.fromiter(map(_text, grid[is_text]), object)
    # A row with one cell of text is a title or a note.
    kept = (pd.notna(grid).sum(axis=1) > 1) | ~is_text.all(axis=1)
    return pd.DataFrame(grid[kept], rows[kept], dtype=object), numbers[kept]


def _read_text(path: Path, encoding: str) -> pd.DataFrame:
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(
            f"it is not {encoding} text. Save it as CSV UTF-8, or name its encoding, "
            "such as encoding='cp1252' or encoding='utf-16'."
        ) from error
    lines = text.split("\n")
    # Commas come last, as they may be decimal commas beside another separator.
    for separator in "\t", ";", "|", ",":
        counts = [line.count(separator) for line in lines]
        if median_high([count for count in counts if count] or [0]) >= 9:
            break
    else:
        separator, counts = r"\s+", [len(line.split()) for line in lines]
    width = max(counts) + 1
    _check_size(width, MAX_COLUMNS, "columns")
    _check_size(width * len(lines), MAX_CELLS, "cells")
    return pd.read_csv(
        io.StringIO(text),
        sep=separator,
        names=range(width),
        dtype=object,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
    )


def _read_workbook(path: Path) -> pd.DataFrame:
    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_size(unpacked, MAX_BYTES, "bytes once unpacked")
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, engine="openpyxl"
        )
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError("it is damaged, or is not an .xlsx workbook.") from error
    tables = [name for name, sheet in sheets.items() if sheet.shape[1] >= 30]
    if len(tables) > 1:
        raise ValueError(
            f"the sheets {tables} each hold a table. Pass the one you want, as "
            "pandas.read_excel(path, sheet_name=...)."
        )
    return max(sheets.values(), key=lambda sheet: sheet.shape[1])


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"it has {size:,} {unit}, and the limit for a file is {limit:,}. "
            "Read it with pandas and pass the DataFrame."
        )


def _text(cell: Any) -> str | None:
    text = str(cell).strip()
    return None if text.lower() in _MISSING else text


def _number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return np.nan
