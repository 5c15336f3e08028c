import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from PIL import Image

from skbcnet.datasets import load_mias, load_mias_patches, make_mammograms, read_pgm

ROWS = [
    ["mdb401", "F", "NORM"],
    ["mdb402", "F", "CIRC", "B", "10", "20", "3"],
    ["mdb402", "F", "SPIC", "M", "30", "40", "5"],
    ["mdb403", "D", "CALC", "B"],
]
TEXT = "\n".join(map(" ".join, ROWS))


@pytest.fixture(scope="module")
def load_text(tmp_path_factory):
    """Load three empty films with the given label file."""
    folder = tmp_path_factory.mktemp("labels")
    for name in ("mdb401.pgm", "MDB402.PGM", "mdb403.png", "._mdb401.pgm"):
        (folder / name).touch()

    def load(text):
        (folder / "INFO.TXT").write_bytes(text.encode())
        return load_mias(folder)

    return load


@given(
    st.permutations(ROWS),
    st.sampled_from([" ", "\t", ",", ", ", ";", "|"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["{}", '"{}"', "{} "]),
    st.sampled_from([str, str.lower, str.upper]),
    st.sampled_from(["", "\ufeff", "Étude, mdb401 to mdb403\n", "REFNUM X Y RADIUS\n"]),
)
def test_labels_as_people_save_them(load_text, rows, separator, end, cell, case, top):
    lines = [separator.join(map(cell.format, (row + 4 * [""])[:7])) for row in rows]
    mias = load_text(top + case(end.join(lines)))
    assert mias.frame.to_numpy().tolist() == [
        ["mdb401", "F", "NORM", "normal"],
        ["mdb402", "F", "SPIC", "malignant"],
        ["mdb403", "D", "CALC", "benign"],
    ]
    assert_array_equal(mias.patients, [201, 201, 202])
    places = mias.lesions.sort_values("x")[["x", "y", "radius"]]
    assert_array_equal(places, [[10, 20, 3], [30, 40, 5], 3 * [np.nan]])


def test_row_numbers_decimal_commas_and_notes(load_text):
    text = (
        "0;mdb401;F;NORM\n1;mdb402.pgm;F;CIRC;B;10,0;20,5;3,0;seen\n2;mdb403;D;NORM;NA"
    )
    assert load_text(text).lesions.y.tolist() == [20.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TEXT, "", "no label rows"),
        ("D CALC", "X CALC", "line 4 .*tissue is 'X'"),
        ("CIRC", "CRIC", "line 2 .*abnormality is 'CRIC'"),
        ("SPIC M", "SPIC", "line 3 .*severity is '30'"),
        ("40 5", "40", "line 3 .*three numbers"),
        ("40 5", "4O 5", "line 3 .*three numbers"),
        ("NORM", "NORM M", "line 1 .*NORM film"),
        ("mdb402 F SPIC", "mbd402 F SPIC", "line 3 .*names no film"),
        ("mdb401", "name y x radius\nmdb401", "line 1 .*another order"),
        ("F SPIC", "G SPIC", "contradicts itself on mdb402"),
        ("mdb401", "mdb402", "contradicts itself on mdb402"),
        ("mdb4", "mdb5", "labels none of the films"),
    ],
)
def test_bad_labels_are_named(load_text, old, new, message):
    with pytest.raises(ValueError, match=message):
        load_text(TEXT.replace(old, new))


def test_unmatched_films_and_labels_are_named(load_text):
    with (
        pytest.warns(UserWarning, match="films without labels: mdb401"),
        pytest.warns(UserWarning, match="labels without films: mdb409"),
    ):
        mias = load_text(TEXT.replace("mdb401", "mdb409"))
    assert mias.frame.image.tolist() == ["mdb402", "mdb403"]
    assert mias.films_without_labels == ["mdb401"]
    assert mias.labels_without_films == ["mdb409"]


@pytest.mark.parametrize("kind", [None, "zip", "gztar"])
def test_synthetic_database_reads_back(films, folder, kind, tmp_path, monkeypatch):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    if kind:
        (tmp_path / "download").mkdir()
        shutil.make_archive(
            tmp_path / "download/mias", kind, folder.parent, folder.name
        )
        folder = tmp_path / "download"
    mias = load_mias(folder)
    assert_array_equal([read_pgm(path) for path in mias.paths], films.images)
    assert_array_equal(mias.patients, np.repeat(np.arange(1, 13), 2))
    assert_frame_equal(mias.frame, films.frame)
    assert_frame_equal(mias.lesions, films.lesions)
    assert_array_equal(np.vstack(mias.regions), np.vstack(films.regions))


@pytest.mark.parametrize("kind", ["zip", "bztar", "gztar", "xztar"])
@pytest.mark.parametrize("cut", [True, False], ids=["truncated", "one bit flipped"])
def test_damaged_archive_leaves_no_cache(
    films, folder, kind, cut, tmp_path, monkeypatch
):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    archive = Path(shutil.make_archive(tmp_path / "mias", kind, folder))
    data = bytearray(archive.read_bytes())
    data[50_000] ^= 1
    archive.write_bytes(data[:50_000] if cut else data)
    with pytest.raises(ValueError, match="truncated or damaged"):
        load_mias(archive)
    assert not list((tmp_path / "cache").iterdir())


