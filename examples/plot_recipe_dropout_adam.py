"""
Recipe: dropout_adam
====================

The tutorial publishes 94.86%, which is 166 divided by 175. Its test set has 171 rows,
so it really scored 97.08%.
"""

from sklearn.model_selection import train_test_split

from skbcnet import datasets, recipes
from skbcnet.plotting import DiagnosticDisplay

X, y = datasets.load_wdbc(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

models = [recipes.dropout_adam(seed).fit(X_train, y_train) for seed in range(10)]
right = sorted(int((model.predict(X_test) == y_test).sum()) for model in models)
print(f"Right of 171. Published: 166. Always benign: {(y_test == 0).sum()}")
print(f"Ten seeds here: {right}")

_ = DiagnosticDisplay.from_estimator(models[0], X_test, y_test)
