"""
Recipe: shallow_adam
====================

The tutorial splits the table into 398, 114 and 57 rows, publishes 56 of 57, and
validates on those same 57. Here the 114 do the validating.
"""

from sklearn.model_selection import train_test_split

from skbcnet import datasets, evaluation, recipes
from skbcnet.plotting import TrainingCurveDisplay

X, y = datasets.load_wdbc(return_X_y=True)
X_train, X_rest, y_train, y_rest = train_test_split(
    X, y, test_size=0.3, random_state=42
)
X_val, X_test, y_val, y_test = train_test_split(
    X_rest, y_rest, test_size=0.33, random_state=42
)

right = []
for seed in range(10):
    model = recipes.shallow_adam(seed)
    scaled = model["scale"].fit(X_train).transform(X_val)
    model.fit(X_train, y_train, net__X_val=scaled, net__y_val=y_val)
    right.append(int((model.predict(X_test) == y_test).sum()))
print(f"Right of 57. Published: 56. Always benign: {(y_test == 0).sum()}")
print(f"Ten seeds here: {sorted(right)}")
_ = TrainingCurveDisplay.from_estimator(model)

# %%
# The choice of threshold belongs on the validation rows too. So few patients leave
# wide intervals.

for threshold in (0.1, 0.3, 0.5):
    report = evaluation.diagnostic_report(
        y_val, model.predict_proba(X_val), threshold=threshold
    )
    print(f"\nThreshold {threshold}")
    print(report.loc[["sensitivity", "specificity"]].round(2))
