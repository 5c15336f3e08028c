"""The sheets of an .xlsx workbook, and the limits on the size of a table's file."""

from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000


def is_workbook(path: Path) -> bool:
    """Whether a table's file is a workbook, or else text. Refuse other formats."""
    check_size(path.stat().st_size, MAX_BYTES, "bytes")
    if path.suffix.lower() in (".xls", ".ods", ".zip", ".gz"):
        raise ValueError("this format is not read. Save the table as CSV or .xlsx.")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_sheets(path: Path) -> dict[str, pd.DataFrame]:
    """Each sheet's cells, by its name."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, MAX_BYTES, "bytes once unpacked")
        # Not through pandas, which reads an error such as #DIV/0! as an empty cell.
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            return {sheet.title: _read_sheet(sheet) for sheet in book.worksheets}
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError("it is damaged, or is not an .xlsx workbook.") from error


def refuse_several_tables(sheet_names: list[str]) -> None:
    if len(sheet_names) > 1:
        raise ValueError(
            f"the sheets {sheet_names} each hold a table. Pass the one you want, as "
            "pandas.read_excel(path, sheet_name=...)."
        )


def _read_sheet(sheet: Any) -> pd.DataFrame:
    sheet.reset_dimensions()  # many programs write them wrongly
    rows, width = [], 0
    for row in sheet.values:
        rows.append({i: cell for i, cell in enumerate(row) if cell is not None})
        width = max(width, len(row))
        check_size(len(rows) * width, MAX_CELLS, "cells or more")
    return pd.DataFrame(rows, dtype=object).sort_index(axis="columns")


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"it has {size:,} {unit}, and the limit for a file is {limit:,}. "
            "Read it with pandas and pass the DataFrame."
        )
