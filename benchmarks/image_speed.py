"""Time and memory of PGMImageVectorizer beside OpenCV loops.

python benchmarks/image_speed.py MIAS_FOLDER_OR_ARCHIVE [--only TEXT]
"""

import argparse
import tracemalloc
from functools import partial

import cv2
import numpy as np
from common import seconds

from skbcnet import PGMImageVectorizer
from skbcnet.datasets import load_mias


def opencv(paths, size=None):
    rows = []
    for path in paths:
        image = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        if size:
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        rows.append(image.ravel().astype(np.float32) / 255)
    return np.stack(rows)


CASES = {
    "full size": ({}, opencv),
    "resized to 64": ({"size": (64, 64)}, partial(opencv, size=(64, 64))),
    "resized to 224": ({"size": (224, 224)}, partial(opencv, size=(224, 224))),
    "aligned texture": ({"features": "texture", "align": True}, None),
}


def traced_megabytes(job, paths):
    """Peak memory of the job, and the size of its result."""
    tracemalloc.start()
    result = job(paths)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, result.nbytes / 1e6


def compare(name, paths, n_rounds):
    parameters, peer = CASES[name]
    ours = [PGMImageVectorizer(**parameters, n_jobs=n).fit_transform for n in (1, 2)]
    for films in (paths[:10], paths):
        times = [
            [seconds(job, films) for job in (peer, *ours)] for _ in range(n_rounds)
        ]
        for call, (theirs, one, two) in [
            ("first", times[0]),
            ("best", np.min(times, 0)),
        ]:
            print(
                f"{name:<16}{len(films):>6}{call:>7}{theirs:>9.3f}"
                f"{one:>9.3f} ({theirs / one:4.1f}x){two:>9.3f} ({theirs / two:4.1f}x)"
            )


def scale(name, paths):
    job = PGMImageVectorizer(**CASES[name][0], n_jobs=2).fit_transform
    # Ten times the films at full size would need 13 GB.
    many = paths if name == "full size" else np.tile(paths, 10)
    few = many[: len(many) // 10]
    slow, quick = (min(seconds(job, X) for _ in range(2)) for X in (many, few))
    peak, output = traced_megabytes(job, many)
    print(f"{name:<16}{len(many):>6}{slow / quick:>16.1f}x{peak:>10.1f}{output:>12.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mias")
    parser.add_argument(
        "--only", default="", help="run the cases with this in the name"
    )
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    paths = load_mias(arguments.mias).paths
    names = [name for name in CASES if arguments.only in name]
    print("case             films   call  peer, s      n_jobs=1, s      n_jobs=2, s")
    for name in names:
        if CASES[name][1]:  # no library measures the same texture
            compare(name, paths, arguments.rounds)
    print("\ncase             films  time over a 10th  peak, MB  output, MB")
    for name in names:
        scale(name, paths)
