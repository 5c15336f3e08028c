"""Finding the films and the label file in a folder or an archive."""

import re
from collections import defaultdict
from pathlib import Path

from skbcnet.datasets._archives import is_archive, unpack
from skbcnet.datasets._mias_labels import film_name

_FILM = re.compile(r"mdb(\d+)\.(?:pgm|png|tiff?|jpe?g)", re.IGNORECASE)


def film_folder(source: Path) -> Path:
    """The folder that holds the films, unpacked first if need be."""
    if not source.exists():
        raise FileNotFoundError(
            f"'{source}' does not exist. Pass the folder or the archive of your own "
            "copy of mini-MIAS, whose licence keeps skbcnet from shipping it."
        )
    if source.is_file():
        return unpack(source)
    if find_films(source):
        return source
    archives = [path for path in source.iterdir() if is_archive(path)]
    if len(archives) == 1 and "mias" in str(archives[0]).lower():
        return unpack(archives[0])
    return source


def find_films(folder: Path) -> dict[str, Path]:
    """Each film's file. Among copies: PGM first, JPEG last, then the topmost."""
    copies = defaultdict(list)
    for path in folder.rglob("*"):
        if match := _FILM.fullmatch(path.name):
            suffix = path.suffix.lower()
            rank = suffix != ".pgm", suffix.startswith(".jp"), len(path.parts)
            copies[film_name(match[1])].append((rank, path))
    films = {}
    for name, ranked in copies.items():
        (rank, path), *others = sorted(ranked)
        if others and others[0][0] == rank:
            raise ValueError(
                f"Both '{path}' and '{others[0][1]}' are film {name}. "
                "Pass a folder that holds one copy."
            )
        films[name] = path
    return films


def find_labels(folder: Path) -> Path:
    """The Info.txt nearest the top of the folder."""
    found = [path for path in folder.rglob("*") if path.name.lower() == "info.txt"]
    if not found:
        raise FileNotFoundError(
            f"'{folder}' has no Info.txt. Pass the label file as labels=."
        )
    return min(found, key=lambda path: (len(path.parts), path))
