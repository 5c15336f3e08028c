import pickle
import tracemalloc

import numpy as np
import pytest
from film_fixtures import dicom, saved
from numpy.testing import assert_allclose, assert_array_equal
from pandas import Series
from pandas.testing import assert_frame_equal
from PIL import Image
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier

from skbcnet import LesionDetector
from skbcnet._images.detection import measuring
from skbcnet._images.detection.arrays import save_arrays
from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.detection.detector import PRETRAINED
from skbcnet.datasets import make_mammograms
from skbcnet.evaluation import froc_report

PLACE = ["row", "column"]


@pytest.fixture(scope="module")
def fitted(films):
    return LesionDetector(random_state=0).fit(
        films.paths, films.regions, films.patients
    )


@pytest.fixture(scope="module")
def film():
    """One with a lesion."""
    films = make_mammograms(3, size=300, random_state=1)
    return next(f for f, r in zip(films.images, films.regions, strict=True) if len(r))


def test_finds_lesions_on_new_films(fitted):
    new = make_mammograms(10, size=128, random_state=5)
    score = fitted.score(new.images, new.regions)
    marks = fitted.detect(new.images)
    report = froc_report(new.regions, marks, n_resamples=10)
    assert score == pytest.approx(report.estimate.mean())
    assert score > 0.6
    assert marks.groupby("film").probability.is_monotonic_decreasing.all()
    assert_frame_equal(
        fitted.detect(new.images, 0.2),
        marks.query("probability >= 0.2").reset_index(drop=True),
    )
    abnormal = np.array(list(map(len, new.regions))) > 0
    chances = fitted.predict_proba(new.images)
    assert_allclose(chances.sum(axis=1), 1)
    assert chances[abnormal, 1].mean() > chances[~abnormal, 1].mean() + 0.2


CHANGES = {
    "16 bits": (lambda f: f.astype(np.uint16) * 257, lambda p: p),
    "12 bits in 16": (lambda f: saved(f.astype(np.uint16) * 16, "PNG"), lambda p: p),
    "floats": (lambda f: f / 1, lambda p: p),
    "DICOM": (lambda f: dicom(f.astype(np.uint16) * 16), lambda p: p),
    "mirrored": (np.fliplr, lambda p: p * (1, -1) + (0, 299)),
    "padded": (lambda f: np.pad(f, ((7, 300), (90, 1))), lambda p: p + np.r_[7, 90]),
    "white frame": (lambda f: np.pad(f, 40, constant_values=255), lambda p: p + 40),
}


@pytest.mark.parametrize("name", CHANGES)
def test_marks_do_not_depend_on_the_export(fitted, film, name):
    change, move = CHANGES[name]
    plain, changed = fitted.detect([film]), fitted.detect([change(film)])
    assert_allclose(changed[PLACE], move(plain[PLACE].to_numpy()), atol=0.01)
    assert_allclose(changed.probability, plain.probability, atol=2e-3)


def test_a_large_film_has_its_best_mark_in_the_same_place(fitted, film):
    large = np.asarray(Image.fromarray(film).resize((3000, 3000), Image.BICUBIC))
    small, large = (fitted.detect([f])[PLACE].iloc[0] for f in (film, large))
    assert_allclose(large / 10, small, atol=4)


def test_a_flat_phantom_is_no_negative():
    down, across = np.ogrid[-100:100, :200]
    phantom = 0.5 * (np.hypot(down, across) < 90) + 0.1 * (
        np.hypot(down, across - 40) < 8
    )
    best = LesionDetector.pretrained().detect([phantom]).iloc[0]
    assert_allclose(best[PLACE], (100, 40), atol=16)


def test_heat_peaks_at_the_best_mark(fitted, film):
    heat, best = fitted.heat_map(film), fitted.detect([film]).iloc[0]
    assert heat.shape == film.shape
    assert heat.max() == pytest.approx(best.probability, rel=0.05)
    assert heat[round(best.row), round(best.column)] > 0.9 * heat.max()


def test_stored_seeded_and_threaded_copies_agree(fitted, films, tmp_path, monkeypatch):
    stored = pickle.dumps(fitted)
    assert b"skbcnet._" not in stored
    assert b"mdb" not in stored
    save_arrays(fitted, tmp_path / "own.npz")
    monkeypatch.setattr(
        "skbcnet._images.detection.detector.PRETRAINED", tmp_path / "own.npz"
    )
    again = clone(fitted).set_params(n_jobs=2)
    again.fit(films.paths, films.regions, films.patients)
    for copy in (pickle.loads(stored), LesionDetector.pretrained(), again):
        assert_frame_equal(copy.detect(films.paths[:3]), fitted.detect(films.paths[:3]))


def test_a_film_measures_the_same_to_the_last_bit_each_time(film):
    first, *others = [Candidates.of(film) for _ in range(4)]
    for again in others:
        assert_array_equal(again.measures, first.measures)


