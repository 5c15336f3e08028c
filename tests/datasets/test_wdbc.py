import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

from skbcnet.datasets import _workbooks, load_wdbc

X, BENIGN = load_breast_cancer(return_X_y=True, as_frame=True)
ROWS = slice(15, 27)  # Both diagnoses occur here.


def table():
    frame = X[ROWS].copy()
    frame.insert(0, "diagnosis", np.where(BENIGN[ROWS], "B", "M"))
    frame.insert(0, "id", frame.index + 1000)
    return frame


def csv(frame=None, **options):
    frame = table() if frame is None else frame
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def assert_is_the_table(loaded):
    assert list(loaded.data) == list(X)
    assert_array_equal(loaded.data, X[ROWS])
    assert_array_equal(loaded.target, 1 - BENIGN[ROWS])
    assert_array_equal(loaded.ids, table().id)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("données") / "étude.csv"

    def load(text, **options):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_wdbc(path, **options)

    return load


def test_embedded_table_counts_malignant_as_positive():
    data, target = load_wdbc(return_X_y=True)
    pd.testing.assert_frame_equal(data, X)
    assert target.sum() == 212


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("kaggle-data.csv", {}),
        ("wdbc-first-row-as-header.csv", {}),
        ("wdbc-r-quoted-wisc_bc_data.csv", {}),
        ("wdbc-r-rownames-brca.csv", {}),
        ("wdbc-radius1-semicolon.csv", {}),
        ("wdbc-radius1.csv", {}),
        ("wdbc-sklearn-names.csv", {"malignant": 0}),
        ("wdbc-tab-decimal-comma.txt", {}),
        ("wdbc.data", {}),
        ("wdbc.xlsx", {}),
    ],
)
def test_real_files_hold_the_published_table(data_dir, name, options):
    data, target = load_wdbc(data_dir / "wdbc" / name, return_X_y=True, **options)
    found, expected = data.assign(y=target), X.assign(y=1 - BENIGN)
    assert_allclose(found.sort_values(list(X)), expected.sort_values(list(X)))


