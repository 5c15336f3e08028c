"""The mini-MIAS label file, as it was published and as people have saved it."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd

TISSUES = ("F", "G", "D")
ABNORMALITIES = ("NORM", "CALC", "CIRC", "SPIC", "MISC", "ARCH", "ASYM")
SEVERITIES = {"B": "benign", "M": "malignant"}
PLACE = ["x", "y", "radius"]
COLUMNS = ["image", "tissue", "abnormality", "severity", *PLACE]

_MAX_BYTES = 2**24
_NAME = re.compile(r"\bmdb(\d{1,6})(?:\.[a-z]+)?\b", re.IGNORECASE)
_CODES = re.compile(rf"\b[FGD]\W+(?:{'|'.join(ABNORMALITIES)})\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,6}(?:[.,]\d+)?")
_BLANK = {"", "-", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE"}


def film_name(number: int | str) -> str:
    """The name of a film in the database."""
    return f"mdb{int(number):03}"


def to_row_column(x: float, y: float, height: int) -> np.ndarray:
    """The pixel at a label's coordinates, which start at the bottom left."""
    return np.array([height - 1 - round(y), round(x)])


def read_labels(path: Path) -> pd.DataFrame:
    """Return the file's rows, sorted by film. Lines that are not rows are skipped."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"'{path}' is larger than 16 MiB, so it is no label file.")
    rows: list[tuple] = []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, start=1):
        try:
            if row := _parse(line, is_above_rows=not rows):
                rows.append(row)
        except (ValueError, csv.Error) as error:
            raise ValueError(
                f"Cannot read line {number} of '{path}', {line.strip()[:80]!r}: "
                f"{error}. The columns must be: {', '.join(COLUMNS)}."
            ) from None
    if not rows:
        raise ValueError(
            f"'{path}' has no label rows, which start like 'mdb400 F NORM'. "
            "It must be a text or CSV file in UTF-8."
        )
    table = pd.DataFrame(rows, columns=COLUMNS).drop_duplicates()
    _refuse_contradictions(table, path)
    return table.sort_values("image", kind="stable", ignore_index=True)


def _parse(line: str, is_above_rows: bool) -> tuple | None:
    name = _NAME.search(line)
    if name is None:
        if _CODES.search(line):
            raise ValueError("it names no film, such as mdb400")
        if is_above_rows:
            _check_header(line)
        return None
    cells = _split(line[name.end() :])
    if is_above_rows and line[: name.start()].strip() and not _CODES.search(line):
        return None  # a title that mentions a film
    tissue, abnormality, *rest = cells + [""] * (2 - len(cells))
    _check_code(tissue, TISSUES, "tissue")
    _check_code(abnormality, ABNORMALITIES, "abnormality")
    return film_name(name[1]), tissue, abnormality, *_finding(abnormality, rest)


def _split(after_name: str) -> list[str]:
    """The cells that follow a film's name, parted by whatever follows the name."""
    text = after_name.upper().replace("'", '"').removeprefix('"').strip()
    if text[:1] in (",", ";", "|"):
        cells = next(csv.reader([text], delimiter=text[0], skipinitialspace=True))
        # Notes in further columns are ignored, but a number there may be a shifted one.
        cells[len(COLUMNS) :] = filter(_NUMBER.fullmatch, cells[len(COLUMNS) :])
    else:
        cells = text.replace('"', "").split()
    return [cell.strip() for cell in cells if cell.strip() not in _BLANK]


def _finding(abnormality: str, cells: list[str]) -> tuple:
    """Severity, x, y and radius."""
    nowhere = (np.nan,) * len(PLACE)
    if abnormality == "NORM":
        # Tables without gaps fill a normal film's cells with these.
        if set(cells) - {"N", "NORM", "NORMAL", "0", "0.0"}:
            raise ValueError("a NORM film has no severity or place")
        return "normal", *nowhere
    severity, *place = cells or [""]
    _check_code(severity, (*SEVERITIES, "BENIGN", "MALIGNANT"), "severity")
    # Widespread calcifications have "*NOTE 3*" for a place, in some copies cut up.
    if not place or place[0].startswith("*NOT"):
        return SEVERITIES[severity[0]], *nowhere
    if len(place) != len(PLACE) or not all(map(_NUMBER.fullmatch, place)):
        raise ValueError(f"expected three numbers or none after the severity: {place}")
    return SEVERITIES[severity[0]], *(float(n.replace(",", ".")) for n in place)


def _check_code(code: str, allowed: tuple[str, ...], column: str) -> None:
    if code not in allowed:
        raise ValueError(f"the {column} is {code!r}, not one of {', '.join(allowed)}")


def _check_header(line: str) -> None:
    """Swapped numbers are the one change of order that the rows cannot reveal."""
    words = re.findall(r"(?<![a-z])(x|y|r)(?:ad|adius)?(?![a-z])", line.lower())
    if sorted(words) == ["r", "x", "y"] and words != ["x", "y", "r"]:
        raise ValueError("x, y and radius are in another order")


def _refuse_contradictions(table: pd.DataFrame, path: Path) -> None:
    claims = table.assign(normal=table.abnormality == "NORM")
    claims = claims[["image", "tissue", "normal"]].drop_duplicates()
    if torn := sorted(set(claims.image[claims.image.duplicated()])):
        raise ValueError(
            f"'{path}' contradicts itself on {', '.join(torn)}: a film has one tissue "
            "class, and is either NORM or has lesions."
        )
