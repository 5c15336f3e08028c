"""Unpacking a zip or tar archive once, into scikit-learn's data folder."""

import hashlib
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

from tqdm import tqdm

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES)


def unpack(archive: Path) -> Path:
    """The folder that holds the archive's files."""
    from sklearn.datasets import get_data_home

    if not is_archive(archive):
        raise ValueError(f"'{archive}' is neither a folder nor a zip or tar archive.")
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    home = Path(get_data_home()).resolve()
    folder = home / f"mias-{digest[:16]}"
    unfinished = f"{folder.name}-unfinished-"
    if not folder.exists():
        # Renamed once complete, so half a database is never taken for a whole one.
        scratch = Path(tempfile.mkdtemp(prefix=unfinished, dir=home))
        try:
            _extract(archive, scratch / "films")
            (scratch / "films").rename(folder)
        except (*_DAMAGE, OSError) as error:
            if not folder.exists():  # or else another process got there first
                raise ValueError(
                    f"Cannot unpack '{archive}', which may be truncated or damaged: "
                    f"{error}"
                ) from None
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    for left_by_killed_run in home.glob(f"{unfinished}*"):
        shutil.rmtree(left_by_killed_run, ignore_errors=True)
    return folder


def _extract(archive: Path, folder: Path) -> None:
    progress = {"desc": f"Unpacking {archive.name}", "unit": " files", "delay": 1}
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder, tqdm(zipped.namelist(), **progress))
        return
    with tarfile.open(archive) as tar:
        tar.extractall(folder, tqdm(tar, **progress), filter="data")
        # tarfile stops short of the end, where the decompressor checks its checksum.
        while tar.fileobj and tar.fileobj.read(2**20):
            pass
