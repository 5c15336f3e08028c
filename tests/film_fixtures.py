import io
import tempfile
from pathlib import Path

import pytest
from PIL import Image

from skbcnet.datasets import load_mias, make_mammograms


def saved(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


@pytest.fixture(scope="session")
def mias(data_dir):
    """The real database, unpacked once into a cache that outlives the test run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "SCIKIT_LEARN_DATA", str(Path(tempfile.gettempdir(), "skbcnet-data"))
        )
        return load_mias(data_dir / "mias" / "all-mias.tar.bz2")


@pytest.fixture(scope="session")
def mias_folder(mias):
    return Path(mias.paths[0]).parent


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("clichés médicaux")


@pytest.fixture(scope="session")
def films(folder):
    """Synthetic films, which are also on disk in `folder`."""
    films = make_mammograms(12, size=128, directory=folder, random_state=0)
    films["paths"] = sorted(map(str, folder.glob("*.pgm")))
    return films


def dicom(pixels, **tags):
    """A 12-bit DICOM dataset, whose made-up patient no message may name."""
    from pydicom import Dataset
    from pydicom.uid import DigitalMammographyXRayImageStorageForPresentation

    dataset = Dataset()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12)
    dataset.SOPClassUID = DigitalMammographyXRayImageStorageForPresentation
    dataset.update(
        {"PatientName": "SECRET^NAME", "PatientBirthDate": "19510203"} | tags
    )
    return dataset


def dicom_bytes(dataset):
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()
