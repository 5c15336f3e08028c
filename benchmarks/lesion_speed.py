"""Time and memory of LesionDetector, beside ResNet-50 and beside decoding a DICOM.

python benchmarks/lesion_speed.py [--mias FOLDER] [--dicom FILE ...] [--cbis FOLDER]
"""

import argparse
import resource
import time
import tracemalloc
from functools import partial

import numpy as np
from common import seconds, side_by_side

from skbcnet import LesionDetector
from skbcnet.datasets import load_films, load_mias, read_film


def beside_resnet(paths):
    import keras

    net = keras.applications.ResNet50(False, None, input_shape=(1024, 1024, 3))
    batch = np.stack(3 * [read_film(paths[0]).image], axis=-1)[None]
    resnet = partial(net.predict_on_batch, batch)  # a compiled graph, unlike net(batch)
    detector = LesionDetector.pretrained()
    first = seconds(resnet), seconds(detector.detect, paths[:1])
    rows = {"first call, one film": first}
    for n_jobs, films in [(1, paths[:1]), (1, paths[::16]), (2, paths[::16])]:
        detect = partial(detector.set_params(n_jobs=n_jobs).detect, films)
        theirs, ours = side_by_side(resnet, detect, 3)
        rows[f"{len(films)} film(s), n_jobs={n_jobs}"] = theirs, ours / len(films)
    for name, (theirs, ours) in rows.items():
        print(
            f"{name}: ResNet {theirs:.2f} s, detect {ours:.3f} s, {theirs / ours:.0f}x"
        )


def memory(paths):
    for n_films in (4, 40):
        tracemalloc.start()
        LesionDetector.pretrained().detect(n_films * [paths[0]])
        print(
            f"{n_films} films: peak {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"
        )
        tracemalloc.stop()


def beside_decoding(path):
    from pydicom.pixels import pixel_array

    detect = partial(LesionDetector.pretrained().detect, [path])
    decoding, ours = side_by_side(partial(pixel_array, path), detect, 3)
    print(f"{path}: decoding {decoding:.2f} s, detect {ours:.2f} s")


def training(folder):
    films = load_films(folder, labels="films.csv", lesions="lesions.csv")
    detector = LesionDetector(n_jobs=2, random_state=0)
    start = time.process_time()
    detector.fit(films.paths, films.regions, films.patients)
    taken = time.process_time() - start  # of both threads together
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts kB
    print(f"Training on {len(films.paths)} films: {taken:.0f} CPU s, {peak:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mias")
    parser.add_argument("--dicom", nargs="*", default=[])
    parser.add_argument("--cbis")
    arguments = parser.parse_args()
    if arguments.cbis:  # before TensorFlow adds to the process's memory
        training(arguments.cbis)
    for path in arguments.dicom:
        beside_decoding(path)
    if arguments.mias:
        paths = load_mias(arguments.mias).paths
        beside_resnet(paths)
        memory(paths)
