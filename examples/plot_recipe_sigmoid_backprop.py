"""
Recipe: sigmoid_backprop
========================

The tutorial writes backpropagation by hand and publishes 166 of 171, from one seed.
"""

from sklearn.model_selection import train_test_split

from skbcnet import datasets, recipes
from skbcnet.plotting import TrainingCurveDisplay

X, y = datasets.load_wdbc(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

scores = []
for seed in range(10):
    model = recipes.sigmoid_backprop(seed).fit(X_train, y_train)
    scores.append(round(model.score(X_test, y_test) * len(y_test)))
print(f"Right of 171. Published: 166. Always benign: {(y_test == 0).sum()}")
print(f"Ten seeds here: {sorted(scores)}")

_ = TrainingCurveDisplay.from_estimator(model)
