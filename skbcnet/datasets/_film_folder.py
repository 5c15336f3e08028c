"""Finding the films in a folder, and the film that a table's row means."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from skbcnet._images import (
    SIGNATURE_END,
    describe_dicom,
    is_dicom,
    is_picture,
    open_dicom,
    refuse_unsuitable,
)

_PICTURES = (".pgm", ".png", ".tif", ".tiff", ".jpg", ".jpeg")
_DICOM = (".dcm", ".dicom")
_UNREAD = (".bmp", ".gif", ".webp", ".heic", ".jp2", ".ljpeg", ".nii", ".nii.gz")
_SUFFIXES = _PICTURES + _DICOM + _UNREAD


def list_images(folder: Path) -> list[str]:
    """The paths within the folder of its image files, sorted, less the hidden ones."""
    found, seen = [], set()
    for top, folders, files in os.walk(folder, followlinks=True):
        here = Path(top)
        real, within = here.resolve(), here.relative_to(folder).parts
        overlaps = real.is_relative_to(folder) or folder.is_relative_to(real)
        if real in seen or (real != here and overlaps):  # a link to films we have
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [(*within, name) for name in files if _is_image(here, name)]
    return ["/".join(parts) for parts in sorted(found)]


def _is_image(folder: Path, name: str) -> bool:
    if name.startswith(".") or name.upper() == "DICOMDIR":  # the index of a disc
        return False
    if name.lower().endswith(_SUFFIXES):
        return True
    # Hospitals' files often have no suffix, or a number in its place.
    start = _first_bytes(folder / name) if (folder / name).is_file() else b""
    return is_dicom(start) or is_picture(start)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(SIGNATURE_END)


def header_facts(path: str) -> dict[str, Any]:
    """A DICOM film's patient, side and view. Raise if it is known to be no film."""
    if path.lower().endswith(_PICTURES):
        return {}
    start = _first_bytes(Path(path))
    if not is_dicom(start) and is_picture(start):
        return {}
    if path.lower().endswith(_UNREAD):
        raise ValueError("its format is not read; save it as PNG, TIFF or DICOM")
    header = open_dicom(Path(path), header_only=True)
    refuse_unsuitable(header)
    facts = describe_dicom(header)
    return {"patient": header.get("PatientID") or None} | {
        name: facts[name] for name in ("side", "view")
    }


def match_names(names: pd.Series, folder: Path, files: list[str]) -> list[int]:
    """Each name's position in `files`, or -1.

    A name is the end of a file's path, or ends with its path within the folder. Letter
    case and the suffix count only between files that are otherwise alike.
    """
    paths = [f"{folder.as_posix()}/{file}" for file in files]
    by_ending, by_whole = defaultdict(list), defaultdict(list)
    for position, (path, file) in enumerate(zip(paths, files, strict=True)):
        for ending in _endings(_parts(path)):
            by_ending[ending].append(position)
        by_whole[_parts(file)].append(position)

    def position_of(row: Any, name: Any) -> int:
        if pd.isna(name):
            raise ValueError(f"row {row} names no file.")
        text = str(name).strip().replace("\\", "/")
        parts = _parts(text)
        moved = (by_whole[ending] for ending in _endings(parts) if ending in by_whole)
        found = by_whole.get(parts) or by_ending.get(parts) or next(moved, [-1])
        exact = text.rpartition("/")[2]
        same = [i for i in found if len(found) == 1 or paths[i].endswith(exact)]
        if len(same) != 1:
            raise ValueError(
                f"row {row} could mean '{paths[found[0]]}' or '{paths[found[1]]}'. "
                "Give each file's path within the folder."
            )
        return same[0]

    return [position_of(*item) for item in names.items()]


def _parts(path: str) -> tuple[str, ...]:
    """The folders and the name, in one spelling and without an image's suffix."""
    path = normalize("NFC", path).lower()
    if path.endswith(_SUFFIXES):
        path = path.rpartition(".")[0]
    return tuple(part for part in path.split("/") if part not in ("", "."))


def _endings(parts: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [parts[start:] for start in range(len(parts))]
