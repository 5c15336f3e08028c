"""A file or DataFrame as a plain grid of cells, the header among them."""

import io
import re
from os import PathLike
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skbcnet.datasets._workbooks import (
    MAX_CELLS,
    check_size,
    is_workbook,
    read_sheets,
    refuse_several_tables,
)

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
        frame = (
            _read_workbook(path) if is_workbook(path) else _read_text(path, encoding)
        )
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
    check_size(width, MAX_COLUMNS, "columns")
    check_size(width * len(lines), MAX_CELLS, "cells")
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
    sheets = read_sheets(path)
    refuse_several_tables([name for name in sheets if sheets[name].shape[1] >= 30])
    return max(sheets.values(), key=lambda sheet: sheet.shape[1])


def _text(cell: Any) -> str | None:
    text = str(cell).strip()
    return None if _MISSING.fullmatch(text) else text


def _number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return np.nan