def test_a_search_measures_each_film_once(films, monkeypatch):
    measured, measure = [], Candidates.of
    monkeypatch.setattr(measuring, "_remembered", {})
    monkeypatch.setattr(Candidates, "of", lambda f: measured.append(1) or measure(f))
    grid = {"estimator": [DummyClassifier(), RidgeClassifier()]}
    search = GridSearchCV(
        LesionDetector(cv=2), grid, cv=GroupKFold(2), error_score="raise"
    )
    search.fit(films.paths, films.regions, groups=films.patients)
    assert len(measured) == len(films.paths)
    assert isinstance(search.best_params_["estimator"], RidgeClassifier)


@pytest.mark.filterwarnings("ignore:.*cannot be learnt")  # the places are random
@pytest.mark.parametrize("named", [True, False])
def test_probabilities_come_from_unseen_patients(films, named):
    """A classifier that only memorises must not come out sure of itself."""
    paths, patients = np.repeat(films.paths, 2), np.repeat(films.patients, 2)
    places = np.random.default_rng(0).uniform((40, 15, 4), (90, 40, 5), (24, 1, 3))
    places[::2, :, 1] = 127 - places[::2, :, 1]
    detector = LesionDetector(KNeighborsClassifier(1), cv=2, random_state=0)
    detector.fit(paths, list(np.repeat(places, 2, axis=0)), patients if named else None)
    assert detector.detect(films.paths[:6]).probability.max() < 0.3


def test_a_changed_file_is_measured_anew(fitted, films, tmp_path):
    path = tmp_path / "film.png"
    for image in films.images[:2]:
        path.write_bytes(saved(image, "PNG"))
        fitted.score([path], [[(9, 9, 9)]])
        assert_frame_equal(fitted.detect([path]), fitted.detect([image]))


def test_detect_keeps_nothing_of_a_film_but_its_marks(fitted, film):
    peaks = []
    for n_films in (1, 6):
        different = [np.pad(film, ((k, 6 - k), (0, 0))) for k in range(n_films)]
        tracemalloc.start()
        fitted.detect(different)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 300_000


def test_progress_bar(fitted, films, capsys):
    pickle.loads(pickle.dumps(fitted)).set_params(verbose=True).detect(films.paths[:2])
    assert "2/2" in capsys.readouterr().err


def test_one_bad_film_need_not_cost_the_others_their_marks(fitted, film, tmp_path):
    films = [saved(film, "PNG")[:900], film, tmp_path / "gone.png"]
    with (
        pytest.warns(UserWarning, match="Film 0 was not examined.*truncated"),
        pytest.warns(UserWarning, match="Film 2 was not examined.*gone.png"),
    ):
        marks = fitted.detect(films, on_error="warn")
    assert_frame_equal(marks, fitted.detect([film]).assign(film=1))


def test_places_meant_for_smaller_films_are_named(films):
    regions = [*films.regions[:12], *(lesions / 4 for lesions in films.regions[12:])]
    with pytest.warns(UserWarning, match=r"lesions cannot be learnt.*resized"):
        LesionDetector(RidgeClassifier(), cv=2).fit(films.paths, regions)


def test_patients_in_another_order_than_their_films_are_refused(films):
    patients = Series(films.patients)[::-1]
    with pytest.raises(ValueError, match="order"):
        LesionDetector().fit(Series(films.paths), films.regions, patients)


def test_bad_input(fitted, films, film):
    with pytest.raises(NotFittedError):
        LesionDetector().detect([film])
    for X, message in [
        (film, r"as \[film\]"),
        ([film, 0 * film], "image 1: it shows no breast"),
        ([255 - film], "negative"),
        ([film[::50, ::50]], "too few"),
    ]:
        with pytest.raises(ValueError, match=message):
            fitted.detect(X)
    for regions, message in [
        (None, "regions must be a list"),
        ([[]], "2 films, but regions for 1"),
        ([0, 1], r"regions\[0\]"),
        ([[], []], "at least 2 patients"),
        ([[], [(900, 9, 9)]], r"mdb002.*outside its 128 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            LesionDetector().fit(films.paths[:2], regions)


def test_pretrained_finds_real_masses_of_another_database(mias):
    assert PRETRAINED.stat().st_size < 1_000_000
    with np.load(PRETRAINED, allow_pickle=False) as arrays:
        assert_array_equal([arrays[name].dtype.hasobject for name in arrays], False)
    chosen = np.flatnonzero(mias.frame.abnormality.isin(["CIRC", "SPIC"]))
    marks = LesionDetector.pretrained().detect(mias.paths[chosen])
    report = froc_report([mias.regions[i] for i in chosen], marks, n_resamples=10)
    assert report.estimate[1.0] > 0.7
