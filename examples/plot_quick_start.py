"""
Train, tune, score and store both networks
==========================================

The main job, on the Wisconsin table. The test rows play no part in the tuning. It
ends with a page that predicts in a browser.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
from sklearn.model_selection import GridSearchCV, train_test_split

from skbcnet import BreastCancerMLP, ScratchNetClassifier, datasets, evaluation, to_html

X, y = datasets.load_wdbc(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.3, stratify=y, random_state=0
)
print(f"{len(y_test)} held-out patients, {y_test.sum()} malignant (the positive class)")
print(f"Always answering 'benign' has accuracy {1 - y_test.mean():.3f}")

for network in (ScratchNetClassifier, BreastCancerMLP):
    print(f"\n{network.__name__}", flush=True)
    grid = {"dropout": [0.0, 0.2]}
    search = GridSearchCV(network(random_state=0), grid, scoring="roc_auc")
    search.fit(X_train, y_train)
    print(f"Chosen: {search.best_params_}")

    scores = search.predict_proba(X_test)
    report = evaluation.diagnostic_report(y_test, scores, random_state=0)
    shown = report.loc[["sensitivity", "specificity", "roc_auc"]]
    print(shown[["estimate", "lower", "upper"]].round(3))

    with TemporaryDirectory() as folder:
        joblib.dump(search.best_estimator_, Path(folder, "model.joblib"))
        reloaded = joblib.load(Path(folder, "model.joblib"))
    print(f"Reloaded, it predicts {reloaded.predict(X_test[:8])}")
    print(f"The diagnoses are     {y_test[:8].to_numpy()}")

# %%
# A page for someone without Python
# ---------------------------------

page = Path("risk.html")
to_html(
    search,
    page,
    title="Breast mass: benign or malignant?",
    description="From the cell nuclei in a fine-needle aspirate. Trained on "
    f"{len(y_train)} patients of the Wisconsin table; tested on {len(y_test)} others.",
    class_labels={0: "benign", 1: "malignant"},
    report=report,
)
print(f"\nOpen this page in a browser: {page.resolve()}")
