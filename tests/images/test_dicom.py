import io
import traceback

import numpy as np
import pandas as pd
import pytest
from film_fixtures import dicom, dicom_bytes
from numpy.testing import assert_allclose
from pydicom.pixels import apply_modality_lut, apply_voi_lut

from skbcnet import PGMImageVectorizer
from skbcnet.datasets import read_film

RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)


@pytest.mark.parametrize("function", ["LINEAR", "LINEAR_EXACT", "SIGMOID"])
@pytest.mark.parametrize("pixels", [RAMP, RAMP.astype(np.int16) - 2048])
def test_windows_agree_with_pydicom(function, pixels):
    dataset = dicom(
        pixels,
        WindowCenter=[900, 5],
        WindowWidth=[700, 5],
        VOILUTFunction=function,
        RescaleSlope=2,
        RescaleIntercept=-100,
    )
    values = apply_modality_lut(pixels, dataset)
    expected = (apply_voi_lut(values, dataset) - values.min()) / np.ptp(values)
    assert_allclose(read_film(dataset).image, expected, atol=1e-6)


def test_a_negative_is_inverted_once():
    tags = {
        "PhotometricInterpretation": "MONOCHROME1",
        "PresentationLUTShape": "INVERSE",
    }
    assert_allclose(read_film(dicom(RAMP, **tags)).image, 1 - RAMP / 4095, atol=1e-6)


@pytest.mark.parametrize(
    ("pixels", "kind"),
    [
        (RAMP, "MONOCHROME2"),
        (4095 - RAMP, "MONOCHROME1"),
        (RAMP.astype("i2"), "MONOCHROME2"),
    ],
)
def test_12_bits_in_16_without_a_window_ask_for_maxval(pixels, kind):
    dataset = dicom(RAMP)
    dataset.set_pixel_data(pixels, kind, 16)
    with pytest.raises(ValueError, match="set maxval"):
        read_film(dataset)
    assert_allclose(read_film(dataset, maxval=4095).image, RAMP / 4095, atol=1e-6)


def test_tags_left_empty_count_as_absent():
    empty = dict.fromkeys(["RescaleSlope", "RescaleIntercept", "WindowWidth"])
    film = read_film(dicom_bytes(dicom(RAMP, **empty)))
    assert_allclose(film.image, RAMP / 4095, atol=1e-6)


def test_path_bytes_and_dataset_are_alike(tmp_path):
    dataset = dicom(RAMP, ImageLaterality="L", ViewPosition="CC", PixelSpacing=[1, 2])
    (tmp_path / "IM0001").write_bytes(dicom_bytes(dataset))
    bare = io.BytesIO()
    plain = dicom(RAMP)
    del plain.file_meta
    plain.ImageType = "DERIVED"
    plain.save_as(bare, implicit_vr=True)
    sources = [dataset, tmp_path / "IM0001", dicom_bytes(dataset), bare.getvalue()]
    column = pd.Series(np.fromiter(sources, object))
    for X in (sources, column, column.to_frame()):
        rows = PGMImageVectorizer().fit_transform(X)
        assert_allclose(rows, 4 * [RAMP.ravel() / 4095], atol=1e-6)
    film = read_film(sources[1])
    assert (film.spacing, film.side, film.view) == ((1, 2), "L", "CC")


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (dicom(RAMP), "single path or file"),
        ([dicom(RAMP, PixelData=b"")], "no pixel data"),
        ([dicom_bytes(dicom(RAMP))[:-100]], "truncated"),
        ([dicom_bytes(dicom(RAMP))[:150]], "truncated"),
        ([dicom(np.stack([RAMP, RAMP]))], "2 frames"),
        (
            [dicom(RAMP, PresentationIntentType="FOR PROCESSING")],
            "not for presentation",
        ),
        ([[dicom(RAMP), dicom(RAMP)]], "one column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_give_the_cause_and_not_the_patient(X, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        PGMImageVectorizer().fit_transform(X)
    shown = "".join(traceback.format_exception(caught.value))
    assert "SECRET" not in shown
    assert "1951" not in shown


@pytest.mark.parametrize(
    ("name", "shape", "mean", "spacing"),
    [
        ("jpeg-lossless-luts", (3062, 2394), 0.081, 0.094),
        ("jpeg2000-window", (4664, 3064), 0.394, None),
        ("monochrome1-chest", (1955, 1841), 0.754, None),
        ("two-spacings", (512, 512), 0.053, 0.25),
    ],
)
def test_real_files(data_dir, name, shape, mean, spacing):
    film = read_film(data_dir / "dicom" / f"{name}.dcm")
    assert film.image.shape == shape
    assert film.image.mean() == pytest.approx(mean, abs=5e-4)
    assert (film.spacing and round(film.spacing[0], 3)) == spacing


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("jpeg-12bit-lossy", "compression .JPEG Extended"),
        ("for-processing", "not for presentation"),
        ("tomosynthesis", "4 frames"),
        ("no-pixels", "no pixel data"),
    ],
)
def test_real_files_that_are_refused(data_dir, name, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read_film(data_dir / "dicom" / f"{name}.dcm")
