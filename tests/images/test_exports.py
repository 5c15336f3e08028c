"""However a film was exported, it gives the same row or a message with the cause."""

import io

import numpy as np
import pytest
import tifffile
from film_fixtures import saved
from numpy.testing import assert_allclose
from PIL import Image

from skbcnet import PGMImageVectorizer
from skbcnet.datasets import make_mammograms, read_pgm

FILM = make_mammograms(1, size=128, random_state=0).images[1]
TWELVE_BITS = np.rint(FILM * (4095 / 255)).astype(np.uint16)
SIXTEEN_BITS = FILM.astype(np.uint16) * 257


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def with_preview(pixels):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(pixels)
        writer.write(pixels[::8, ::8], subfiletype=1)
    return file.getvalue()


def picture(image, **settings):
    return PGMImageVectorizer(**settings).fit_transform([image]).reshape(FILM.shape)


@pytest.mark.parametrize(
    ("image", "maxval"),
    [
        (FILM.astype(float), 255),
        (TWELVE_BITS, 4095),
        (TWELVE_BITS.astype(np.int16), 4095),
        (saved(TWELVE_BITS, "PNG"), 4095),
        (saved(TWELVE_BITS, "TIFF"), 4095),
        (read_pgm(b"P5 128 128 4095\n" + TWELVE_BITS.astype(">u2").tobytes()), 4095),
    ],
    ids=["floats", "array", "signed", "PNG", "TIFF", "read_pgm"],
)
def test_a_scale_in_doubt_asks_for_maxval(image, maxval):
    with pytest.raises(ValueError, match="set maxval"):
        picture(image)
    assert_allclose(picture(image, maxval=maxval), FILM / 255, atol=2e-4)
    assert_allclose(picture(FILM, maxval=maxval), FILM / 255, atol=2e-4)


@pytest.mark.parametrize("shape", [(2, 128, 128), (2, -1)], ids=["stack", "flat"])
@pytest.mark.parametrize(
    ("pair", "maxval"),
    [
        ([SIXTEEN_BITS, TWELVE_BITS], None),
        ([FILM / 255, FILM / 1], None),
        ([FILM / 1, FILM / 255], 255),
    ],
)
def test_one_image_on_another_scale_is_named(pair, maxval, shape):
    with pytest.raises(ValueError, match=r"image 1.*set maxval"):
        PGMImageVectorizer(maxval=maxval).fit_transform(np.reshape(pair, shape))


def test_a_negative_is_not_aligned():
    with pytest.raises(ValueError, match="negative; invert it"):
        PGMImageVectorizer(features="texture", align=True).fit_transform([255 - FILM])


EXPORTS = {
    "WhiteIsZero, 8 bits": tiff(~FILM, photometric="miniswhite"),
    "WhiteIsZero, 16 bits": tiff(~SIXTEEN_BITS, photometric="miniswhite"),
    "big-endian": tiff(SIXTEEN_BITS, byteorder=">"),
    "RGBA": saved(np.dstack([FILM, FILM, FILM, FILM // 2]), "TIFF"),
    "RGB, 16 bits": tiff(np.dstack(3 * [SIXTEEN_BITS]), photometric="rgb"),
    "LZMA": tiff(FILM, compression="lzma"),
    "LZW": saved(FILM, "TIFF", compression="tiff_lzw"),
    "with a preview": with_preview(FILM),
    "stored upside down": saved(FILM[::-1], "TIFF", tiffinfo={274: 4}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_tiff_tags_are_honoured(name):
    assert_allclose(picture(EXPORTS[name]), FILM / 255, atol=1e-6)


def test_zstd_tiff():
    try:
        data = saved(SIXTEEN_BITS, "TIFF", compression="zstd")
    except OSError:
        pytest.skip("this Pillow was built without ZSTD")
    assert_allclose(picture(data), FILM / 255, atol=1e-6)


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_4_bit_tiff(photometric):
    greys = FILM >> 4
    stored = greys if photometric == "minisblack" else 15 - greys
    # tifffile packs no bits by itself, so write the bytes and then put the tags right.
    file = io.BytesIO(
        tiff(stored[:, ::2] << 4 | stored[:, 1::2], photometric=photometric)
    )
    with tifffile.TiffFile(file) as packed:
        packed.pages[0].tags["ImageWidth"].overwrite(128)
        packed.pages[0].tags["BitsPerSample"].overwrite(4)
    assert_allclose(picture(file.getvalue()), greys / 15, atol=1e-6)


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate"])
def test_overwritten_tiff_is_refused(compression):
    data = bytearray(saved(FILM, "TIFF", compression=compression))
    data[3000:3100] = np.random.default_rng(0).bytes(100)
    with pytest.raises(ValueError, match="damaged"):
        picture(data)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_coloured_label_does_not_make_a_colour_image(kind):
    shown = np.dstack(3 * [FILM])
    shown[112:120, 104:120] = 255, 255, 0
    data = saved(shown, kind, quality=98)
    assert_allclose(picture(data)[:100], FILM[:100] / 255, atol=0.02)


def test_a_png_is_turned_upright():
    exif = Image.Exif()
    exif[274] = 6
    assert_allclose(
        picture(saved(np.rot90(FILM), "PNG", exif=exif)), FILM / 255, atol=1e-6
    )


def test_a_negative_of_floats_is_refused():
    with pytest.raises(ValueError, match="stored as a negative"):
        picture(tiff(1 - FILM / np.float32(255), photometric="miniswhite"))


def test_a_pillow_image_gives_its_greys_and_not_its_palette_indices():
    image = Image.fromarray(~FILM)
    image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    assert_allclose(picture(image), FILM / 255, atol=1e-6)


def test_palette_png():
    file = io.BytesIO()
    Image.fromarray(FILM).convert("P").save(file, "PNG")
    assert_allclose(picture(file.getvalue()), FILM / 255, atol=1e-6)


@pytest.mark.parametrize("film", [FILM[:, :121], np.dstack(3 * [FILM])], ids=np.shape)
def test_one_bare_film_is_not_taken_for_many(film):
    with pytest.raises(ValueError, match=r"single image.*\[image\]"):
        PGMImageVectorizer(size=(4, 4)).fit_transform(film)


def test_many_flat_images_are_not_taken_for_one():
    rows = make_mammograms(20, size=32, random_state=0).images.reshape(40, -1)
    for table in (rows, np.repeat(rows, 8, axis=0)):
        assert len(PGMImageVectorizer().fit_transform(table)) == len(table)
