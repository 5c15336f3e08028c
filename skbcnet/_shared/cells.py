"""What one cell of a table says: a number, a category or nothing."""

import re
from math import nan
from numbers import Number
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from skbcnet._shared.description import UNSEEN

# Among categories these words may mean something ("none", "unknown"); among numbers
# they cannot.
NO_CATEGORY = frozenset({"", "?", "nan", "<na>", "n/a", "#n/a", "null"})
# pandas reads these as gaps, so where training did not meet them, it met them as gaps.
GAP_UNLESS_MET = frozenset({"na", "none"})
NO_NUMBER = NO_CATEGORY | {"na", "nat", "none", "missing", "unknown", "-", "--", "."}
TRUTHS = {"false": 0.0, "true": 1.0}

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WHOLE = re.compile(r"(-?\d+)\.0+")


def category_key(cell: Any) -> str | None:
    """What all spellings of a category share, or None for a gap."""
    if _is_gap(cell):
        return None
    key = normalize("NFC", "".join(str(cell).split()).casefold())
    if whole := _WHOLE.fullmatch(key):  # one gap makes floats of whole numbers
        return whole[1]
    return None if key in NO_CATEGORY else key


def code_of(cell: Any, known: dict[str, int]) -> float:
    """A category's code; NaN for a gap; else `UNSEEN`."""
    if cell in known:
        return known[cell]
    if (key := category_key(cell)) is None:
        return nan
    return known.get(key, nan if key in GAP_UNLESS_MET else UNSEEN)


def number(cell: Any) -> float | None:
    """The number in a cell, with a decimal point or comma; NaN for a gap; else None."""
    if not isinstance(cell, str):
        if _is_gap(cell):
            return nan
        return float(cell) if isinstance(cell, Number | np.bool_) else None  # type: ignore[arg-type]
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return nan if text in NO_NUMBER else TRUTHS.get(text)


def may_mark_thousands(cell: Any, mark: str) -> bool:
    """Whether a cell such as "1,234" could also be over a thousand."""
    is_marked = isinstance(cell, str) and mark in cell
    return is_marked and bool(_THOUSANDS.fullmatch(cell.strip()))


def _is_gap(cell: Any) -> bool:
    return cell is None or cell is pd.NA or bool(cell != cell)
