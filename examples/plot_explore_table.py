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
import numpy as np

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
figure, axes = plt.subplots(
    4, 4, figsize=(7.2, 7.2), sharex="col", layout="constrained"
)
for (row, column), ax in np.ndenumerate(axes):
    for name, rows in X.groupby(diagnosis):
        style = {"color": colours[name], "alpha": 0.6, "label": name}
        if row == column:
            ax.hist(
                rows[shown[row]], np.histogram_bin_edges(X[shown[row]], 25), **style
            )
            ax.set_yticks([])
        else:
            ax.scatter(rows[shown[column]], rows[shown[row]], s=5, lw=0, **style)
    ax.set_xlabel(shown[column] if row == 3 else "", size="small")
    ax.set_ylabel(shown[row] if column == 0 else "", size="small")
    ax.tick_params(labelsize="small")
figure.align_ylabels()
figure.legend(
    *ax.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
)
plt.show()
