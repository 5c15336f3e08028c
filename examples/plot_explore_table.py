"""
Explore the Wisconsin table
===========================

Each row describes the cell nuclei in one fine-needle aspirate of a breast mass
(Wolberg, Street and Mangasarian). Give ``load_wdbc`` a path to look at your own file.
"""

# %%
# Class balance
# -------------
# Calling every mass benign is right 63% of the time: the accuracy to beat.
import matplotlib.pyplot as plt
import pandas as pd

from skbcnet.datasets import load_wdbc

X, y = load_wdbc(return_X_y=True)
diagnosis = y.map({0: "Benign", 1: "Malignant"})
colours = {"Benign": "#0072B2", "Malignant": "#D55E00"}

counts = diagnosis.value_counts()
_, ax = plt.subplots(figsize=(5, 1.8), layout="constrained")
bars = ax.barh(counts.index, counts, color=counts.index.map(colours))
ax.bar_label(bars, [f"{n} ({n / len(y):.0%})" for n in counts], padding=4)
ax.set(xlabel="Patients", xlim=(0, 450))
ax.spines[["top", "right"]].set_visible(False)

# %%
# Scatter matrix
# --------------
# Malignant nuclei are larger and more indented. Radius and area say the same thing,
# as many of the 30 features do.
shown = ["mean radius", "mean area", "mean texture", "mean concave points"]
axes = pd.plotting.scatter_matrix(
    X[shown], c=diagnosis.map(colours), figsize=(7.2, 7.2), diagonal=None, alpha=0.6
)
for ax, feature in zip(axes.diagonal(), shown, strict=True):
    density = ax.twinx()
    density.set_axis_off()
    for name, values in X[feature].groupby(diagnosis):
        density.hist(
            values, 25, ax.get_xlim(), color=colours[name], alpha=0.6, label=name
        )
density.legend(frameon=False)
plt.show()
