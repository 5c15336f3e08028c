import numpy as np
import pytest
from numpy.testing import assert_allclose

from skbcnet import PGMImageVectorizer
from skbcnet._images.align import find_breast
from skbcnet.datasets import read_pgm

ROWS, COLUMNS = np.ogrid[:400, :300]
BREAST = (COLUMNS >= 30) & (((COLUMNS - 30) / 150) ** 2 + ((ROWS - 200) / 170) ** 2 < 1)


def aligned(*images):
    vectorizer = PGMImageVectorizer((40, 30), align=True)
    return vectorizer.inverse_transform(vectorizer.fit_transform(images))


@pytest.mark.parametrize("white", [1, 1 / 16])
def test_label_tape_and_bare_light_are_left_out(white):
    film = np.where(BREAST, 0.6, 0.04)
    film[20:70, 200:250] = 1  # a label
    film[195:205, 170:290] = 0.7  # tape from the breast
    film[:, 280:] = 1  # to a strip of bare light
    found = find_breast(white * film).film_mask(film.shape)
    assert (found & BREAST).sum() / (found | BREAST).sum() > 0.95
    assert not found[:, 195:].any()


def test_side_and_margin_make_no_difference():
    film = 0.6 * BREAST
    plain, mirrored, padded = aligned(film, film[:, ::-1], np.pad(film, 90))
    assert_allclose(mirrored, plain, atol=0.05)
    assert np.abs(padded - plain).mean() < 0.03
    assert plain[:, 1].mean() > 0.5 > plain[:, -2].mean() > 0


@pytest.mark.parametrize("grey", [1, 0.5])
@pytest.mark.parametrize("margins", [90, ((0, 0), (0, 100)), ((5, 5), (200, 200))])
def test_bright_padding_is_not_taken_for_the_breast(grey, margins):
    film = 0.6 * BREAST
    plain, padded = aligned(film, np.pad(film, margins, constant_values=grey))
    assert_allclose(padded, plain)


def test_blank_film_is_named():
    with pytest.raises(ValueError, match=r"image 1: .*no breast"):
        aligned(BREAST, np.zeros((50, 50)))


def test_real_films_face_the_way_their_numbers_say(mias):
    faces_left = [find_breast(read_pgm(path)).faces_left for path in mias.paths]
    assert faces_left == 161 * [True, False]
