import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from skbcnet import PGMImageVectorizer
from skbcnet.datasets import read_pgm

GAPS = st.sampled_from(
    [b" ", b"\n", b"\t", b"\r\n", b"  \n", b"\n# 7 caf\xe9\n", b"#\n"]
)


@st.composite
def pgm_files(draw):
    maxval = draw(st.sampled_from([1, 3, 100, 255, 256, 4095, 65535]))
    shape = array_shapes(min_dims=2, max_dims=2, max_side=6)
    pixels = draw(arrays(np.int64, shape, elements=st.integers(0, maxval)))
    plain = draw(st.booleans())
    numbers = (*pixels.shape[::-1], maxval)
    header = b"".join(draw(GAPS) + b"%d" % number for number in numbers)
    if plain:
        raster = b"".join(draw(GAPS) + b"%d" % value for value in pixels.flat)
        return b"P2" + header + raster, pixels, maxval
    raster = pixels.astype("u1" if maxval < 256 else ">u2").tobytes()
    end = draw(st.sampled_from([b"\n", b" ", b"\r\n", b"# end\n"]))
    return b"P5" + header + end + raster, pixels, maxval


@given(pgm_files())
def test_what_is_written_reads_back(case):
    data, pixels, maxval = case
    read = read_pgm(data)
    assert_array_equal(read, pixels)
    assert read.dtype == (np.uint8 if maxval < 256 else np.uint16)
    assert read.flags.writeable
    row = PGMImageVectorizer().fit_transform([data])[0]
    assert_allclose(row, pixels.ravel() / maxval, rtol=1e-6)


@given(pgm_files(), st.integers(0, 60), st.integers(0, 4), st.binary(max_size=4))
def test_damage_gives_our_error_or_a_small_image(case, at, n_lost, junk):
    data = case[0][:at] + junk + case[0][at + n_lost :]
    try:
        outcome = read_pgm(data).size <= len(data)
    except ValueError as error:
        outcome = str(error).startswith("Cannot use the image: it")
    assert outcome


@pytest.mark.parametrize("first", b"\n\r\t #")
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_first_pixel_that_looks_like_white_space(first, end):
    data = end.join([b"P5", b"3 1", b"255", bytes([first, 1, 2])])
    assert_array_equal(read_pgm(data), [[first, 1, 2]])


def test_closing_newline_is_ignored():
    assert_array_equal(read_pgm(b"P5 2 1 255\n\1\2\n"), [[1, 2]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"P5 0 4 255\n", "empty"),
        (b"P5 2 2", "header is truncated"),
        (b"P5 -2 2 255\n1234", "header is truncated or damaged"),
        (b"P5 2 2 255\n123", "truncated"),
        (b"P5 2 1 256\n\0\0\0", "truncated"),
        (b"P5\r\n2 2\r\n255\r\n123", "truncated"),
        (b"P2 2 2 255\n1 2 3", "truncated"),
        (b"P2 1 1 255\n \n", "truncated"),
        (b"P2 1 1 255\n1 2", "holds 2 values"),
        (b"P2 2 1 255\n1 2.5", "whole numbers"),
        (b"P2 1 1 255\n256", "above its maxval"),
        (b"P2 1 1 255\n" + 30 * b"9", "above its maxval"),
        (b"P5 1 1 3\n\4", "above its maxval"),
        (b"P5 1 1 0\n\0", "maxval is 0"),
        (b"P5 1 1 65536\n\0\0", "maxval is 65536"),
        (b"P6 1 1 255\nrgb", "colour"),
        (b"GIF89a", "starts with"),
        (2 * b"P5 1 1 255\n\1", "several images"),
        (2 * b"P2 1 1 255\n1\n", "several images"),
        (b"P5\n3 1\n255\n\1\n\n".replace(b"\n", b"\r\n"), "text mode"),
        (b"P5 2 1 255\n\n\1\n", "may be shifted"),
    ],
)
def test_bad_file_is_named_with_the_cause(tmp_path, data, cause):
    path = tmp_path / "bad.pgm"
    path.write_bytes(data)
    with pytest.raises(ValueError, match=rf"bad\.pgm': .*{cause}"):
        read_pgm(path)


@pytest.mark.parametrize("kind", [b"P2", b"P5"])
def test_absurd_size_allocates_nothing(kind):
    tracemalloc.start()
    with pytest.raises(ValueError, match="claims 10,000,000,000 pixels"):
        read_pgm(kind + b" 100000 100000 255\n1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.pgm").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(ValueError, match="limit of 1 GiB"):
        read_pgm(tmp_path / "huge.pgm")


def test_files_of_other_libraries_agree_with_pillow(data_dir):
    paths = sorted((data_dir / "pgm").glob("*.pgm"))
    assert paths
    for path in paths:
        with Image.open(path) as image:
            white = 255 if image.mode == "L" else 65535
            expected = np.asarray(image) / white
        assert read_pgm(path).shape == expected.shape
        row = PGMImageVectorizer().fit_transform([path])[0]
        assert_allclose(row, expected.ravel(), atol=0.51 / white)
