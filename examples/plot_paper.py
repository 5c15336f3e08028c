"""
The tables and figures of a paper
=================================

Is a network better than the index in use, and for whom? This takes a table with text
and gaps to an answer, with no statistics of our own.

**The patients are made up**, so that the example needs no outside data. Its results say
nothing about breast cancer.
"""

# %%
# A synthetic table
# -----------------
# In your study, this part is one call to ``pandas.read_csv``.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skbcnet import ScratchNetClassifier
from skbcnet.evaluation import cross_val_comparison, format_report
from skbcnet.plotting import DiagnosticDisplay, ForestDisplay

rng, n = np.random.default_rng(0), 900
table = pd.DataFrame(
    {
        "centre": rng.choice(["North", "South", "West"], n, p=[0.5, 0.3, 0.2]),
        "age": rng.normal(60, 12, n).round(),
        "size": rng.lognormal(0.7, 0.5, n).round(1),
        "grade": rng.integers(1, 4, n),
        "nodes": rng.poisson(rng.gamma(0.6, 3, n)),
        "receptor": rng.choice(["positive", "negative"], n, p=[0.75, 0.25]),
    }
)
table["index"] = 0.2 * table["size"] + table.grade + np.digitize(table.nodes, [0, 1, 4])
log_odds = np.where(table.receptor == "positive", table["index"] - 6, 0)
log_odds += 0.04 * (table.age - 60)
table["outcome"] = np.where(rng.logistic(size=n) < log_odds, "relapse", "no relapse")
for column in "size", "receptor":
    table[column] = table[column].mask(rng.random(n) < 0.05)
print(table.head())

# %%
# Compare
# -------
# The index is a column of scores, and needs no training. The network takes the text and
# the gaps as they are, and is tested on one centre at a time. With several rows per
# patient, add ``groups=``.
X = table[["age", "size", "grade", "nodes", "receptor"]]
models = {"Index": table["index"], "Network": ScratchNetClassifier(random_state=0)}
decisions = {"pos_label": "relapse", "threshold": {"Index": 4.4, "Network": 0.2}}
report, predictions = cross_val_comparison(
    models,
    X,
    table.outcome,
    centres=table.centre,
    by=table[["centre", "receptor"]],
    net_benefit_at=[0.2],
    verbose=False,
    return_predictions=True,
    **decisions,
)

# %%
# The main table
# --------------
# An index gives no probabilities, so it has no calibration. Each table is a DataFrame:
# ``to_excel``, ``to_html`` and ``to_latex(escape=True)`` take it to your manuscript.
metrics = [
    *("sensitivity", "specificity", "roc_auc", "calibration_slope"),
    *("observed_over_expected", "net_benefit_at_0.2", "refer_all_at_0.2"),
]
pooled = report.xs("all", level="subgroup").loc[:, :"p_value"]
print(format_report(pooled, metrics).to_string())

# %%
# The main figure
# ---------------
DiagnosticDisplay.from_predictions(**predictions, **decisions)

# %%
# For whom?
# ---------
# The table was made so that little foretells a relapse where the receptor is negative.
# The pooled AUC hides that, and that the network's gain comes from telling the two
# receptor groups apart: within each, it does no better than the index.
print(format_report(report.loc["Network"], ["roc_auc"]).to_string())
ForestDisplay.from_report(report, "roc_auc")

# %%
ForestDisplay.from_report(report, "roc_auc", difference=True)
plt.show()
