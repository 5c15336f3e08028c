import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from skbcnet import LesionDetector
from skbcnet.plotting import MammogramDisplay


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_circle_is_drawn_on_the_lesion():
    image = np.zeros((100, 100))
    image[15:25, 65:75] = 1
    lesions = pd.DataFrame({"x": [70], "y": [80], "radius": [15]})
    display = MammogramDisplay.from_image(image, lesions=lesions, outline=False)
    display.figure_.canvas.draw()
    canvas = np.asarray(display.figure_.canvas.buffer_rgba())
    x, y = display.circles_[0].get_window_extent().get_points().mean(axis=0)
    assert canvas[len(canvas) - int(y), int(x)].tolist() == [255, 255, 255, 255]


def test_outline_encloses_the_lesion_and_not_the_tag(films):
    lesion = films.lesions.iloc[0]
    _, ax = plt.subplots()
    display = MammogramDisplay.from_mias(films, lesion.image, ax=ax)
    assert display.ax_ is ax
    box = display.outline_.get_paths()[0].get_extents()
    assert box.contains(lesion.x, lesion.y)
    assert box.width < 0.75 * 128


def test_users_text_stays_text_and_unplaced_lesions_are_listed(films):
    text = r"$\nonsense$"
    lesions = pd.DataFrame(
        [{"abnormality": text, "x": None, "y": None, "radius": None}]
    )
    display = MammogramDisplay.from_image(films.paths[0], lesions=lesions, title=text)
    display.figure_.canvas.draw()
    assert display.circles_ == []
    legend = display.ax_.get_legend().get_texts()
    assert legend[-1].get_text() == f"{text} (place not given)"


def test_bad_input(films):
    with pytest.raises(ValueError, match="name must be a film"):
        MammogramDisplay.from_mias(films, "mdb999")
    with pytest.raises(ValueError, match="several films"):
        MammogramDisplay.from_image(films.images[0], lesions=films.lesions)
    with pytest.raises(ValueError, match="lacks the columns"):
        MammogramDisplay.from_image(films.images[0], lesions=films.frame)


@pytest.mark.parametrize("lesions", [None, pd.DataFrame(columns=["x", "y", "radius"])])
def test_regions_marks_and_heat_land_on_the_lesion_in_either_frame(lesions):
    image, heat = np.zeros((2, 100, 80))
    image[15:25, 55:65] = heat[15:25, 55:65] = 1
    marks = pd.DataFrame({"row": [20], "column": 60, "radius": 12, "probability": 0.9})
    display = MammogramDisplay.from_image(
        image,
        lesions=lesions,
        regions=[[20, 60, 15]],
        marks=marks,
        heat_map=heat,
        outline=False,
    )
    display.figure_.canvas.draw()
    canvas = np.asarray(display.figure_.canvas.buffer_rgba())
    for shape in (display.circles_[0], display.boxes_[0]):
        x, y = shape.get_window_extent().get_points().mean(axis=0)
        red, green, _, _ = canvas[len(canvas) - int(y), int(x)]
        assert red == 255 > green  # heat over white
    assert display.ax_.texts[0].get_text() == "0.90"


def test_layers_of_a_large_film_are_drawn_coarsely_and_in_place():
    image = np.zeros((3000, 2000), np.float32)
    image[500:1500, :800] = 1
    no_marks = pd.DataFrame(columns=["row", "column", "radius", "probability"])
    display = MammogramDisplay.from_image(image, heat_map=image, marks=no_marks)
    assert display.heat_.get_array().size < 1000**2
    assert display.heat_.get_extent() == display.image_.get_extent()
    corners = display.outline_.get_paths()[0].get_extents().get_points()
    np.testing.assert_allclose(corners, [(0, 500), (800, 1500)], atol=25)
    assert "not mean healthy" in display.ax_.get_legend().get_texts()[-1].get_text()


def test_from_detector_shows_its_marks(films):
    detector = LesionDetector.pretrained()
    display = MammogramDisplay.from_detector(detector, films.paths[0], threshold=0)
    marks = detector.detect(films.paths[:1])
    centres = [box.get_center() for box in display.boxes_]
    np.testing.assert_allclose(centres, marks[["column", "row"]])
    with pytest.raises(ValueError, match="marks belong to several films"):
        MammogramDisplay.from_image(
            films.paths[0], marks=marks.assign(film=marks.index)
        )
