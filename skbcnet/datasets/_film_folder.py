"""Finding the films in a folder, and the film that a table's row means."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

import pandas as pd

from skbcnet._images import SIGNATURE_END, describe_dicom, is_dicom, naming, open_dicom

_PICTURES = (".pgm", ".png", ".tif", ".tiff", ".jpg", ".jpeg")
_DICOM = (".dcm", ".dicom")


def list_films(folder: Path) -> list[Path]:
    """The image files in and below a folder, sorted, less the hidden ones."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
        and (path.suffix.lower() in _PICTURES or _is_dicom_file(path))
    ]


def _is_dicom_file(path: Path) -> bool:
    """Hospitals' files often have no suffix, or a number in its place."""
    if path.name.upper() == "DICOMDIR":  # the index of a disc
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _DICOM or is_dicom(file.read(SIGNATURE_END))


def header_facts(path: Path) -> dict[str, Any]:
    """The patient's code, the side and the view, if this is a DICOM file."""
    if path.suffix.lower() in _PICTURES:
        return {}
    with naming(path):
        header = open_dicom(path, header_only=True)
        facts = describe_dicom(header)
    return {"patient": header.get("PatientID") or None} | {
        name: facts[name] for name in ("side", "view")
    }


def match_names(names: pd.Series, folder: Path, paths: list[Path]) -> pd.Series:
    """Each name's position in `paths`, or -1.

    A name is the end of a file's path, or ends with its path within the folder. Letter
    case and the suffix count only between files that are otherwise alike.
    """
    by_ending, by_whole = defaultdict(list), defaultdict(list)
    for position, path in enumerate(paths):
        for ending in _endings(_parts(path.as_posix())):
            by_ending[ending].append(position)
        by_whole[_parts(path.relative_to(folder).as_posix())].append(position)

    def position_of(row: Any, name: Any) -> int:
        if pd.isna(name):
            raise ValueError(f"row {row} names no file")
        text = str(name).strip().replace("\\", "/")
        parts = _parts(text)
        moved = (by_whole[ending] for ending in _endings(parts) if ending in by_whole)
        found = by_whole.get(parts) or by_ending.get(parts) or next(moved, [-1])
        if len(found) > 1:
            same = [i for i in found if paths[i].as_posix().endswith(text)]
            if len(same) != 1:
                raise ValueError(
                    f"row {row} could mean '{paths[found[0]]}' or '{paths[found[1]]}'; "
                    "give each file's path within the folder"
                )
            return same[0]
        return found[0]

    return pd.Series([position_of(*item) for item in names.items()], names.index, int)


def _parts(path: str) -> tuple[str, ...]:
    """The folders and the name, in one spelling and without an image's suffix."""
    pure = PurePosixPath(normalize("NFC", path).lower())
    return (pure.with_suffix("") if pure.suffix in _PICTURES + _DICOM else pure).parts


def _endings(parts: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [parts[start:] for start in range(len(parts))]
