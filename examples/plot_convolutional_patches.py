"""
Your own convolutional network on lesion patches
================================================

Set the environment variable ``SKBCNET_MIAS`` to your copy of mini-MIAS to use the real
films. Otherwise the films are synthetic, and the scores say nothing about mammograms.
"""

import os
from tempfile import TemporaryDirectory

from skbcnet import PGMImageVectorizer, SciKerasClassifier, datasets, evaluation
from skbcnet.plotting import TrainingCurveDisplay

if folder := os.environ.get("SKBCNET_MIAS"):
    patches = datasets.load_mias_patches(folder, random_state=0)
else:
    print("SKBCNET_MIAS is not set, so the scores below come from SYNTHETIC films.")
    with TemporaryDirectory() as folder:
        datasets.make_mammograms(n_patients=100, directory=folder, random_state=0)
        patches = datasets.load_mias_patches(folder, size=56, random_state=0)

X = (
    PGMImageVectorizer(size=(28, 28))
    .fit_transform(patches.images)
    .reshape(-1, 28, 28, 1)
)
X = (X - X.mean(axis=(1, 2), keepdims=True)) * 10  # each patch against its own level
y = (patches.frame.abnormality != "NORM").astype(int)


def build(meta, filters):
    from keras import Input, Sequential, layers

    return Sequential(
        [
            Input(meta["X_shape_"][1:]),
            layers.Conv2D(filters, 3, strides=2, activation="relu"),
            layers.Conv2D(filters, 3, strides=2, activation="relu"),
            layers.Flatten(),
            layers.Dropout(0.5),
            layers.Dense(1, "sigmoid"),
        ]
    )


net = SciKerasClassifier(
    build, model__filters=8, optimizer__learning_rate=0.003, epochs=20, random_state=0
)
# Intervals would take ten or more further fits, so this shows the estimates alone.
report = evaluation.cross_val_report(
    net, X, y, groups=patches.patients, cv=3, n_refits=0
)
print(report.estimate[["roc_auc", "accuracy", "majority_baseline"]].round(2))

net.set_params(validation_split=0.25, metrics=["accuracy"])
net.fit(X, y, groups=patches.patients)
_ = TrainingCurveDisplay.from_estimator(net)
