"""How often a fixed model's 95% intervals hold the truth, in simulated studies.

Usage: python benchmarks/interval_coverage.py [STUDIES]
"""

import sys

import numpy as np
import pandas as pd
from common import show
from scipy.special import expit, logit
from simulated import noise, patients
from sklearn import metrics

from skbcnet.evaluation import calibration_band, diagnostic_report

# Patients, most rows per patient, prevalence, distance between the classes' scores.
SETTINGS = {
    "100": (100, 1, 0.37, 1.5),
    "500": (500, 1, 0.37, 1.5),
    "500 rare": (500, 1, 0.08, 1.5),
    "171 easy": (171, 1, 0.37, 3.3),
    "569 easy": (569, 1, 0.37, 3.3),
    "60 grouped": (60, 5, 0.37, 1.5),
    "200 grouped": (200, 5, 0.37, 1.5),
}
STATED_PREVALENCE = 0.02


def simulate(rng, n_patients, most_rows, prevalence, distance):
    """Draw labels, perfectly calibrated probabilities and patients."""
    y, groups = patients(rng, n_patients, most_rows, prevalence)
    log_odds = logit(prevalence) + distance * (
        noise(rng, groups) + distance * (y - 0.5)
    )
    return y, expit(log_odds), groups


def true_values(rng, prevalence, distance):
    """Take scikit-learn's metrics on a population of two million."""
    y, p, _ = simulate(rng, 2_000_000, 1, prevalence, distance)
    flagged = p >= 0.5
    sensitivity, specificity = flagged[y].mean(), 1 - flagged[~y].mean()
    sick, well = STATED_PREVALENCE, 1 - STATED_PREVALENCE
    return pd.Series(
        {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": y[flagged].mean(),
            "npv": 1 - y[~flagged].mean(),
            "accuracy": np.mean(flagged == y),
            "roc_auc": metrics.roc_auc_score(y, p),
            "average_precision": metrics.average_precision_score(y, p),
            "brier_score": metrics.brier_score_loss(y, p),
            "log_loss": metrics.log_loss(y, p),
            "calibration_slope": 1.0,
            "calibration_intercept": 0.0,
            "observed_over_expected": 1.0,
            "net_benefit_at_0.2": np.mean((p >= 0.2) * np.where(y, 1, -0.25)),
            "ppv at 2%": 1 / (1 + well * (1 - specificity) / (sick * sensitivity)),
            "npv at 2%": 1 / (1 + sick * (1 - sensitivity) / (well * specificity)),
        }
    )


def coverage(setting, n_studies):
    rng = np.random.default_rng(2)
    truth = true_values(rng, *setting[2:])
    covered = []
    for seed in range(n_studies):
        y, p, groups = simulate(rng, *setting)
        report = diagnostic_report(
            y, p, groups=groups, net_benefit_at=0.2, random_state=seed
        )
        # Predictive values use no resamples, so the fewest will do.
        stated = diagnostic_report(
            y, p, groups=groups, prevalence=STATED_PREVALENCE, n_resamples=100
        )
        stated = stated.loc[["ppv", "npv"]].add_suffix(" at 2%", axis=0)
        rows = pd.concat([report, stated]).loc[truth.index]
        held = (rows.lower <= truth) & (truth <= rows.upper)
        risks, _, lower, upper = calibration_band(y, p, groups, 0.95)
        band = np.mean((lower <= risks) & (risks <= upper))
        covered.append({**held, "calibration band": band})
    return 100 * pd.DataFrame(covered).mean()


if __name__ == "__main__":
    n_studies = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    table = {name: coverage(setting, n_studies) for name, setting in SETTINGS.items()}
    show("Coverage (%)", table, digits=1)
    print(f"Standard error of each figure: {100 * np.sqrt(0.0475 / n_studies):.1f}")
