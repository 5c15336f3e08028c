"""Time and memory of each public name for films, at a usual size and at ten times it.

python benchmarks/film_sweep.py CBIS_FOLDER MIAS_FOLDER [--only TEXT ...]

Each case runs in a process of its own, forked from this one, so it needs Linux.
"""

import argparse
import io
import multiprocessing
import resource
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import seconds, side_by_side

import skbcnet
from skbcnet import datasets, evaluation, plotting

SHAPES = {1: (1250, 960), 10: (3950, 3040)}  # 1.2 and 12 million pixels


def write_inputs(cbis, scratch):
    """One film in each format and size, and folders of links to films."""
    from PIL import Image
    from pydicom import Dataset, uid

    for scale, shape in SHAPES.items():
        picture = Image.open(cbis.paths[0]).resize(shape[::-1], Image.BICUBIC)
        picture.save(scratch / f"{scale}.jpg", quality=90)
        noise = np.random.default_rng(0).integers(16, size=shape, dtype=np.uint16)
        pixels = np.asarray(picture, np.uint16) * 16 + noise
        Image.fromarray(pixels * 16).save(scratch / f"{scale}.png", compress_level=1)
        Image.fromarray(pixels * 16).save(scratch / f"{scale}.tif")
        film = Dataset()
        film.set_pixel_data(pixels, "MONOCHROME2", 12)
        film.SOPClassUID = uid.DigitalMammographyXRayImageStorageForPresentation
        film.update({"PatientID": "1", "WindowCenter": 2000, "WindowWidth": 3900})
        film.save_as(scratch / f"{scale}.dcm", enforce_file_format=True)
        for kind, count in {"jpg": 1000 * scale, "dcm": 100 * scale}.items():
            (folder := scratch / f"{kind}-{scale}").mkdir()
            names = [f"{number}.{kind}" for number in range(count)]
            for name in names:
                (folder / name).symlink_to(scratch / f"1.{kind}")
            table = pd.DataFrame({"file": names, "patient": np.arange(count) // 4})
            table.to_csv(folder / "films.csv", index=False)
            table.assign(row=5, column=6, radius=7).to_csv(folder / "lesions.csv")


def with_opencv(path):
    import cv2

    pixels = cv2.imread(path, cv2.IMREAD_UNCHANGED)
    return pixels.astype(np.float32) / np.iinfo(pixels.dtype).max


def with_pydicom(path):
    import pydicom

    film = pydicom.dcmread(path)
    return pydicom.pixels.apply_voi_lut(film.pixel_array, film).astype("f4") / 4095


def pydicom_headers(folder):
    import pydicom

    paths = sorted(folder.glob("*.dcm"))
    return [pydicom.dcmread(p, stop_before_pixels=True).PatientID for p in paths]


def opencv_patches(paths, regions):
    import cv2

    patches = []
    for path, lesions in zip(paths, regions, strict=True):
        film = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        for row, column, radius in lesions:
            square = cv2.getRectSubPix(film, (round(3 * radius),) * 2, (column, row))
            patches.append(
                cv2.resize(square, (128, 128), interpolation=cv2.INTER_CUBIC)
            )
    return np.array(patches, np.float32) / 255


def saved(draw, *args):
    import matplotlib.pyplot as plt

    figure = draw(*args).figure_
    figure.savefig(io.BytesIO(), dpi=200)
    plt.close(figure)


def made_up_marks(n_films):
    rng = np.random.default_rng(0)
    marks = pd.DataFrame(rng.random((10 * n_films, 3)) * (200, 200, 1))
    marks.columns = ["row", "column", "probability"]
    marks = marks.assign(film=marks.index // 10, film_height=1000)
    return list(rng.uniform(1, (200, 200, 50), (n_films, 1, 3))), marks


def cases(cbis, mias, scratch, scale):
    """Each job at this scale, and its peer if it has one."""

    def films(count):
        return cbis.paths[: count * scale], cbis.regions[: count * scale]

    def pretrained():
        return skbcnet.LesionDetector.pretrained()

    def file(suffix):
        return str(scratch / f"{scale}.{suffix}")

    def texture():
        patches = datasets.cut_patches(*films(20))
        skbcnet.PGMImageVectorizer(features="texture").fit_transform(patches)

    def fit():
        from skbcnet._images.detection import measuring

        measuring._remembered.clear()  # or only the first call would measure the films
        skbcnet.LesionDetector(random_state=0).fit(*films(10))

    tables = {"labels": "films.csv", "lesions": "lesions.csv"}
    jobs = {
        "load_films, 1,000 films with tables": [
            partial(datasets.load_films, scratch / f"jpg-{scale}", **tables)
        ],
        "load_films, 100 DICOM headers": [
            partial(job, scratch / f"dcm-{scale}")
            for job in (datasets.load_films, pydicom_headers)
        ],
        **{
            f"read_film, {suffix}": [
                partial(job, file(suffix))
                for job in (
                    datasets.read_film,
                    with_pydicom if suffix == "dcm" else with_opencv,
                )
            ]
            for suffix in ("jpg", "png", "tif", "dcm")
        },
        "cut_patches, 50 films": [
            partial(datasets.cut_patches, *films(50)),
            partial(opencv_patches, *films(50)),
        ],
        "texture of 20 films' patches": [texture],
        "fit, 10 films": [fit],
        "detect, 5 films": [lambda: pretrained().detect(films(5)[0])],
        "predict_proba, 5 films": [lambda: pretrained().predict_proba(films(5)[0])],
        "detect, one DICOM": [lambda: pretrained().detect([file("dcm")])],
        "heat_map, one DICOM": [lambda: pretrained().heat_map(file("dcm"))],
        "MammogramDisplay.from_detector, saved": [
            lambda: saved(
                plotting.MammogramDisplay.from_detector, pretrained(), file("dcm")
            )
        ],
        "MammogramDisplay.from_image, saved": [
            partial(saved, plotting.MammogramDisplay.from_image, file("dcm"))
        ],
        "froc_report, 300 films": [
            partial(evaluation.froc_report, *made_up_marks(300 * scale))
        ],
        "FrocDisplay, saved": [
            partial(saved, plotting.FrocDisplay.from_marks, *made_up_marks(300 * scale))
        ],
        "make_mammograms, 10 patients": [partial(datasets.make_mammograms, 10 * scale)],
    }
    if scale == 1:  # these have one size
        jobs["pretrained"] = [pretrained]
        jobs["load_mias"] = [partial(datasets.load_mias, mias)]
        jobs["load_mias_patches"] = [partial(datasets.load_mias_patches, mias)]
    return jobs


def measure(name, usual, large):
    sizes = list(filter(None, [usual, large]))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # Linux counts kB
    times = [seconds(ours) for ours, *_ in [usual, *sizes]]
    peak = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000
    pairs = [side_by_side(peer, ours, 5) for ours, *peers in sizes for peer in peers]
    cells = [f"{time:.3f}" for time in times] + [f"{peak:.0f} MB"]
    cells += [f"{theirs / ours:.1f}x" for theirs, ours in pairs]
    print(f"{name:<40}", *cells, sep="  ", flush=True)


def in_fork(job, *args):
    process = multiprocessing.get_context("fork").Process(target=job, args=args)
    process.start()
    process.join()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cbis")
    parser.add_argument("mias")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of cases' names")
    arguments = parser.parse_args()
    cbis = datasets.load_films(arguments.cbis, lesions="lesions.csv")
    with tempfile.TemporaryDirectory() as scratch:
        in_fork(write_inputs, cbis, Path(scratch))
        usual, large = (cases(cbis, arguments.mias, Path(scratch), n) for n in SHAPES)
        print(
            "case: seconds for the first call, warm, at ten times; peak MB; speed-ups"
        )
        for name in usual:
            if any(part in name for part in arguments.only):
                in_fork(measure, name, usual[name], large.get(name))
