"""A film with its lesions circled, its breast outlined and a detector's marks."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._images import PLACE, check_regions, naming, read_pixels
from skbcnet.plotting._axes import make_axes
from skbcnet.plotting._film_layers import FilmLayers

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MammogramDisplay:
    """Show a film with its lesions circled, its breast outlined and its marks boxed.

    Create it with :meth:`from_image`, :meth:`from_detector` or :meth:`from_mias`.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The film, in 0..1.
    lesions : DataFrame, default=None
        Columns ``x``, ``y`` and ``radius``, in pixels from the bottom left, and
        optionally ``abnormality`` and ``severity``. A lesion without coordinates is
        only listed in the legend.
    regions : array-like of shape (n_lesions, 3), default=None
        Lesions as row, column and radius from the top left: this film's item of the
        loaders' ``regions``.
    marks : DataFrame, default=None
        This film's rows of ``LesionDetector.detect``.
    heat_map : ndarray of shape (height, width), default=None
        What ``LesionDetector.heat_map`` gives, to lay over the film.
    breast : ndarray of bool, default=None
        Which pixels are breast.
    title : str, default=None
        Shown above the film.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes: in x and y from the bottom left, or in columns and rows if there are
        `regions`, `marks` or a `heat_map` and no `lesions`.
    image_ : matplotlib AxesImage
        The film.
    circles_ : list of matplotlib Circle
        One for each lesion with coordinates.
    boxes_ : list of matplotlib Rectangle
        One for each mark.
    heat_ : matplotlib AxesImage or None
        The heat map.
    outline_ : matplotlib ContourSet or None
        The edge of the breast.

    Examples
    --------
    >>> from skbcnet.datasets import make_mammograms
    >>> from skbcnet.plotting import MammogramDisplay
    >>> films = make_mammograms(n_patients=5, random_state=0)
    >>> display = MammogramDisplay.from_mias(films, films.lesions.image[0])
    >>> len(display.circles_)
    1
    """

    def __init__(
        self,
        image: np.ndarray,
        *,
        lesions: pd.DataFrame | None = None,
        regions: Any = None,
        marks: pd.DataFrame | None = None,
        heat_map: np.ndarray | None = None,
        breast: np.ndarray | None = None,
        title: str | None = None,
    ) -> None:
        self.image = image
        self.lesions = lesions
        self.regions = regions
        self.marks = marks
        self.heat_map = heat_map
        self.breast = breast
        self.title = title

    @classmethod
    def from_mias(
        cls, mias: Bunch, name: str, *, outline: bool = True, ax: "Axes | None" = None
    ) -> Self:
        """Plot one film of a database, with its lesions.

        Parameters
        ----------
        mias : Bunch
            What ``load_mias`` or ``make_mammograms`` returned.
        name : str
            The film, as named in ``mias.frame.image``.
        outline : bool, default=True
            Outline the breast as ``PGMImageVectorizer(align=True)`` finds it.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        display : MammogramDisplay
            The plotted display.
        """
        names = list(mias.frame.image)
        if name not in names:
            raise ValueError(
                f"name must be a film from {names[0]!r} to {names[-1]!r}, got {name!r}."
            )
        is_synthetic = "images" in mias
        source = mias["images" if is_synthetic else "paths"][names.index(name)]
        title = f"{name} (synthetic)" if is_synthetic else name
        lesions = mias.lesions[mias.lesions.image == name]
        return cls.from_image(
            source, lesions=lesions, outline=outline, title=title, ax=ax
        )

    @classmethod
    def from_image(
        cls,
        source: Any,
        *,
        lesions: pd.DataFrame | None = None,
        regions: Any = None,
        marks: pd.DataFrame | None = None,
        heat_map: np.ndarray | None = None,
        outline: bool = True,
        title: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot any film.

        Parameters
        ----------
        source : path, bytes, pydicom Dataset or 2-D array
            The film.
        lesions : DataFrame, default=None
            The lesions of this film, as described for the class.
        regions : array-like of shape (n_lesions, 3), default=None
            Its lesions as row, column and radius, as described for the class.
        marks : DataFrame, default=None
            This film's rows of ``LesionDetector.detect``.
        heat_map : ndarray of shape (height, width), default=None
            What ``LesionDetector.heat_map`` gives for this film.
        outline : bool, default=True
            Outline the breast as ``PGMImageVectorizer(align=True)`` finds it.
        title : str, default=None
            Shown above the film.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        display : MammogramDisplay
            The plotted display.
        """
        from skbcnet._images import breast_mask  # table plots need no OpenCV

        with naming(source):
            pixels = read_pixels(source)[0].astype(np.float32)
            pixels -= min(pixels.min(), 0)
            pixels /= pixels.max() or 1
            breast = breast_mask(pixels) if outline else None
        return cls(
            pixels,
            lesions=lesions,
            regions=regions,
            marks=marks,
            heat_map=heat_map,
            breast=breast,
            title=title,
        ).plot(ax)

    @classmethod
    def from_detector(
        cls,
        detector: Any,
        source: Any,
        *,
        regions: Any = None,
        threshold: float = 0.1,
        heat_map: bool = True,
        title: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a film with what a detector finds on it.

        Parameters
        ----------
        detector : LesionDetector
            A fitted detector.
        source : path, bytes, pydicom Dataset or 2-D array
            The film.
        regions : array-like of shape (n_lesions, 3), default=None
            Its lesions as row, column and radius, as described for the class.
        threshold : float, default=0.1
            Show the marks of at least this probability.
        heat_map : bool, default=True
            Lay the detector's heat map over the film.
        title : str, default=None
            Shown above the film.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        display : MammogramDisplay
            The plotted display.
        """
        with naming(source):
            pixels = read_pixels(source)[0]
        return cls.from_image(
            pixels,
            regions=regions,
            marks=detector.detect([pixels], threshold),
            heat_map=detector.heat_map(pixels) if heat_map else None,
            outline=False,
            title=title,
            ax=ax,
        )

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the film.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        display : MammogramDisplay
            This display, with its artists as attributes.
        """
        self._check_tables()
        (ax,) = make_axes(ax, (1, 1), (5, 5.2))
        self.ax_, self.figure_ = ax, ax.figure
        has_rows = any(x is not None for x in (self.regions, self.marks, self.heat_map))
        draw = FilmLayers(ax, self.image, in_rows=has_rows and self.lesions is None)
        lesions = [] if self.lesions is None else self.lesions.to_dict("records")
        if self.regions is not None:
            for row, column, radius in check_regions([self.regions])[0]:
                lesions.append({"x": column, "y": draw.y(row), "radius": radius})

        self.image_ = draw.film()
        self.heat_ = None if self.heat_map is None else draw.heat(self.heat_map)
        self.outline_ = None if self.breast is None else draw.outline(self.breast)
        self.circles_ = draw.circles(lesions)
        self.boxes_ = [] if self.marks is None else draw.boxes(self.marks)
        draw.legend(below=has_rows)  # where it hides no mark
        ax.set_title(self.title or "", parse_math=False)
        return self

    def _check_tables(self) -> None:
        for name, table, columns, film in [
            ("lesions", self.lesions, ["x", "y", "radius"], "image"),
            ("marks", self.marks, [*PLACE, "probability"], "film"),
        ]:
            if table is None:
                continue
            if missing := set(columns) - set(table):
                raise ValueError(f"{name} lacks the columns {sorted(missing)}.")
            if film in table and table[film].nunique() > 1:
                raise ValueError(
                    f"{name} belong to several films; select this film's rows."
                )
        if self.heat_map is not None and self.heat_map.shape != self.image.shape:
            raise ValueError(
                f"heat_map must have the film's shape, {self.image.shape}."
            )