def test_what_a_killed_unpacking_left_is_removed(films, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    archive = shutil.make_archive(tmp_path / "mias", "tar", folder)
    with monkeypatch.context() as killed:
        killed.setattr(shutil, "rmtree", lambda *args, **kwargs: None)
        killed.setattr(Path, "rename", lambda *args: sys.exit())
        with pytest.raises(SystemExit):
            load_mias(archive)
    (left,) = (tmp_path / "cache").iterdir()
    assert len(load_mias(archive).paths) == 24
    assert not left.exists()


@pytest.mark.parametrize("side", [256, 900, 1100])
def test_resized_jpeg_films_keep_their_lesions(tmp_path, side):
    films = make_mammograms(2, size=1024, directory=tmp_path, random_state=1)
    for path in list(tmp_path.glob("*.pgm")):
        Image.fromarray(read_pgm(path)).resize((side, side)).save(
            f"{path}"[:-3] + "JPG"
        )
        path.unlink()
    expected = np.vstack(films.regions) * side / 1024
    assert len(expected)
    assert_allclose(np.vstack(load_mias(tmp_path).regions), expected, atol=1)


def test_no_seed_leaves_the_global_generator_alone():
    draws = []
    for _ in range(2):
        np.random.seed(0)  # noqa: NPY002
        draws.append(make_mammograms(1, size=32).images)
    assert not np.array_equal(*draws)


def test_wrong_folders(tmp_path):
    with pytest.raises(FileNotFoundError, match="your own copy"):
        load_mias(tmp_path / "nowhere")
    with pytest.raises(FileNotFoundError, match="no films"):
        load_mias(tmp_path)
    for copy, message in [("a", r"no Info\.txt"), ("b", "one copy")]:
        (tmp_path / copy).mkdir()
        (tmp_path / copy / "mdb001.pgm").touch()
        with pytest.raises((FileNotFoundError, ValueError), match=message):
            load_mias(tmp_path)


def test_synthetic_films_overwrite_nothing(films, folder):
    with pytest.raises(FileExistsError, match="not empty"):
        make_mammograms(1, directory=folder)


def test_patches_are_cut_from_the_bottom_left(films, folder):
    patches = load_mias_patches(folder, size=9, random_state=0)
    assert patches.frame.image.is_monotonic_increasing
    for patch, row, patient in zip(
        patches.images, patches.frame.itertuples(), patches.patients, strict=True
    ):
        index = int(row.image[3:]) - 1
        x, y = int(row.x), int(row.y)
        upright = films.images[index][::-1][y - 4 : y + 5, x - 4 : x + 5][::-1]
        assert_allclose(patch, upright / 255, rtol=1e-6)
        assert patch[4, 4] > 0.2
        assert patient == films.patients[index]
        assert row.abnormality == films.frame.abnormality[index]
    kinds = pd.crosstab(patches.frame.pair, patches.frame.abnormality == "NORM")
    assert_array_equal(kinds, np.ones((len(films.lesions), 2)))


def test_seeds_reproduce_and_differ(films, folder):
    draws = [load_mias_patches(folder, size=200, random_state=s) for s in (1, 1, 2)]
    assert_array_equal(draws[0].images, draws[1].images)
    assert not np.array_equal(draws[0].images, draws[2].images)


def test_table_users_import_no_image_library():
    code = "import sys, skbcnet.datasets; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_real_counts(mias):
    counts = mias.frame[["tissue", "abnormality", "severity"]].stack().value_counts()
    assert counts.to_dict() == {
        **{"F": 106, "G": 104, "D": 112, "normal": 207, "benign": 63, "malignant": 52},
        **{"NORM": 207, "CALC": 25, "CIRC": 23, "ARCH": 19, "SPIC": 19},
        **{"ASYM": 15, "MISC": 14},
    }
    assert (len(mias.lesions), mias.lesions.x.isna().sum()) == (123, 4)
    assert mias.frame.groupby(mias.patients).tissue.nunique().tolist() == 161 * [1]


@pytest.mark.parametrize(
    ("name", "n_lesions", "changed"),
    [
        ("Info-original-prose.txt", 123, []),
        ("Info-prose-crlf.txt", 123, []),
        ("Info-rows-only.txt", 123, []),
        ("labels_converted.csv", 123, []),
        ("mias_info.csv", 123, []),
        ("Info-kaggle-header.txt", 121, ["mdb212", "mdb214"]),
        ("data_description.csv", 115, ["mdb144"]),  # one lesion for each film
    ],
)
def test_real_label_files(data_dir, mias, mias_folder, name, n_lesions, changed):
    copy = load_mias(mias_folder, labels=data_dir / "mias" / "labels" / name)
    assert mias.frame.image[(copy.frame != mias.frame).any(axis=1)].tolist() == changed
    assert len(copy.lesions) == len(copy.lesions.merge(mias.lesions)) == n_lesions


def test_real_subset(data_dir, mias, mias_folder):
    with pytest.warns(UserWarning, match="305 films without labels"):
        subset = load_mias(mias_folder, labels=data_dir / "mias/labels/Info-subset.txt")
    assert subset.frame.image.is_monotonic_increasing
    assert [Path(path).stem for path in subset.paths] == subset.frame.image.tolist()
    assert len(subset.lesions.merge(mias.lesions)) == 18
