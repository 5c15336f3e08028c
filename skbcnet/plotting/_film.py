"""A film with its lesions circled, its breast outlined and a detector's marks."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._images import PLACE, check_regions, naming, read_pixels
from skbcnet.plotting._axes import BLUE, ORANGE, make_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From the Okabe-Ito palette, with a line style each for print in black and white.
_LESION_STYLES = {"malignant": (ORANGE, "-"), "benign": (BLUE, "--")}
_OTHER_STYLE = ("#009E73", "-.")
_OUTLINE_COLOUR, _MARK_COLOUR = "#56B4E9", "#F0E442"
_HEAT_OPACITY = 0.7  # at a probability of 1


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
        from skbcnet._images import find_breast  # table plots need no OpenCV

        with naming(source):
            pixels = read_pixels(source)[0].astype(np.float32)
            pixels -= min(pixels.min(), 0)
            pixels /= pixels.max() or 1
            breast = find_breast(pixels).film_mask(pixels.shape) if outline else None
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
        from matplotlib.lines import Line2D

        self.ax_, self.figure_ = ax, ax.figure
        origin: Any = "upper" if self._in_rows else "lower"
        self.image_ = ax.imshow(self._shown(self.image), "gray", vmin=0, origin=origin)
        across, down = ("column", "row") if self._in_rows else ("x", "y")
        ax.set(
            xlabel=f"{across} (pixels)", ylabel=f"{down} (pixels)", autoscale_on=False
        )
        ax.set_title(self.title or "", parse_math=False)

        keys = {}
        self.heat_ = self.outline_ = None
        if self.heat_map is not None:
            heat = self._shown(self.heat_map)
            opacity = _HEAT_OPACITY * np.sqrt(heat.clip(0, 1))
            self.heat_ = ax.imshow(
                heat, "autumn_r", vmin=0, vmax=1, alpha=opacity, origin=origin
            )
        if self.breast is not None:
            self.outline_ = ax.contour(
                self._shown(self.breast), [0.5], colors=_OUTLINE_COLOUR, linewidths=1
            )
            keys["breast outline"] = Line2D([], [], color=_OUTLINE_COLOUR, linewidth=1)
        if keys := keys | self._draw_lesions() | self._draw_marks():
            self._add_legend(keys)
        return self

    @property
    def _in_rows(self) -> bool:
        placed_by_row = self.regions, self.marks, self.heat_map
        return self.lesions is None and any(x is not None for x in placed_by_row)

    def _shown(self, layer: np.ndarray) -> np.ndarray:
        return layer if self._in_rows else layer[::-1]

    def _y(self, row: float) -> float:
        return row if self._in_rows else len(self.image) - 1 - row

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

    def _draw_lesions(self) -> dict[str, Any]:
        from matplotlib.lines import Line2D
        from matplotlib.patches import Circle

        lesions = [] if self.lesions is None else self.lesions.to_dict("records")
        if self.regions is not None:
            for row, column, radius in check_regions([self.regions])[0]:
                lesions.append({"x": column, "y": self._y(row), "radius": radius})
        keys, self.circles_ = {}, []
        for lesion in lesions:
            colour, dashes = _LESION_STYLES.get(
                lesion.get("severity", ""), _OTHER_STYLE
            )
            style: dict[str, Any] = {"color": colour, "ls": dashes, "lw": 1.5}
            style["path_effects"] = _edged("white")
            words = [str(lesion[k]) for k in ("abnormality", "severity") if k in lesion]
            label = ", ".join(words) or "lesion"
            x, y, radius = lesion["x"], lesion["y"], lesion["radius"]
            if pd.isna([x, y, radius]).any():
                keys[f"{label} (place not given)"] = Line2D([], [], linestyle="none")
            else:
                circle = Circle((x, y), radius, fill=False, **style)
                self.circles_.append(self.ax_.add_patch(circle))
                keys[label] = Line2D([], [], **style)
        return keys

    def _draw_marks(self) -> dict[str, Any]:
        from matplotlib.patches import Rectangle

        style: dict[str, Any] = {"color": _MARK_COLOUR, "path_effects": _edged("black")}
        self.boxes_ = []
        for mark in [] if self.marks is None else self.marks.itertuples():
            corner = mark.column - mark.radius, self._y(mark.row) - mark.radius
            side = 2 * mark.radius
            box = self.ax_.add_patch(Rectangle(corner, side, side, fill=False, **style))
            self.boxes_.append(box)
            self.ax_.annotate(
                f"{mark.probability:.2f}",
                (0.5, 1),
                xycoords=box,
                ha="center",
                va="bottom",
                fontsize="small",
                **style,
            )
        return {"mark, with its probability": self.boxes_[0]} if self.boxes_ else {}

    def _add_legend(self, keys: dict[str, Any]) -> None:
        # The darker side of a film is the one away from the chest wall.
        left, right = (half.mean() for half in np.array_split(self.image, 2, axis=1))
        place: dict[str, Any] = {"loc": "lower left" if left < right else "lower right"}
        if self._in_rows or self.marks is not None:  # below the film, to hide no mark
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12), "ncols": 2}
        legend = self.ax_.legend(
            keys.values(),
            keys,
            **place,
            facecolor="black",
            edgecolor="0.4",
            labelcolor="white",
            fontsize="small",
        )
        for text in legend.get_texts():
            text.set_parse_math(False)


def _edged(colour: str) -> list:
    """An edge that keeps a line visible on black and on white."""
    from matplotlib.patheffects import withStroke

    return [withStroke(linewidth=2.5, foreground=colour)]