def test_real_file_with_unknown_names_and_gaps(data_dir):
    loaded = load_wdbc(data_dir / "wdbc" / "wdbc-semicolon-bom-letters.csv")
    assert loaded.data.isna().to_numpy().sum() == 8
    assert_allclose(loaded.data.fillna(X), X)
    assert loaded.ids[0] == 842302


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wdbc-sklearn-names.csv", "malignant="),
        ("wdbc-space-10features.txt", "20 of 30 features are missing: radius error"),
        ("breast-cancer-wisconsin.data", "another table"),
    ],
)
def test_real_files_that_cannot_be_read_say_why(data_dir, name, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        load_wdbc(data_dir / "wdbc" / name)


SAVED = {
    "no header": lambda: csv(header=False),
    "numbered header": lambda: csv(table().set_axis(range(32), axis=1)),
    "unknown names": lambda: csv(
        table().set_axis([f"V{i}" for i in range(32)], axis=1)
    ),
    "one misspelt name": lambda: csv().replace("worst area", "wrost area"),
    "title and note": lambda: f"Biopsies, 2nd batch\n\n{csv()}\nSource: lab\n",
    "empty rows": lambda: csv().replace("\n", "\n" + "," * 31 + "\n\n"),
    "byte-order mark": lambda: "\ufeff" + csv(),
    "upper case": lambda: csv().upper(),
    "words": lambda: csv().replace(",M,", ",Malignant,").replace(",B,", ", benign ,"),
    "quoted decimal commas": lambda: csv(decimal=","),
    "spaces": lambda: csv(
        table().rename(columns=lambda c: c.replace(" ", "_")), sep=" "
    ),
    "row names without a name": lambda: csv(index=True).removeprefix(","),
    "extra columns": lambda: csv(table().assign(smoker=[0, 1] * 6, note="a; b")),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(load, form):
    assert_is_the_table(load(SAVED[form]()))


@settings(max_examples=15)
@given(
    order=st.permutations(list(table())),
    sep=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_what_is_written_reads_back(load, order, sep, decimal, end):
    text = csv(table()[order], sep=sep, decimal=decimal, lineterminator=end)
    assert_is_the_table(load(text))


@given(
    start=st.integers(0, 3000), length=st.integers(0, 3000), junk=st.binary(max_size=6)
)
def test_a_damaged_file_gives_our_error_or_a_sound_table(load, start, length, junk):
    text = csv().encode()
    try:
        data = load(text[:start] + junk + text[start + length :]).data
    except ValueError as error:
        outcome = str(error).startswith("Cannot load")
    else:
        outcome = list(data) == list(X) and not (data < 0).to_numpy().any()
    assert outcome


def test_workbook_with_a_cover_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["Biopsies"]}).to_excel(book, sheet_name="cover")
        table().to_excel(book, sheet_name="data", startrow=2, startcol=1, index=False)
    assert_is_the_table(load_wdbc(tmp_path / "a.xlsx"))
    with pd.ExcelWriter(tmp_path / "a.xlsx", mode="a") as book:
        table().to_excel(book, sheet_name="more")
    with pytest.raises(ValueError, match="'data', 'more'"):
        load_wdbc(tmp_path / "a.xlsx")
    (tmp_path / "a.xlsx").write_text("not a workbook")
    with pytest.raises(ValueError, match="damaged"):
        load_wdbc(tmp_path / "a.xlsx")


def test_dataframes_keep_their_index_and_are_left_unchanged():
    frame = table()
    loaded = load_wdbc(frame)
    assert_is_the_table(loaded)
    assert_array_equal(loaded.data.index, frame.index)
    assert_array_equal(loaded.target.index, frame.index)
    pd.testing.assert_frame_equal(frame, table())
    assert_is_the_table(load_wdbc(frame.set_index("id")))
    assert_is_the_table(load_wdbc(frame.convert_dtypes()))


def test_a_first_patient_that_pandas_took_for_the_header_is_kept():
    assert_is_the_table(load_wdbc(pd.read_csv(io.StringIO(csv(header=False)))))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("n_rows", [1, 12])
def test_new_patients_load_without_a_diagnosis(load, header, n_rows):
    new = table().drop(columns="diagnosis")[:n_rows]
    loaded = load(csv(new, header=header))
    assert loaded.target is None
    assert_array_equal(loaded.data, X[ROWS][:n_rows])
    assert_array_equal(loaded.ids, new.id)


def test_ids_keep_leading_zeros_and_prefer_the_patient(load):
    patients = [f"{n // 2:03}" for n in range(12)]
    assert load(csv(table().assign(Patient_ID=patients))).ids.tolist() == patients


def test_empty_cells_stay_missing(load):
    frame = table().astype(object)
    frame.iloc[0, 2], frame.iloc[1, 3], frame["worst area"] = "", "?", ""
    assert load(csv(frame)).data.isna().to_numpy().sum() == 14


def test_a_patient_without_measurements_is_kept(load):
    frame = table()
    frame.iloc[0, 2:] = np.nan
    for text in csv(frame, header=False), csv(frame.drop(columns="diagnosis")):
        assert_array_equal(load(text).ids, frame.id)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("codes", [(0, 1), (4, 2), (1.0, 0.0), ("maligno", "benigno")])
def test_other_labels_are_never_guessed(load, codes, header):
    text = csv(table().assign(diagnosis=np.take(codes, BENIGN[ROWS])), header=header)
    with pytest.raises(ValueError, match="malignant="):
        load(text)
    with pytest.raises(ValueError, match="malignant=7 does not fit"):
        load(text, malignant=7)
    assert_is_the_table(load(text, malignant=codes[0]))


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("mean smoothness", 1184, "'mean smoothness' is 1184"),
        ("area error", 7408, "'area error' is 7408"),
        ("mean area", "1,001", "'mean area' is 1,001"),
        ("mean texture", -3, "'mean texture' is -3"),
        ("worst texture", 1, "at least the mean"),
        ("mean radius", "about 12", "'mean radius' is about 12: not a number"),
        ("diagnosis", "X", "'X' is neither"),
        ("diagnosis", "", "no diagnosis"),
    ],
)
def test_a_bad_cell_is_named_by_its_line_and_column(load, column, value, cause):
    frame = table().astype(object)
    frame.loc[17, column] = value
    with pytest.raises(ValueError, match=f"étude.csv.*row 6.*{cause}"):
        load("Title\n\n" + csv(frame))


