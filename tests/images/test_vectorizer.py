import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from film_fixtures import saved
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from skbcnet import PGMImageVectorizer, ScratchNetClassifier

SETTINGS = [
    {},
    {"size": (9, 7)},
    {"align": True},
    {"features": "texture"},
    {"features": "texture", "align": True},
    {"features": "texture", "align": True, "size": (40, 30)},
]


def file_bytes(films):
    return [Path(path).read_bytes() for path in films.paths]


FORMS = {
    "strings": lambda f: f.paths,
    "generator of Paths": lambda f: map(Path, f.paths),
    "string array": lambda f: np.array(f.paths),
    "Series": lambda f: pd.Series(f.paths, index=range(100, 124)),
    "DataFrame": lambda f: pd.DataFrame({"path": f.paths}),
    "nested column": lambda f: [[path] for path in f.paths],
    "bytes": file_bytes,
    "Series of bytes": lambda f: pd.Series(file_bytes(f)),
    "stack": lambda f: f.images,
    "list of arrays": lambda f: list(f.images),
    "column of arrays": lambda f: pd.Series(list(f.images)).to_frame(),
    "nested lists": lambda f: f.images.tolist(),
    "floats": lambda f: f.images / 255,
    "uint16": lambda f: f.images.astype(np.uint16) * 257,
    "flat rows": lambda f: f.images.reshape(24, -1),
    "list of flat rows": lambda f: list(f.images.reshape(24, -1)),
    "stack with grey channels": lambda f: np.stack(3 * [f.images], axis=-1),
    "float TIFF": lambda f: [saved(i / np.float32(255), "TIFF") for i in f.images],
    "PNG": lambda f: [saved(image, "PNG") for image in f.images],
    "grey as RGB": lambda f: [saved(np.dstack(3 * [i]), "PNG") for i in f.images],
    "16-bit TIFF": lambda f: [saved(i.astype("u2") * 257, "TIFF") for i in f.images],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_input_gives_the_same_rows(films, form):
    rows = PGMImageVectorizer().fit(FORMS[form](films)).transform(FORMS[form](films))
    assert rows.dtype == np.float32
    assert_allclose(rows, films.images.reshape(24, -1) / 255, rtol=1e-6)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_row_is_the_same_in_any_batch_form_thread_or_copy(films, settings):
    paths, images = films.paths[:6], films.images[:6].copy()
    vectorizer = PGMImageVectorizer(**settings).fit(paths)
    rows = vectorizer.transform(paths)
    assert len(set(vectorizer.get_feature_names_out())) == rows.shape[1]
    assert_array_equal(vectorizer.transform(images.reshape(6, -1)), rows)
    assert_array_equal(images, films.images[:6])
    with ThreadPoolExecutor(3) as pool:
        alone = pool.map(vectorizer.transform, [[path] for path in paths])
    assert_array_equal(np.vstack(list(alone)), rows)
    stored = pickle.dumps(vectorizer.set_params(n_jobs=2))
    assert b"skbcnet._" not in stored
    assert_array_equal(pickle.loads(stored).transform(paths), rows)


def test_estimator_checks_on_threads():
    results = estimator_checks.check_estimator(
        PGMImageVectorizer(n_jobs=2), on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_set_output_transform,
    ],
)
def test_column_name_checks(check):
    check("PGMImageVectorizer", PGMImageVectorizer())


@given(st.lists(st.integers(1, 12), min_size=4, max_size=4), st.sampled_from("BHd"))
def test_resizing_is_the_mean_over_each_area(sides, dtype):
    height, width, new_height, new_width = sides
    white = {"B": 255, "H": 65535, "d": 1}[dtype]
    image = (white * np.random.default_rng(0).random((height, width))).astype(dtype)
    common_grid = np.kron(image / white, np.ones((new_height, new_width)))
    expected = common_grid.reshape(new_height, height, new_width, width).mean((1, 3))
    vectorizer = PGMImageVectorizer((new_height, new_width))
    for images in ([image], np.stack([0 * image, 0 * image, image])):
        assert_allclose(
            vectorizer.fit_transform(images)[-1], expected.ravel(), atol=1e-6
        )


@pytest.mark.parametrize("height", [257, 258, 1000])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_white_stays_white(height, dtype):
    white = np.full((1, height, 301), np.iinfo(dtype).max, dtype)
    rows = PGMImageVectorizer((1, 7)).fit_transform(white)
    assert 1 - 1e-4 < rows.min() <= rows.max() <= 1


def test_maxval_and_image_shape_describe_arrays():
    vectorizer = PGMImageVectorizer((2, 1), image_shape=(2, 3), maxval=4095)
    assert_allclose(vectorizer.fit_transform([[0, 0, 0, 4095, 4095, 4095]]), [[0, 1]])


