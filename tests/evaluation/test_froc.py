import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skbcnet.evaluation import froc_report

COLUMNS = ["film", "row", "column", "probability"]


def study(seed, n_films):
    rng = np.random.default_rng(seed)
    regions = [rng.uniform(1, (40, 40, 20), (k % 3, 3)) for k in range(1, n_films + 1)]
    marks = rng.integers((n_films, 40, 40, 12), size=(5 * n_films, 4))  # with ties
    return regions, pd.DataFrame(marks, columns=COLUMNS)


def by_brute_force(regions, marks, height, rate):
    best = 0
    for threshold in set(marks.probability):
        found, n_false = set(), 0
        for film, row, column, _ in marks[marks.probability >= threshold].to_numpy():
            hit = {
                (film, k)
                for k, (r, c, radius) in enumerate(regions[film])
                if np.hypot(row - r, column - c) <= max(radius, height / 40)
            }
            found |= hit
            n_false += not hit
        if n_false <= rate * len(regions):
            best = max(best, len(found))
    return best / sum(map(len, regions))


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([40, 400]))
def test_estimates_agree_with_trying_every_threshold(seed, n_films, height):
    regions, marks = study(seed, n_films)
    report = froc_report(regions, marks, heights=height, n_resamples=5)
    expected = [by_brute_force(regions, marks, height, rate) for rate in report.index]
    assert_allclose(report.estimate, expected)
    assert (report.lower <= report.estimate).all()
    assert (report.estimate <= report.upper).all()
    assert (report.lower < report.upper).all()


def test_copies_of_a_patient_do_not_narrow_the_interval():
    regions, marks = study(0, 60)
    copies = pd.concat([marks.assign(film=marks.film + 60 * k) for k in range(4)])
    once = froc_report(regions, marks, heights=40, n_resamples=500)
    groups = np.tile(np.arange(60), 4)
    four = froc_report(4 * regions, copies, groups=groups, heights=40, n_resamples=500)
    assert_allclose(four, once, atol=0.02)


def test_unknown_places_and_films_without_marks_count_as_missed():
    regions = [[(5, 5, 2)], [3 * [np.nan]], [(5, 5, 2)]]
    marks = pd.DataFrame([(0, 5, 5, 0.9), (1, 5, 5, 0.8)], columns=COLUMNS)
    assert_allclose(froc_report(regions, marks, heights=10).estimate, 1 / 3)
    assert_allclose(froc_report(regions, marks[:0], heights=10).estimate, 0)


MARKS = pd.DataFrame([(0, 5, 5, 0.9)], columns=COLUMNS)


def test_marks_that_were_cut_short_are_named():
    with pytest.warns(UserWarning, match="run out at 0.5 false marks.*threshold"):
        froc_report([[(50, 50, 2)], []], MARKS.assign(film_height=100))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heights": None}, "pass heights="),
        ({"heights": [1, 2]}, "one number"),
        ({"marks": MARKS.assign(film=1)}, "positions in regions"),
        ({"marks": MARKS.assign(row=np.nan)}, "NaN or infinity in row 0"),
        ({"marks": MARKS[["film"]]}, "lacks the columns"),
        ({"regions": [[]]}, "no lesion"),
        ({"regions": [(5, 5, 2)]}, r"regions\[0\] must have a row"),
        ({"regions": [[(5, np.nan, 2)]]}, "three NaN"),
        ({"false_marks": [-1]}, "false_marks"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        froc_report(
            **{"regions": [[(5, 5, 2)]], "marks": MARKS, "heights": 10} | change
        )
