"""
Raw pixels against texture on mammograms
========================================

A widely copied tutorial feeds every pixel of a film to softmax regression. This
example scores that recipe beside always guessing "normal", and then shows what
works: cut out the place in question and describe its texture.

Set the environment variable ``SKBCNET_MIAS`` to your copy of mini-MIAS to use the real
films. Otherwise the films are synthetic, and the scores say nothing about mammograms.
"""

import os
import tempfile

import matplotlib.pyplot as plt
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from skbcnet import PGMImageVectorizer, ScratchNetClassifier, datasets, recipes
from skbcnet.plotting import MammogramDisplay

scratch = tempfile.TemporaryDirectory()
if folder := os.environ.get("SKBCNET_MIAS"):
    source, patch_size = "mini-MIAS", 224
else:
    folder, source, patch_size = scratch.name, "synthetic films", 56
    datasets.make_mammograms(n_patients=60, directory=folder, random_state=0)
    print("SKBCNET_MIAS is not set, so all scores below come from SYNTHETIC films.")

mias = datasets.load_mias(folder)
display = MammogramDisplay.from_mias(mias, mias.lesions.image[0])
_ = display.ax_.set_title(f"A lesion from {source}")

# %%
# The recipe
# ----------
# Like the tutorial, it holds out the last 50 films. They are 25 whole patients.

X, y = mias.paths, mias.frame.abnormality
recipe = recipes.pixel_softmax(random_state=0).fit(X[:-50], y[:-50])
print(f"pixel_softmax:   accuracy {recipe.score(X[-50:], y[-50:]):.2f}")
print(f"always 'normal': accuracy {(y[-50:] == 'NORM').mean():.2f}")

# %%
# What works
# ----------
# A lesion covers a tiny share of a film, each time in another place, so no single
# pixel says much. Texture can tell the tissue class of a whole breast, and a lesion
# from normal tissue once the place is given. Every fold holds whole patients.

patches = datasets.load_mias_patches(folder, size=patch_size, random_state=0)
is_lesion = patches.frame.abnormality != "NORM"
tasks = {
    "Tissue class of a film": (X, mias.frame.tissue, mias.patients, "accuracy"),
    "Lesion or normal patch": (patches.images, is_lesion, patches.patients, "roc_auc"),
}
folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
net = ScratchNetClassifier(random_state=0)

figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True, layout="constrained")
for ax, (task, (images, target, patients, metric)) in zip(
    axes, tasks.items(), strict=True
):
    texture = PGMImageVectorizer(features="texture", align=images is X)
    models = {
        "texture": make_pipeline(texture, net),
        "pixels": make_pipeline(PGMImageVectorizer(size=(28, 28)), net),
        "majority class": DummyClassifier(),
    }
    for name, model in models.items():
        # Routing hands the patients to the splitter and to the network's inner folds.
        with config_context(enable_metadata_routing=True):
            scores = cross_val_score(
                model,
                images,
                target,
                cv=folds,
                scoring=metric,
                params={"groups": patients},
            )
        print(f"{task}, {name}: {metric} {scores.mean():.2f} ± {scores.std():.2f}")
        ax.barh(name, scores.mean(), xerr=scores.std(), color="#56B4E9", capsize=3)
    ax.set(title=task, xlabel=f"{metric}, mean ± SD of five folds", xlim=(0, 1))
figure.suptitle(f"Scores on {source}")
scratch.cleanup()
plt.show()
