import numpy as np
import pandas as pd
import pytest
from film_fixtures import dicom, dicom_bytes, saved
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl import Workbook

from skbcnet.datasets import cut_patches, load_films

LABELS = [["File", "Patient ID", "age"], ["B.JPG", "007", "61"], ["a", "7", "58"]]
LABELS += [["two\\c.png", "7", "58"]]
LESIONS = [["file", "Row", "Col", "Radius"], ["c.png", "", "", ""]]
LESIONS += [["b.jpg", "10.5", "20", "3"], ["b.jpg", "1", "2", "4"]]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    for name in ("a.pgm", "b.jpg", "two/c.png", ".hidden/d.png", "._a.pgm", "notes"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


def load(home, labels, lesions):
    for name, text in {"films.csv": labels, "lesions.csv": lesions}.items():
        (home / name).write_bytes(text.encode())
    return load_films(home, labels="films.csv", lesions=home / "lesions.csv")


def assert_is_right(films):
    assert [path[-5:] for path in films.paths] == ["b.jpg", "a.pgm", "c.png"]
    assert films.patients.tolist() == ["007", "7", "7"]
    assert films.frame.age.tolist() == [61, 58, 58]
    assert list(map(len, films.regions)) == [2, 0, 1]
    assert_array_equal(
        np.vstack(films.regions), [[10.5, 20, 3], [1, 2, 4], 3 * [np.nan]]
    )
    assert films.lesions.film.tolist() == [0, 0, 2]


@given(
    st.sampled_from([",", ", ", ";", "\t", "|"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["{}", '"{}"', "{} "]),
    st.sampled_from(["", "\ufeff", "Étude; spring, 2020\n\n", "File\n"]),
)
def test_tables_as_people_save_them(home, separator, end, cell, top):
    labels, lesions = (
        top + end.join(separator.join(map(cell.format, row)) for row in table)
        for table in (LABELS, LESIONS)
    )
    if separator == ";":
        lesions = lesions.replace("10.5", "10,5")
    assert_is_right(load(home, labels, lesions))


def test_workbooks_and_frames(home):
    pd.DataFrame([["A title", "", ""], *LABELS]).to_excel(
        home / "f.xlsx", header=False, index=False
    )
    lesions = pd.DataFrame(LESIONS[1:], columns=LESIONS[0]).replace("", None)
    assert_is_right(
        load_films(home, labels="f.xlsx", lesions=lesions.set_index("file"))
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("File,", "Scan,", "films.csv.*column called file"),
        ("B.JPG", "a.pgm", "row 3 means the same film"),
        ("B.JPG", "", "row 2 names no file"),
        ("007", "", r"b\.jpg' has no patient"),
        ("Row,Col", "y,x", "lesions.csv.*lacks the columns"),
        ("10.5", "1O.5", "row 3 needs three plain numbers"),
        ("10.5", '"1,050"', "row 3 needs three plain numbers"),
        ("10.5", "10,5", "row 3 has more cells"),
        (",20,3", ",20,", "row 3 needs three"),
        ("10.5,20", '"10,5",1.020', r"row 3 needs three.*'1\.020'"),
        ("10.5,20,3\nb.jpg,1,2", ".5,.2,3\nb.jpg,.1,.2", r"places are in 0\.\.1"),
        ("Radius", "Diameter", "Halve a diameter"),
        ("Radius", "Radius (mm)", "lacks the columns.*in pixels"),
        (",7,58\ntwo\\c.png,7", ",p1,58\ntwo\\c.png,P1", "'p1' and 'P1' one, or two"),
    ],
)
def test_bad_tables_are_named(home, old, new, message):
    texts = ("\n".join(map(",".join, t)).replace(old, new) for t in (LABELS, LESIONS))
    with pytest.raises(ValueError, match=message):
        load(home, *texts)


@pytest.mark.parametrize(
    "place",
    ["1072,5;40,125;3", "1.072,5;40,125;3", "1 072,5;40,125;3", "1,072.5;40.125;3"],
)
def test_one_sure_number_settles_the_decimal_mark(home, place):
    labels = "File;Patient no.\na;1\nb;2\nc;2"
    films = load(home, labels, f"file;Row (px);Column [pixels];radius_px\na;{place}")
    assert films.regions[0].tolist() == [[1072.5, 40.125, 3]]
    assert films.patients.tolist() == ["1", "2", "2"]


def test_a_workbook_is_searched_for_its_table_and_its_errors_are_no_blanks(home):
    def with_sheets(**sheets):
        book = Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(home / "book.xlsx")
        return load_films(home, lesions="book.xlsx")

    assert len(with_sheets(about=[["Notes"]], lesions=LESIONS).lesions) == 3
    with pytest.raises(ValueError, match="each hold a table"):
        with_sheets(films=LABELS, lesions=LESIONS)
    with pytest.raises(ValueError, match=r"row 3 needs three.*#REF!"):
        with_sheets(lesions=[LESIONS[0], [], ["a", *3 * ["#REF!"]]])


def test_blank_rows_that_may_mean_normal_films_are_named(home):
    table = pd.DataFrame([*LESIONS[1:], ["a", "", "", ""]], columns=LESIONS[0]).replace(
        "", None
    )
    with pytest.warns(UserWarning, match="No film counts as normal: 2 rows"):
        load_films(home, lesions=table)


def test_regions_take_a_split_as_their_index(home):
    films = load(home, *("\n".join(map(",".join, t)) for t in (LABELS, LESIONS)))
    assert isinstance(films.regions, list)
    for split in (np.array([2, 1]), [2, 1], slice(2, 0, -1)):
        assert list(map(len, films.regions[split])) == [1, 0]
    assert list(map(len, films.regions[films.frame.age < 60])) == [0, 1]


def test_an_export_from_a_hospital(tmp_path):
    pixels, study = np.ones((2, 2), np.uint16), tmp_path / "study"
    files = {
        "study/IM1": dicom_bytes(dicom(pixels)),
        "study/IM2": dicom_bytes(
            dicom(pixels, PresentationIntentType="FOR PROCESSING")
        ),
        "study/REPORT": dicom_bytes(dicom(pixels, Rows=None)),
        "study/Thumbs.db": bytes(200),
        "study/scan": saved(pixels.astype(np.uint8), "JPEG"),
        "study/scan.bmp": saved(pixels.astype(np.uint8), "BMP"),
        "elsewhere/a.png": b"",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for name, target in {"more": "elsewhere", "loop": "study", "up": "."}.items():
        (study / name).symlink_to(tmp_path / target)
    reasons = "3 unusable files: IM2 .*raw detector.*REPORT .*no pixel.*scan.bmp"
    with pytest.warns(UserWarning, match=reasons):
        assert load_films(study).frame.file.tolist() == ["IM1", "more/a.png", "scan"]
    with pytest.raises(ValueError, match=r"No film.*IM2 .*raw detector"):
        load_films(study, labels=pd.DataFrame({"file": ["IM2"]}))


def test_what_is_left_out_is_named(home):
    with (
        pytest.warns(UserWarning, match="films without labels: b.jpg, two/c.png"),
        pytest.warns(UserWarning, match="labels without films: z"),
    ):
        films = load_films(home, labels=pd.DataFrame({"file": ["a", "z"]}))
    assert (len(films.paths), films.patients, films.regions) == (1, None, None)


def test_a_namesake_in_another_folder_is_not_taken(home):
    names = pd.DataFrame({"file": ["three/c.png", "D:/old/two/c.png", "a", "b"]})
    with pytest.warns(UserWarning, match="labels without films: three/c.png"):
        assert load_films(home, labels=names).paths[0].endswith("c.png")


def test_dicom_beside_other_films_needs_no_labels_to_be_marked(tmp_path):
    film = dicom(np.ones((2, 2), np.uint16), PatientID="7")
    (tmp_path / "a.dcm").write_bytes(dicom_bytes(film))
    (tmp_path / "b.pgm").write_bytes(b"P2 1 1 1 0")
    films = load_films(tmp_path)
    assert len(films.paths) == 2
    assert films.patients is None
    assert films.frame.patient[0] == "7"


def test_dicom_headers_give_patient_side_and_view(tmp_path):
    for patient, side in ("1L", "2R"):
        tags = {"PatientID": patient, "ImageLaterality": side, "ViewPosition": "MLO"}
        (tmp_path / patient).mkdir()
        data = dicom_bytes(dicom(np.ones((2, 2), np.uint16), **tags))
        (tmp_path / patient / "IM0001").write_bytes(data)
    (tmp_path / "DICOMDIR").write_bytes(data)
    assert load_films(tmp_path).frame.to_numpy().tolist() == [
        ["1/IM0001", "1", "L", "MLO"],
        ["2/IM0001", "2", "R", "MLO"],
    ]
    with pytest.raises(ValueError, match="could mean"):
        load_films(tmp_path, labels=pd.DataFrame({"file": ["IM0001"]}))


def test_real_tables(data_dir):
    films = load_films(
        data_dir / "cbis_ddsm", labels="films.csv", lesions="lesions.csv"
    )
    assert (len(films.paths), len(set(films.patients))) == (1231, 691)
    assert (len(np.vstack(films.regions)), films.lesions.malignant.sum()) == (1318, 629)


@pytest.mark.parametrize("radius", [4, 30])
def test_a_patch_is_centred_on_its_lesion_and_scaled_to_it(radius):
    down, across = np.mgrid[:200, :300]
    regions = [[(90.5, 200, radius)], [], [3 * [np.nan]]]
    film = np.exp(-((down - 90.5) ** 2 + (across - 200) ** 2) / radius**2)
    patch, unknown = cut_patches([film, "never read", film], regions, size=30, n_jobs=2)
    axis = np.linspace(-1.45, 1.45, 30)
    assert_allclose(patch, np.exp(-np.add.outer(axis**2, axis**2)), atol=0.02)
    assert np.isnan(unknown).all()


def test_a_patch_is_black_beyond_the_film():
    film = np.ones((50, 50))
    (patch,) = cut_patches([film], [[(-0.5, 25, 4)]], size=12)
    assert_allclose(patch.mean(axis=1), np.repeat([0, 1], 6), atol=1e-6)
    with pytest.raises(ValueError, match=r"image 0.*outside its 50 rows"):
        cut_patches([film], [[(500, 25, 4)]])
