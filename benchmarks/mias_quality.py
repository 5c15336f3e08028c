"""Scores of the image features on mini-MIAS and BreastMNIST, split by patient.

python benchmarks/mias_quality.py MIAS_FOLDER_OR_ARCHIVE [--breastmnist FILE.npz]
"""

import argparse

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbcnet import PGMImageVectorizer, ScratchNetClassifier
from skbcnet.datasets import load_mias, load_mias_patches

FIRST_SEED = 100  # the features were designed on folds and patch draws with lower seeds
COLUMNS = ["majority", "brightness", "pixels", "texture", "texture, net"]


def describe(images, align=False):
    """The inputs of each column. A row depends on its image alone, so none leaks."""
    pixels = PGMImageVectorizer(size=(28, 28)).fit_transform(images)
    texture = PGMImageVectorizer(features="texture", align=align).fit_transform(images)
    return [pixels, pixels.mean(axis=1, keepdims=True), pixels, texture, texture]


def models(metric, seed):
    weight = "balanced" if metric == "balanced_accuracy" else None
    linear = LogisticRegression(C=0.1, class_weight=weight, max_iter=2000)
    net = ScratchNetClassifier(class_weight=weight, random_state=seed)
    scaled = [make_pipeline(StandardScaler(), model) for model in 3 * [linear] + [net]]
    return [DummyClassifier(), *scaled]


def score(model, X, y, patients, metric, seed):
    """The mean over five folds that each hold whole patients."""
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=seed)
    # The inner folds that choose the network's penalty must keep patients whole too.
    steps = getattr(model, "named_steps", {})
    params = {
        f"{name}__groups": patients for name in steps if name.startswith("scratch")
    }
    return cross_val_score(
        model, X, y, groups=patients, scoring=metric, cv=folds, params=params
    ).mean()


def report(task, metric, repeats):
    """Print a row from the (inputs, y, patients) of each repeat."""
    scores = [
        [
            score(model, X, np.asarray(y), patients, metric, seed)
            for model, X in zip(models(metric, seed), inputs, strict=True)
        ]
        for seed, (inputs, y, patients) in enumerate(repeats, start=FIRST_SEED)
    ]
    cells = [f"{s.mean():.3f} ± {s.std():.3f}" for s in np.transpose(scores)]
    print(f"{task:<34}{metric:<19}", *(f"{cell:>14}" for cell in cells), flush=True)


def report_films(folder, n_repeats):
    mias = load_mias(folder)
    inputs, frame = describe(mias.paths, align=True), mias.frame
    for task, metric, y in [
        ("film: tissue class", "accuracy", frame.tissue),
        ("film: abnormal or not", "roc_auc", frame.abnormality != "NORM"),
    ]:
        report(task, metric, n_repeats * [(inputs, y, mias.patients)])
    only_lesions = malignancy(inputs, frame, mias.patients)
    report("film: benign or malignant", "roc_auc", n_repeats * [only_lesions])


def report_patches(folder, n_repeats):
    draws = []
    for seed in range(FIRST_SEED, FIRST_SEED + n_repeats):
        patches = load_mias_patches(folder, random_state=seed)
        draws.append((describe(patches.images), patches.frame, patches.patients))
    lesion = [(X, frame.abnormality != "NORM", groups) for X, frame, groups in draws]
    report("patch: lesion or normal", "roc_auc", lesion)
    kind = [(X, frame.abnormality, groups) for X, frame, groups in draws]
    report("patch: seven classes", "balanced_accuracy", kind)
    report("patch: benign or malignant", "roc_auc", [malignancy(*d) for d in draws])


def malignancy(inputs, frame, patients):
    rows = (frame.severity != "normal").to_numpy()
    return (
        [X[rows] for X in inputs],
        frame.severity[rows] == "malignant",
        patients[rows],
    )


def report_ultrasound(path, n_repeats):
    with np.load(path) as data:
        images, labels = (
            np.concatenate(
                [data[f"{part}_{kind}"] for part in ("train", "val", "test")]
            )
            for kind in ("images", "labels")
        )
    # The file does not say which images share a patient.
    repeat = describe(images), labels.ravel() == 0, np.arange(len(images))
    report("BreastMNIST: malignant or not", "roc_auc", n_repeats * [repeat])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mias")
    parser.add_argument("--breastmnist")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    print(f"{'task':<34}{'metric':<19}", *(f"{column:>14}" for column in COLUMNS))
    report_films(arguments.mias, arguments.repeats)
    report_patches(arguments.mias, arguments.repeats)
    if arguments.breastmnist:
        report_ultrasound(arguments.breastmnist, arguments.repeats)
