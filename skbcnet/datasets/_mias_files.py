"""Finding the films and the label file in a folder or an archive."""

import hashlib
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from skbcnet.datasets._mias_labels import film_name

_FILM = re.compile(r"mdb(\d+)\.(?:pgm|png|tiff?)", re.IGNORECASE)
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def film_folder(source: Path) -> Path:
    """The folder that holds the films, unpacked first if need be."""
    if not source.exists():
        raise FileNotFoundError(
            f"'{source}' does not exist. Pass the folder or the archive of your own "
            "copy of mini-MIAS, whose licence keeps skbcnet from shipping it."
        )
    if source.is_file():
        return _unpack(source)
    if find_films(source):
        return source
    archives = [path for path in source.iterdir() if _is_archive(path)]
    if len(archives) == 1 and "mias" in str(archives[0]).lower():
        return _unpack(archives[0])
    return source


def find_films(folder: Path) -> dict[str, Path]:
    """Each film's file. Among copies a PGM wins, and then the one nearest the top."""
    copies = defaultdict(list)
    for path in folder.rglob("*"):
        if match := _FILM.fullmatch(path.name):
            rank = path.suffix.lower() != ".pgm", len(path.parts)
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


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def _unpack(archive: Path) -> Path:
    from sklearn.datasets import get_data_home

    if not _is_archive(archive):
        raise ValueError(f"'{archive}' is neither a folder nor a zip or tar archive.")
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    folder = Path(get_data_home()).resolve() / f"mias-{digest[:16]}"
    if not folder.exists():
        # Renamed once complete, so an interrupted run leaves no half database behind.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _extract(archive, Path(scratch, "films"))
            with suppress(OSError):  # another process got there first
                Path(scratch, "films").rename(folder)
    return folder


def _extract(archive: Path, folder: Path) -> None:
    from tqdm import tqdm

    progress = {"desc": f"Unpacking {archive.name}", "unit": " files", "delay": 1}
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder, tqdm(zipped.namelist(), **progress))
        else:
            with tarfile.open(archive) as tar:
                tar.extractall(folder, tqdm(tar, **progress), filter="data")
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        EOFError,
        OSError,
    ) as error:
        raise ValueError(
            f"Cannot unpack '{archive}', which may be truncated or damaged: {error}"
        ) from None
