from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from skbcnet._shared.any_rows import as_numbers
from skbcnet._shared.labelled_look_alikes import labelled_look_alikes
from skbcnet._shared.look_alikes import look_alike_groups


def visits(n, rows_each, columns, noise):
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.arange(n).repeat(rows_each))
    Z = rng.normal(size=(n, columns))[patients]
    return Z + noise * rng.normal(size=Z.shape), patients


@pytest.mark.parametrize("noise", [0, 1e-9, 0.01, 0.1, 0.3])
@pytest.mark.parametrize("rows_each", [2, 5, 6, 12, 30])
def test_copies_are_joined_however_many_and_near(rows_each, noise):
    Z, patients = visits(200 if rows_each < 30 else 60, rows_each, 20, noise)
    assert adjusted_rand_score(patients, look_alike_groups(Z)) > 0.9


def test_a_few_near_copies_among_ordinary_rows_are_joined():
    Z, patients = visits(300, [3] * 10 + [1] * 290, 12, 0.01)
    assert adjusted_rand_score(patients, look_alike_groups(Z)) == 1


@pytest.mark.parametrize("noise", [0, 0.3])
def test_neither_order_nor_units_matter(noise):
    Z, _ = visits(200, 3, 12, noise)
    rng = np.random.default_rng(1)
    order = rng.permutation(len(Z))
    other = (Z * 10.0 ** rng.integers(-6, 7, 12) + rng.normal(size=12))[order]
    groups = look_alike_groups(Z)
    assert groups.max() < 400
    assert_array_equal(look_alike_groups(other), pd.factorize(groups[order])[0])


@pytest.mark.parametrize(
    "make",
    [
        lambda r: r.normal(size=(600, 2)),
        lambda r: r.normal(size=(20, 300)),
        lambda r: r.standard_cauchy(size=(600, 10)),
        lambda r: r.integers(20, 90, (600, 1)),
        lambda r: np.c_[r.integers(20, 90, 600), np.ones(600)],
        lambda r: r.integers(2, size=(600, 3)),
        lambda r: r.integers(2, size=(600, 8)),
        lambda r: r.integers(5, size=(3000, 3)),
        lambda r: np.eye(4)[r.integers(4, size=(600, 3))].reshape(600, -1),
        lambda r: np.c_[r.random((600, 7)) < 0.4, r.normal(size=(600, 2))],
        lambda r: r.lognormal(size=(600, 20)) * (r.random((600, 20)) < 0.1),
        lambda r: np.ones((600, 4)),
    ],
)
def test_different_patients_stay_apart_even_if_their_rows_are_equal(make):
    Z = make(np.random.default_rng(0))
    assert_array_equal(look_alike_groups(Z), np.arange(len(Z)))


def test_real_tables_keep_their_patients(data_dir):
    paths = [*data_dir.glob("clinical/*.csv"), *data_dir.glob("tabular/*.csv")]
    assert paths
    for path in paths:
        table = pd.read_csv(path).drop(columns=["target", "patient"], errors="ignore")
        groups = look_alike_groups(as_numbers(table))
        assert groups.max() + 1 >= 0.98 * len(table.drop_duplicates()), path.name


def test_labels_reveal_the_patients_of_a_narrow_table():
    Z, patients = visits(350, 4, 7, 0.3)
    assert adjusted_rand_score(patients, look_alike_groups(Z)) < 0.1
    groups = labelled_look_alikes(Z, patients % 2 == 1)
    assert adjusted_rand_score(patients, groups) > 0.6


def test_labels_reveal_loose_visits_although_few_neighbours_differ():
    Z, patients = visits(600, 4, 10, 0.45)
    positive = patients % 3 == 0
    Z[positive] += 1.1
    assert adjusted_rand_score(patients, labelled_look_alikes(Z, positive)) > 0.3


def test_labels_that_follow_the_columns_join_nobody():
    Z, _ = visits(1400, 1, 7, 0)
    for positive in (Z.sum(axis=1) > 0, Z[:, :3].prod(axis=1) > 0):
        assert_array_equal(labelled_look_alikes(Z, positive), np.arange(1400))


def test_well_separated_classes_join_nobody():
    for rng in np.random.default_rng(0).spawn(30):
        Z, positive = rng.normal(size=(455, 10)), rng.random(455) < 0.37
        Z[:, 0] += 4.5 * positive
        assert labelled_look_alikes(Z, positive).max() > 440


def test_an_oversampled_class_is_seen_among_many_ordinary_rows():
    Z, patients = visits(2000, [4] * 100 + [1] * 1900, 12, 0.25)
    positive = patients < 100
    groups = labelled_look_alikes(Z, positive)
    assert adjusted_rand_score(patients[positive], groups[positive]) > 0.8


def clinic_table(Z, patients):
    table = pd.DataFrame(Z).add_prefix("x").mask(patients[:, None] % 40 == range(20))
    table["as text"] = np.where(patients % 7, Z[:, 0].astype(str), "?")
    table["site"] = pd.Categorical.from_codes(patients % 4 - 1, ["a", "b", "c"])
    table["day"] = pd.to_datetime(patients, unit="D")
    return table.assign(record=[f"r{k}" for k in range(len(Z))])


@pytest.mark.parametrize(
    "convert",
    [
        clinic_table,
        lambda Z, p: pl.from_pandas(clinic_table(Z, p)),
        lambda Z, p: pa.table(clinic_table(Z, p)),
        lambda Z, p: clinic_table(Z, p).drop(columns="day").to_numpy(),
        lambda Z, p: Z.tolist(),
        lambda Z, p: Z.astype(np.float32),
        lambda Z, p: sparse.coo_matrix(Z),
        lambda Z, p: sparse.hstack([Z, sparse.csr_array((len(Z), 10**6))]),
        lambda Z, p: np.tile(Z.reshape(-1, 4, 5), (10, 10)),
        lambda Z, p: list(Z.reshape(-1, 4, 5)),
        lambda Z, p: [np.full((2, 2 + k % 3), k) for k in p],
        lambda Z, p: [Path(f"films/{k}.png") for k in p],
        lambda Z, p: pd.Series([f"films/{k}.png" for k in p]),
    ],
)
def test_any_kind_of_input_shows_its_patients(convert):
    Z, patients = visits(80, 3, 20, 0.01)
    groups = look_alike_groups(as_numbers(convert(Z, patients)))
    assert adjusted_rand_score(patients, groups) == 1


def test_different_files_are_different_patients():
    paths = [f"films/{k}.png" for k in range(500)]
    assert_array_equal(look_alike_groups(as_numbers(paths)), np.arange(500))


def test_a_long_table_is_searched_whole_once_a_part_shows_near_copies():
    Z, _ = visits(17_000, [2] * 100 + [1] * 16_900, 12, 0.01)
    assert look_alike_groups(Z).max() + 1 == pytest.approx(17_000, abs=5)


def test_columns_of_any_cells_become_numbers():
    table = pd.DataFrame(
        {
            "text": ["b", None, "a", "b"],
            "numbers": ["1", "?", 3, 5.0],
            "lists": [[1], [2], [1], [2]],
            "days": pd.to_datetime([1, None, 1, 3], unit="D"),
            "empty": np.nan,
        }
    )
    Z = as_numbers(table)
    assert_array_equal(Z[:, :3].T, [[2, 0, 1, 2], [1, 3, 3, 5], [1, 2, 1, 2]])
    assert Z[0, 3] == Z[1, 3] < Z[3, 3]
    assert not Z[:, 4].any()
