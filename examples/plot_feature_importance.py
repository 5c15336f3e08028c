"""
Find which features matter
==========================

Permutation importance is the loss that a model suffers on unseen rows when a feature
is shuffled. It describes this model, not the causes of cancer.
"""

# %%
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.inspection import permutation_importance
from sklearn.model_selection import StratifiedKFold

from skbcnet import ScratchNetClassifier
from skbcnet.datasets import load_wdbc

X, y = load_wdbc(return_X_y=True)

folds = []
for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
    net = ScratchNetClassifier(random_state=0).fit(X.iloc[train], y.iloc[train])
    result = permutation_importance(
        net,
        X.iloc[test],
        y.iloc[test],
        scoring="neg_log_loss",
        n_repeats=3,
        random_state=0,
    )
    folds.append(result.importances_mean)
importance = pd.DataFrame(folds, columns=X.columns)

# %%
# Each dot is one fold. Where the dots of two features overlap, their order is not
# settled. Features that copy each other, as radius, perimeter and area do, share their
# importance: a short bar does not show that a feature carries no signal.
top = importance[importance.mean().nlargest(12).index[::-1]]
_, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.barh(top.columns, top.mean(), color="#9ECAE1")
ax.plot(top.T, top.columns, ".", color="#08306B")
ax.set_xlabel("Rise in held-out log loss when shuffled")
ax.spines[["top", "right"]].set_visible(False)
plt.show()