@pytest.mark.parametrize("pair", [(2, 3), (2, 22), (4, 5), (6, 10)])
def test_unnamed_columns_out_of_order_are_refused(load, pair):
    order = np.arange(32)
    order[list(pair)] = pair[::-1]
    with pytest.raises(ValueError, match="do not bear out"):
        load(csv(table().iloc[:, order], header=False))


def test_ambiguous_columns_are_refused(load):
    with pytest.raises(ValueError, match="2 columns are named as 'mean radius'"):
        load(csv(table().assign(radius_mean=12)))
    twice = table().rename(columns={"diagnosis": "first"}).assign(second="B")
    with pytest.raises(ValueError, match="could each be the diagnosis"):
        load(csv(twice))


def test_another_encoding_is_named_not_guessed(load):
    text = ("Résultats\n" + csv()).encode("cp1252")
    with pytest.raises(ValueError, match="encoding="):
        load(text)
    assert_is_the_table(load(text, encoding="cp1252"))


def test_oversized_files_are_refused(load, monkeypatch):
    with pytest.raises(ValueError, match="columns, and the limit"):
        load("1," * 5000)
    with pytest.raises(ValueError, match="cells, and the limit"):
        load("1," * 1500 + "\n" * 20_000)
    monkeypatch.setattr(_workbooks, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="bytes, and the limit"):
        load(csv())


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"site": "B", "target": BENIGN}, r"\['site', 'target'\] could each be"),
        ({"sex": "M"}, "'sex' may or may not be the diagnosis"),
        ({"sample_id": 1, "woman_id": 2}, "only one, 'patient_id'"),
        ({"case": 1, "id": 2}, "only one, 'patient_id'"),
    ],
)
def test_a_doubtful_column_is_asked_about(columns, cause):
    with pytest.raises(ValueError, match=cause):
        load_wdbc(X.assign(**columns))


def test_the_person_is_preferred_to_the_sample():
    frame = table().rename(columns={"id": "subject_id"})
    frame.insert(0, "sample_id", range(12))
    assert_is_the_table(load_wdbc(frame.assign(site="B")))


@pytest.mark.parametrize("options", [{}, {"malignant": "R"}])
@pytest.mark.parametrize("header", [True, False])
def test_the_prognostic_table_is_refused(load, header, options):
    frame = (
        table().replace({"M": "R", "B": "N"}).rename(columns={"diagnosis": "status"})
    )
    frame.insert(2, "time", range(30, 42))
    with pytest.raises(ValueError, match="Prognostic"):
        load(csv(frame.assign(size=2.5, nodes=range(12)), header=header), **options)


def test_a_spreadsheet_error_is_no_empty_cell(tmp_path):
    frame = table().astype(object)
    frame.loc[17, "mean area"] = "#DIV/0!"
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=1)
    with pytest.raises(ValueError, match="row 5, 'mean area' is #DIV/0!"):
        load_wdbc(tmp_path / "a.xlsx")


def test_polars_and_every_level_of_an_index_are_read():
    assert_is_the_table(load_wdbc(pl.DataFrame(table().to_dict("list"))))
    assert_is_the_table(load_wdbc(table().set_index("id", drop=False)))
    frame = table().set_index(["id", "diagnosis"])
    assert_is_the_table(load_wdbc(frame))
    pd.testing.assert_index_equal(load_wdbc(frame).data.index, frame.index)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
@pytest.mark.parametrize("labels", [0, 2])
@pytest.mark.parametrize("n", [2, 5, 9])
def test_too_few_features_are_counted(load, n, labels, options):
    with pytest.raises(ValueError, match=f"{30 - n} of 30 features are missing"):
        load(csv(table().iloc[:, 2 - labels : 2 + n], **options))
