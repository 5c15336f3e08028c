"""How often the 95% intervals of froc_report hold, in simulated studies.

python benchmarks/froc_coverage.py
"""

import numpy as np
import pandas as pd
from common import show

from skbcnet.evaluation import froc_report

N_STUDIES = 300
N_FALSE = 8  # marks on each film


def study(n_patients, rng, n_resamples):
    """Two films a patient, which share their lesion's subtlety and their clutter."""
    n_films = 2 * n_patients
    ill, subtlety, clutter = np.repeat(rng.normal(size=(3, n_patients)), 2, axis=1)
    films = np.flatnonzero(ill > 0.3)
    true = 2 + subtlety[films] + 0.5 * rng.normal(size=len(films))
    false = 0.5 * clutter[:, None] + rng.normal(size=(n_films, N_FALSE))
    marks = pd.DataFrame(
        {
            "film": np.r_[films, np.repeat(np.arange(n_films), N_FALSE)],
            "row": np.repeat([50, 10], [true.size, false.size]),
            "column": 50,
            "probability": np.r_[true, false.ravel()],
        }
    )
    regions = [[(50, 50, 5)] * int(has_lesion) for has_lesion in ill > 0.3]
    patients = np.arange(n_films) // 2
    return froc_report(
        regions, marks, groups=patients, heights=100, n_resamples=n_resamples
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    truth = study(50_000, rng, 2).estimate
    held = {}
    for n_patients in (30, 160):
        reports = (study(n_patients, rng, 300) for _ in range(N_STUDIES))
        held[n_patients] = (
            sum(truth.between(r.lower, r.upper) for r in reports) / N_STUDIES
        )
    show("Share of intervals that hold the true sensitivity, by patients", held)
