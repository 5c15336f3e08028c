import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import PGMImageVectorizer
from skbcnet.datasets import load_mias_patches

OFFSET = np.add.outer(1j * np.linspace(-1, 1, 224), np.linspace(-1, 1, 224))
NOISE = np.random.default_rng(0).standard_normal((224, 224))
TISSUE = 0.5 + 0.05 * gaussian_filter(NOISE, 1.5)


def texture(images, **settings):
    vectorizer = PGMImageVectorizer(features="texture", **settings)
    return vectorizer.set_output(transform="pandas").fit_transform(images)


def score(X, y, groups, metric):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    folds = GroupKFold(5)
    return cross_val_score(model, X, y, groups=groups, cv=folds, scoring=metric).mean()


@pytest.mark.parametrize(
    ("pattern", "measure"),
    [
        (np.exp(-((abs(OFFSET) / 0.1) ** 2)), "bulge_coarse_ring1"),
        (np.exp(-((abs(OFFSET) / 0.4) ** 2)), "convergence_coarse_ring3"),
        (np.cos(40 * abs(OFFSET)), "rim_fine_ring3"),
        (np.cos(12 * np.angle(OFFSET)).clip(0, 1) ** 4, "spokes_fine_ring3"),
        (abs(OFFSET - 0.1) < 0.015, "specks_small_middle_top3"),
        (NOISE / 4, "contrast_1px"),
        (np.cos(12 * np.angle(OFFSET)).clip(0, 1) ** 4, "spicules_fine_3"),
        (np.cos(60 * abs(OFFSET)), "grain_circling_2"),
        (abs(OFFSET) < 0.47, "margin_sharpness_3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_measure_rises_with_what_it_names(pattern, measure):
    without, within = texture([TISSUE, TISSUE + 0.2 * pattern])[measure]
    assert within > without + 0.1


def test_contrast_agrees_with_scipy():
    detail = gaussian_filter(TISSUE, 0.7) - gaussian_filter(TISSUE, 1.6)
    expected = np.log(np.abs(detail[22:-22, 22:-22]).mean())
    assert texture([TISSUE])["contrast_1px"][0] == pytest.approx(expected, abs=0.02)


def test_structure_ignores_turning_and_mirroring():
    measures = texture([TISSUE, TISSUE.T, np.rot90(TISSUE)]).filter(
        regex="_ring|specks"
    )
    assert_allclose(measures[1:], measures.iloc[[0, 0]], atol=1e-3)


def test_black_padding_is_not_texture():
    padded = TISSUE * (np.arange(224) > 50)
    plain, cut = (
        texture([TISSUE, padded]).filter(regex="brightness|activity_fine").values
    )
    assert_allclose(cut, plain, atol=0.1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 2), (28, 28), (300, 7)])
def test_any_image_gives_finite_measures(shape):
    dot = np.zeros(shape)
    dot[-1, -1] = 1
    noise = np.random.default_rng(0).random(shape)
    measures = texture([np.zeros(shape), np.ones(shape), dot, noise])
    assert measures.shape == (4, 188)
    assert np.isfinite(measures).all(axis=None)


def test_a_vectorizer_of_format_1_keeps_its_82_columns():
    state = PGMImageVectorizer(features="texture").fit([TISSUE]).__getstate__()
    del state["_n_measures"]
    old = PGMImageVectorizer()
    old.__setstate__(state | {"format_version": 1})
    assert old.get_feature_names_out()[-1] == "specks_large_around_top30"
    assert_allclose(old.transform([TISSUE]), texture([TISSUE]).iloc[:, :82])


def test_tissue_class_of_real_films(mias):
    X = texture(mias.paths, align=True)
    assert X.shape == (322, 26)
    assert score(X, mias.frame.tissue, mias.patients, "accuracy") > 0.72


def test_real_lesions_stand_out_by_texture_but_not_by_brightness(mias_folder):
    patches = load_mias_patches(mias_folder, random_state=7)
    assert set(patches.skipped.image.str[3:]) == {
        "059",
        "212",
        "214",
        "216",
        "233",
        "245",
    }
    y = patches.frame.abnormality != "NORM"
    assert (y.sum(), len(y)) == (117, 234)
    for part in (patches.images, patches.images[:, 84:140, 84:140]):
        assert score(part.mean((1, 2))[:, None], y, patches.patients, "roc_auc") < 0.6
    assert score(texture(patches.images), y, patches.patients, "roc_auc") > 0.82
