"""A file or DataFrame as a plain grid of cells, the header among them."""

import io
import re
from contextlib import closing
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

_MISSING = re.compile(r"[-?.]?|#?n/a|na[nt]?|<na>|null|none", re.IGNORECASE)


def read_cells(
    source: str | PathLike | pd.DataFrame, encoding: str
) -> tuple[pd.DataFrame, NDArray]:
    """Return the cells, under the row labels that the user sees, and their numbers.

    An empty cell is None, and one that holds no number has the number NaN.
    """
    if isinstance(source, pd.DataFrame):
        levels = [n for n in source.index.names if n and n not in source.columns]
        frame = source.reset_index(levels) if levels else source
        grid = np.vstack([frame.columns.to_flat_index(), frame.to_numpy(dtype=object)])
        rows = pd.Index(["header", *source.index], dtype=object, tupleize_cols=False)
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
    # Commas come late, as they may be decimal commas beside another separator.
    counts = {mark: [line.count(mark) for line in lines] for mark in "\t;|,"}
    counts[r"\s+"] = [len(line.split()) for line in lines]
    usual = {
        mark: median_high([n for n in counts[mark] if n] or [0]) for mark in counts
    }
    enough = min(9, max(usual.values()) / 3)
    separator = next(mark for mark in usual if usual[mark] >= enough)
    width = max(counts[separator]) + 1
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
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_size(unpacked, MAX_BYTES, "bytes once unpacked")
        # Not through pandas, which reads an error such as #DIV/0! as an empty cell.
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = {sheet.title: _read_sheet(sheet) for sheet in book.worksheets}
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError("it is damaged, or is not an .xlsx workbook.") from error
    tables = [name for name, sheet in sheets.items() if sheet.shape[1] >= 30]
    if len(tables) > 1:
        raise ValueError(
            f"the sheets {tables} each hold a table. Pass the one you want, as "
            "pandas.read_excel(path, sheet_name=...)."
        )
    return max(sheets.values(), key=lambda sheet: sheet.shape[1])


def _read_sheet(sheet: Any) -> pd.DataFrame:
    sheet.reset_dimensions()  # many programs write them wrongly
    rows, width = [], 0
    for row in sheet.values:
        rows.append({i: cell for i, cell in enumerate(row) if cell is not None})
        width = max(width, len(row))
        _check_size(len(rows) * width, MAX_CELLS, "cells or more")
    return pd.DataFrame(rows, dtype=object).sort_index(axis="columns")


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"it has {size:,} {unit}, and the limit for a file is {limit:,}. "
            "Read it with pandas and pass the DataFrame."
        )


def _text(cell: Any) -> str | None:
    text = str(cell).strip()
    return None if _MISSING.fullmatch(text) else text


def _number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return np.nan
