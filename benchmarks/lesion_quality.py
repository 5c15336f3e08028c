"""How many lesions the detector finds on patients that it has not seen.

python benchmarks/lesion_quality.py [--mias FOLDER_OR_ARCHIVE] [--cbis FOLDER]
"""

import argparse

import numpy as np
import pandas as pd
from common import show
from sklearn.model_selection import StratifiedGroupKFold

from skbcnet import LesionDetector, PGMImageVectorizer, ScratchNetClassifier
from skbcnet._images.regions import PLACE, hits
from skbcnet.datasets import cut_patches, load_films, load_mias
from skbcnet.evaluation import cross_val_report, diagnostic_report, froc_report

FIRST_SEED = 100  # the detector was designed on folds with lower seeds


def pick(items, rows):
    return [items[row] for row in rows]


def trained(films, rows):
    detector = LesionDetector(n_jobs=-1, random_state=0)
    return detector.fit(
        films.paths[rows], pick(films.regions, rows), films.patients[rows]
    )


def show_auc(title, truth, chances, patients):
    report = diagnostic_report(truth, chances, groups=patients)
    show(title, report.loc[["roc_auc"]])


def show_calibration(regions, marks):
    is_hit = [
        hits(film[PLACE].to_numpy(), regions[i], film.film_height.iloc[0]).any(axis=1)
        for i, film in marks.groupby("film")
    ]
    marks = marks.sort_values("film", kind="stable").assign(hit=np.concatenate(is_hit))
    bins = marks.groupby(
        pd.cut(marks.probability, [0, 0.05, 0.2, 0.5, 0.8, 1]), observed=True
    )
    table = bins[["probability", "hit"]].mean().assign(marks=bins.size())
    show("Marks by probability, and the share that hit", table)


def show_by_kind(mias, marks, threshold):
    kept = marks[marks.probability >= threshold]
    found = [
        hits(kept[kept.film == i][PLACE].to_numpy(), lesions, 1024).any(axis=0)
        for i, lesions in enumerate(mias.regions)
    ]
    kinds = pd.Series(np.concatenate(found)).groupby(mias.lesions.abnormality)
    show("Found at one false mark a film, by kind", kinds.agg(["sum", "size"]))


def cross_validate_mias(mias, n_repeats):
    abnormal = (mias.frame.abnormality != "NORM").to_numpy()
    reports, aucs, all_marks = [], [], []
    for seed in range(FIRST_SEED, FIRST_SEED + n_repeats):
        folds = StratifiedGroupKFold(5, shuffle=True, random_state=seed)
        parts, chances = [], np.empty(len(abnormal))
        for train, test in folds.split(abnormal, abnormal, mias.patients):
            detector = trained(mias, train)
            found = detector.detect(mias.paths[test])
            parts.append(found.assign(film=test[found.film]))
            chances[test] = detector.predict_proba(mias.paths[test])[:, 1]
        all_marks.append(marks := pd.concat(parts))
        reports.append(froc_report(mias.regions, marks, groups=mias.patients))
        aucs.append(diagnostic_report(abnormal, chances, groups=mias.patients))
    show("mini-MIAS, five folds: mean of the repeats", sum(reports) / n_repeats)
    print(
        "Each repeat at one false mark:",
        np.round([r.estimate[1.0] for r in reports], 3),
    )
    show("Abnormal film", (sum(aucs) / n_repeats).loc[["roc_auc"]])
    show_by_kind(mias, all_marks[0], reports[0].threshold[1.0])
    show_calibration(mias.regions, all_marks[0])


def score_pretrained_on_mias(mias):
    detector = LesionDetector.pretrained(n_jobs=-1)
    rows = np.flatnonzero(mias.frame.abnormality != "CALC")
    regions, patients = pick(mias.regions, rows), mias.patients[rows]
    marks = detector.detect(mias.paths[rows])
    report = froc_report(regions, marks, groups=patients)
    show("Pretrained, on the mini-MIAS films without calcifications", report)
    abnormal = np.array(list(map(len, regions))) > 0
    chances = detector.predict_proba(mias.paths[rows])[:, 1]
    show_auc("Abnormal film", abnormal, chances, patients)
    print(f"Median probability of a normal film: {np.median(chances[~abnormal]):.2f}")
    show_calibration(regions, marks)
    show_by_kind(mias, detector.detect(mias.paths), report.threshold[1.0])


def was_held_out(patients):
    """Nothing was designed on the patients whose number is a multiple of three."""
    return np.array([int(patient.removeprefix("P_")) % 3 == 0 for patient in patients])


def score_cbis(cbis):
    held = was_held_out(cbis.patients)
    test = np.flatnonzero(held)
    marks = trained(cbis, np.flatnonzero(~held)).detect(cbis.paths[test])
    regions, patients = pick(cbis.regions, test), cbis.patients[test]
    title = f"CBIS-DDSM: {len(test)} films of {len(set(patients))} held-out patients"
    show(title, froc_report(regions, marks, groups=patients))
    show_calibration(regions, marks)


def score_malignancy(cbis):
    known = cbis.lesions.malignant.notna().to_numpy()
    patches = cut_patches(cbis.paths, cbis.regions)[known]
    X = PGMImageVectorizer(features="texture", n_jobs=-1).fit_transform(patches)
    y = cbis.lesions.malignant.to_numpy()[known].astype(int)
    patients = cbis.patients[cbis.lesions.film][known]
    held, net = was_held_out(patients), ScratchNetClassifier(random_state=0)
    net.fit(X[~held], y[~held], groups=patients[~held])
    chances = net.predict_proba(X[held])[:, 1]
    show_auc(
        f"Malignant: {held.sum()} held-out masses", y[held], chances, patients[held]
    )
    report = cross_val_report(net, X, y, groups=patients, n_refits=10)
    show("Malignant: five folds of all patients", report.loc[["roc_auc"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mias")
    parser.add_argument("--cbis")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.mias:
        mias = load_mias(arguments.mias)
        cross_validate_mias(mias, arguments.repeats)
        score_pretrained_on_mias(mias)
    if arguments.cbis:
        cbis = load_films(arguments.cbis, labels="films.csv", lesions="lesions.csv")
        score_cbis(cbis)
        score_malignancy(cbis)
