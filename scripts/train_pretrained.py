"""Train the detector that ships in the package, on CBIS-DDSM's mass cases alone.

python scripts/train_pretrained.py CBIS_FOLDER [--check]

The folder holds the films, films.csv and lesions.csv; docs/model_card.rst describes
them. Run it again whenever the detector's measures change. Never train these weights
on mini-MIAS, whose licence forbids passing it on.
"""

import argparse

from skbcnet import LesionDetector
from skbcnet._images.detection.arrays import save_arrays
from skbcnet._images.detection.detector import PRETRAINED
from skbcnet.datasets import load_films

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cbis")
    parser.add_argument(
        "--check", action="store_true", help="compare, and write nothing"
    )
    arguments = parser.parse_args()
    films = load_films(arguments.cbis, labels="films.csv", lesions="lesions.csv")
    detector = LesionDetector(n_jobs=-1, random_state=0, verbose=True)
    detector.fit(films.paths, films.regions, groups=films.patients)
    if not arguments.check:
        save_arrays(detector, PRETRAINED)
    new, shipped = (
        model.predict_proba(films.paths[::20])
        for model in (detector, LesionDetector.pretrained())
    )
    print(f"The shipped file has {PRETRAINED.stat().st_size:,} bytes.")
    print(f"Its probabilities are within {abs(new - shipped).max():.1e} of this fit's.")
