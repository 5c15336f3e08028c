"""
A whole study, from CSV to report
=================================

Read a file, ask for 95% sensitivity, report on patients that the model has not seen,
and keep the model for new ones.
"""

# %%
# Read the file
# -------------
# The published table, saved with semicolons and decimal commas, stands in for yours.
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import matplotlib.pyplot as plt

from skbcnet import ScratchNetClassifier, SensitivityThresholdClassifier
from skbcnet.datasets import load_wdbc
from skbcnet.evaluation import cross_val_report
from skbcnet.plotting import DiagnosticDisplay, TrainingCurveDisplay

scratch = TemporaryDirectory()
folder = Path(scratch.name)
X, y = load_wdbc(return_X_y=True)
X.assign(diagnosis=y.map({0: "B", 1: "M"})).to_csv(
    folder / "biopsies.csv", sep=";", decimal=",", index_label="patient"
)

study = load_wdbc(folder / "biopsies.csv")

# %%
# Report
# ------
# Each fold trains its own network and sets its own threshold, so nothing is chosen on
# the rows that score it. ``groups`` keeps a patient's rows together. The intervals
# include how both would change with other training patients.
model = SensitivityThresholdClassifier(
    ScratchNetClassifier(random_state=0), sensitivity=0.95, random_state=0
)
report, predictions = cross_val_report(
    model,
    study.data,
    study.target,
    groups=study.ids,
    verbose=False,
    return_predictions=True,
)
report.to_csv(folder / "report.csv")
print(report.round(3))

# %%
# To be 95% sure of 95% sensitivity from so few patients, the threshold has to aim
# higher than that, and specificity pays for it.
display = DiagnosticDisplay.from_predictions(
    **predictions, groups=study.ids, display_labels=("benign", "malignant")
)
display.figure_.savefig(folder / "figure.pdf")

# %%
# Keep the model
# --------------
model.fit(study.data, study.target, groups=study.ids)
joblib.dump(model, folder / "model.joblib")
print(f"Threshold {model.threshold_:.3f}, set on {model.n_positives_} cancers")
TrainingCurveDisplay.from_estimator(model)
plt.show()

scratch.cleanup()
