import matplotlib.pyplot as plt
import pandas as pd
from numpy.testing import assert_array_equal

from skbcnet.plotting import FrocDisplay


def test_two_curves_on_one_axes():
    regions = [[(50, 50, 10)], [(20, 70, 10)]]
    marks = pd.DataFrame(
        [(0, 50, 50, 0.9, 100), (0, 10, 10, 0.6, 100), (1, 20, 70, 0.4, 100)],
        columns=["film", "row", "column", "probability", "film_height"],
    )
    first = FrocDisplay.from_marks(regions, marks, name=r"$\odd$", n_resamples=20)
    second = FrocDisplay.from_marks(
        regions, marks[:1], heights=100, ax=first.ax_, n_resamples=20
    )
    first.figure_.canvas.draw()
    rates, shares = first.line_.get_data()
    assert_array_equal(shares, 0.5 + 0.5 * (rates >= 0.5))
    assert first.line_.get_color() != second.line_.get_color()
    plt.close(first.figure_)
