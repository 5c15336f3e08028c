"""Scores of the image features on mini-MIAS and BreastMNIST, split by patient.

python benchmarks/mias_quality.py MIAS_FOLDER_OR_ARCHIVE [--breastmnist FILE.npz]
"""

import argparse

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import PGMImageVectorizer, ScratchNetClassifier
from skbcnet.datasets import load_mias, load_mias_patches
from skbcnet.evaluation import cross_val_report

SEED = 100  # the features were designed on folds and patch draws with lower seeds
COLUMNS = ["brightness", "pixels", "texture", "texture, net"]


def describe(images, align=False):
    """The inputs of each column. A row depends on its image alone, so none leaks."""
    pixels = PGMImageVectorizer(size=(28, 28)).fit_transform(images)
    texture = PGMImageVectorizer(features="texture", align=align).fit_transform(images)
    return [pixels.mean(axis=1, keepdims=True), pixels, texture, texture]


def report(task, metric, inputs, y, patients):
    """Print each model's estimate and 95% interval, from five folds by patient."""
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=2000))
    models = 3 * [linear] + [ScratchNetClassifier(random_state=SEED)]
    options = {"groups": patients, "n_repeats": 3, "n_refits": 15, "random_state": SEED}
    cells = []
    for model, X in zip(models, inputs, strict=True):
        table = cross_val_report(model, X, np.asarray(y), verbose=False, **options)
        table = table.loc["overall"] if table.index.nlevels > 1 else table
        cells.append("{:.2f} ({:.2f} to {:.2f})".format(*table.loc[metric]))
    chance = table.estimate["majority_baseline"] if metric == "accuracy" else 0.5
    print(task, metric, f"{chance:.2f}", *cells, sep=", ", flush=True)


def report_films(folder):
    mias = load_mias(folder)
    inputs, frame = describe(mias.paths, align=True), mias.frame
    report("Film: tissue class", "accuracy", inputs, frame.tissue, mias.patients)
    abnormal = frame.abnormality != "NORM"
    report("Film: abnormal or not", "roc_auc", inputs, abnormal, mias.patients)
    only_lesions = malignancy(inputs, frame, mias.patients)
    report("Film: benign or malignant", "roc_auc", *only_lesions)


def report_patches(folder):
    patches = load_mias_patches(folder, random_state=SEED)
    inputs, frame, patients = describe(patches.images), patches.frame, patches.patients
    is_lesion = frame.abnormality != "NORM"
    report("Patch: lesion or normal", "roc_auc", inputs, is_lesion, patients)
    report("Patch: seven classes", "accuracy", inputs, frame.abnormality, patients)
    report(
        "Patch: benign or malignant", "roc_auc", *malignancy(inputs, frame, patients)
    )


def malignancy(inputs, frame, patients):
    rows = (frame.severity != "normal").to_numpy()
    return (
        [X[rows] for X in inputs],
        frame.severity[rows] == "malignant",
        patients[rows],
    )


def report_ultrasound(path):
    with np.load(path) as data:
        images, labels = (
            np.concatenate(
                [data[f"{part}_{kind}"] for part in ("train", "val", "test")]
            )
            for kind in ("images", "labels")
        )
    # The file does not say which images share a patient.
    task = describe(images), labels.ravel() == 0, None
    report("BreastMNIST: malignant or not", "roc_auc", *task)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mias")
    parser.add_argument("--breastmnist")
    arguments = parser.parse_args()
    print("task", "metric", "majority", *COLUMNS, sep="; ")
    report_films(arguments.mias)
    report_patches(arguments.mias)
    if arguments.breastmnist:
        report_ultrasound(arguments.breastmnist)
