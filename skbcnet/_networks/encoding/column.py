"""One column that holds more than plain numbers: what it is, and its cells."""

import re
from datetime import date, time, timedelta
from math import nan
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from skbcnet._shared.cells import category_key, code_of, may_mark_thousands, number

MAX_CATEGORIES = 1000

_MANY_NUMBERS = 15  # more different ones than a grade or a score has
_SLIPS = 0.05
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}|(19|20)\d\d-[01]\d"
    rf"|\d\d?[- ]?{_MONTH}[- ]?(\d\d){{1,2}}|{_MONTH} (\d\d?,? )?\d{{4}})([ t].*)?"
)
_MEASUREMENT = re.compile(
    r"[<>≤≥~=$€£\s]*[-+]?\d[\d.,'\s]*([/:]\d+)?[^\W\d]*[%/$€£\w]?[^\W\d]*"
)
_TIMES = (date, time, timedelta, pd.Period, np.datetime64, np.timedelta64)
_CELLS = (str, Number, np.bool_, pd.Interval)
_DECLARE = "If it does hold categories, name it in categorical_features."


class Column:
    """A column's different values, so that each is read once however often it comes."""

    def __init__(self, name: Any, values: Any) -> None:
        self._name = name
        try:
            self._rows, distinct = pd.factorize(values)
        except TypeError as error:
            raise self._no_cell(str(error)) from None
        # SAS and ARFF files give their text as bytes.
        self._values = [
            value.decode(errors="replace") if isinstance(value, bytes) else value
            for value in distinct
        ]
        for index, value in enumerate(self._values):
            if isinstance(value, _TIMES):
                raise self._dates(index)
            if not isinstance(value, _CELLS):
                raise self._no_cell(f"it holds a {type(value).__name__}")

    def holds_numbers(self) -> bool:
        """Whether every cell is a number or a gap, and not all are gaps."""
        found = False
        for value in self._values:
            if (parsed := number(value)) is None:
                return False
            found |= parsed == parsed
        return found

    def has_decimal_comma(self) -> bool:
        """Whether enough cells prove it that they cannot be slips among thousands."""
        marked = [v for v in self._values if isinstance(v, str) and "," in v]
        proofs = sum(not may_mark_thousands(value, ",") for value in marked)
        return proofs > _SLIPS * len(marked)

    def numbers(self, decimal_comma: bool) -> np.ndarray:
        other_mark = "." if decimal_comma else ","
        parsed = [number(value) for value in self._values]
        for index, value in enumerate(self._values):
            if parsed[index] is None:
                raise ValueError(
                    f"{self._place(index)}, but numbers in training. Mend that cell, "
                    f"or leave it empty. {_DECLARE}"
                )
            if may_mark_thousands(value, other_mark):
                raise ValueError(
                    f"{self._place(index)}, where {other_mark!r} may mark decimals or "
                    "thousands. Read the file with read_csv's decimal= or thousands=."
                )
        return np.array([*parsed, nan])[self._rows]

    def codes(self, known: dict[str, int]) -> np.ndarray:
        codes = [code_of(value, known) for value in self._values]
        return np.array([*codes, nan])[self._rows]

    def add_categories(
        self, names: list[str], codes: dict[str, int]
    ) -> tuple[list[str], dict[str, int]]:
        """Longer names and codes. A category is named by its commonest spelling."""
        counts = np.bincount(self._rows + 1)[1:]
        spellings = sorted(
            (key, -count, str(value))
            for value, count in zip(self._values, counts, strict=True)
            if (key := category_key(value)) is not None
        )
        names, codes = list(names), dict(codes)
        for key, _, spelling in spellings:
            if key not in codes:
                codes[key] = len(names)
                names.append(spelling.strip())
            codes[spelling] = codes[key]
        if len(names) > MAX_CATEGORIES:
            raise ValueError(
                f"Column {self._name!r} has {len(names):,} categories; the limit is "
                f"{MAX_CATEGORIES:,}. Merge the rare ones, or drop the column."
            )
        return names, codes

    def refuse_unless_categories(self) -> None:
        """Stop dates, damaged measurements and identifiers from passing as such."""
        texts = {
            index: value.strip().lower()
            for index, value in enumerate(self._values[: 2 * MAX_CATEGORIES])
            if isinstance(value, str)
        }
        if not texts:  # numbers that were made categories on purpose
            return
        dates = [index for index, text in texts.items() if _DATE.fullmatch(text)]
        if 2 * len(dates) > len(texts):
            raise self._dates(dates[0])

        measured = sum(bool(_MEASUREMENT.fullmatch(text)) for text in texts.values())
        # A spreadsheet gives numbers beside its text.
        measured += sum(isinstance(value, Number) for value in self._values)
        if measured > max(_MANY_NUMBERS, len(texts) / 2):
            odd = max(texts, key=lambda index: number(texts[index]) is None)
            raise ValueError(
                f"{self._place(odd)} as text, and otherwise looks like "
                f"numbers. Convert it to numbers, with gaps for the rest. {_DECLARE}"
            )

        kinds = len({category_key(value) for value in self._values} - {None})
        rows = np.count_nonzero(self._rows >= 0)
        # Nearly a value a row; or, as patients come back, one for every few rows.
        if kinds > max(10, 0.8 * rows) or kinds > max(50, rows / 5):
            raise ValueError(
                f"Column {self._name!r} has {kinds:,} different values in {rows:,} "
                "rows, like an identifier or free text. Drop it, and pass a patient's "
                f"identifier as groups. {_DECLARE}"
            )

    def _place(self, index: int) -> str:
        row = np.argmax(self._rows == index)
        return f"Column {self._name!r} holds {self._values[index]!r} in row {row}"

    def _dates(self, index: int) -> ValueError:
        # Without the value, which may be a date of birth.
        return ValueError(
            f"Column {self._name!r} holds dates or times, as in row "
            f"{np.argmax(self._rows == index)}. Drop it, or turn it into a number such "
            "as an age. If a spreadsheet made dates of ranges such as 3-5, mend those."
        )

    def _no_cell(self, reason: str) -> TypeError:
        return TypeError(
            f"Each cell of the argument must be a string or a number, but in column "
            f"{self._name!r}: {reason}."
        )