def test_inverse_transform_and_names_follow_the_pixels():
    images = np.arange(12, dtype=np.float32).reshape(2, 2, 3) / 12
    vectorizer = PGMImageVectorizer().set_output(transform="pandas")
    frame = vectorizer.fit_transform(images)
    assert_array_equal(frame["pixel_1_2"], images[:, 1, 2])
    assert_array_equal(vectorizer.inverse_transform(frame), images)
    with pytest.raises(ValueError, match="Only features='pixels'"):
        PGMImageVectorizer(features="texture").fit(images).inverse_transform(frame)


def test_column_of_a_table(films):
    table = films.frame.assign(path=films.paths).set_index("image")
    columns = make_column_transformer((PGMImageVectorizer((2, 2)), ["path"]))
    result = columns.set_output(transform="pandas").fit_transform(table)
    assert result.index.equals(table.index)
    assert result.columns[-1] == "pgmimagevectorizer__pixel_1_1"


def test_search_with_cached_steps(films, tmp_path):
    pipeline = make_pipeline(
        PGMImageVectorizer(features="texture", align=True),
        StandardScaler(),
        LogisticRegression(),
        memory=str(tmp_path),
    )
    grid = {"logisticregression__C": [0.1, 1]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(4), error_score="raise")
    search.fit(films.paths, films.frame.tissue, groups=films.patients)
    assert search.best_score_ > 0.7


def test_feeds_a_network(films):
    pipeline = make_pipeline(
        PGMImageVectorizer(features="texture", align=True),
        ScratchNetClassifier(random_state=0),
    ).fit(films.paths[:18], films.frame.tissue[:18])
    assert pipeline.score(films.paths[18:], films.frame.tissue[18:]) > 0.6


def test_progress_bar_only_on_request(films, capsys):
    PGMImageVectorizer().fit_transform(films.paths)
    assert capsys.readouterr().err == ""
    PGMImageVectorizer(verbose=True).fit_transform(films.paths)
    assert "24/24" in capsys.readouterr().err


@pytest.mark.parametrize("size", [None, (8, 8)])
def test_memory_is_the_output_and_a_few_films(films, size):
    vectorizer = PGMImageVectorizer(size, n_jobs=2).fit(films.paths)
    tracemalloc.start()
    rows = vectorizer.transform(10 * films.paths)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes + 8 * 128 * 128 * 4


def test_output_beyond_memory_points_to_size():
    with pytest.raises(MemoryError, match="smaller size"):
        PGMImageVectorizer().fit_transform(10**5 * [np.zeros((4000, 4000), np.uint8)])


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_film_of_another_size_is_named(films, tmp_path, n_jobs):
    odd = tmp_path / "odd.pgm"
    odd.write_bytes(b"P5 256 64 255\n" + bytes(128 * 128))
    with pytest.raises(ValueError, match=r"odd\.pgm.*\(64, 256\).*set size"):
        PGMImageVectorizer(n_jobs=n_jobs).fit_transform([*films.paths, odd])


GREY = np.random.default_rng(0).integers(256, size=(40, 40), dtype=np.uint8)
TWO_PAGES = {"save_all": True, "append_images": [Image.fromarray(GREY)]}


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one.pgm", "single path"),
        ([], "no images"),
        ({"a.pgm"}, "in order"),
        (["."], "folder"),
        ([GREY, None], "image 1.*got None"),
        (pd.Series([b"P2 1 1 1 1", np.nan]), "image 1.*got nan"),
        (pd.DataFrame({"path": ["a.pgm"], "age": [50]}), "one column"),
        (pd.DataFrame({"path": [np.nan, "a.pgm"]}), "image 0.*got nan"),
        (np.zeros((2, 4, 4, 5)), "greyscale array"),
        (np.array([0, 0, np.nan]).reshape(3, 1, 1), "image 2.*NaN"),
        (np.full((2, 2, 2), 4095), "set maxval"),
        ([b"GIF89a"], "not a PGM, PNG, TIFF, JPEG or DICOM"),
        ([saved(GREY, "JPEG")[:900]], "truncated"),
        ([saved(np.dstack([GREY, GREY, GREY.T]), "PNG")], "colour"),
        ([saved(GREY, "PNG")[:900]], "truncated"),
        ([saved(GREY, "TIFF")[:900]], "truncated"),
        ([saved(GREY, "TIFF", **TWO_PAGES)], "several images"),
        ([saved(GREY.astype(np.float32), "TIFF")], "set maxval"),
        ([{"name": "Doe"}], r"got a dict\.$"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(X, message):
    with pytest.raises(ValueError, match=message):
        PGMImageVectorizer().fit_transform(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 64}, "size must be"),
        ({"size": (0, 4)}, "size must be"),
        ({"features": "hog"}, "features must be"),
        ({"align": "no"}, "align must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"maxval": 0}, "maxval"),
        ({"image_shape": (2, 2)}, "Rows of 6 values"),
        ({"size": (2, 2)}, "Set image_shape"),
    ],
)
def test_bad_parameter(settings, message):
    with pytest.raises(ValueError, match=message):
        PGMImageVectorizer(**settings).fit(np.zeros((2, 6)))
