"""
From a folder of films to marked pictures
=========================================

The pretrained detector marks each film in a folder. This saves a picture of each and a
CSV of the marks, which are places to look at and no diagnosis.

Set the environment variable ``SKBCNET_FILMS`` to your folder of DICOM, PNG, TIFF, JPEG
or PGM films, and ``SKBCNET_MARKED`` to a new folder for the results. Otherwise the
films are synthetic, and the results are thrown away.
"""

import os
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt

from skbcnet import LesionDetector, datasets
from skbcnet.plotting import MammogramDisplay

THRESHOLD = 0.2  # the model card says how many false marks each threshold gives

scratch = tempfile.TemporaryDirectory()
if not (folder := os.environ.get("SKBCNET_FILMS")):
    print("SKBCNET_FILMS is not set, so the films below are SYNTHETIC.")
    folder = Path(scratch.name, "films")
    datasets.make_mammograms(n_patients=2, size=512, directory=folder, random_state=1)
results = Path(os.environ.get("SKBCNET_MARKED", Path(scratch.name, "marked")))
results.mkdir(parents=True)

# %%
# The marks
# ---------

films = datasets.load_films(folder)
detector = LesionDetector.pretrained(n_jobs=-1)
every_mark = detector.detect(films.paths, on_error="warn")  # go on past a damaged file
marks = every_mark[every_mark.probability >= THRESHOLD]
# The leading "./" keeps a spreadsheet from taking a file's name for a formula.
table = marks.join("./" + films.frame.file, on="film")
table.round(3).to_csv(results / "marks.csv", index=False)
print(table.round(2))

# %%
# A picture of each film that could be read
# -----------------------------------------

for film in every_mark.film.unique():
    display = MammogramDisplay.from_image(
        films.paths[film],
        marks=marks[marks.film == film],
        outline=False,
        title=films.frame.file[film],
    )
    display.figure_.savefig(results / f"film-{film}.png", dpi=200)
    plt.close(display.figure_)

# %%
# The most suspicious film, with its heat map
# -------------------------------------------

if len(marks):
    film = marks.film[marks.probability.idxmax()]
    MammogramDisplay.from_detector(detector, films.paths[film], threshold=THRESHOLD)
scratch.cleanup()
plt.show()
