"""A film with its lesions circled and its breast outlined."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from skbcnet._images import naming, read_image
from skbcnet.plotting._axes import BLUE, ORANGE, make_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From the Okabe-Ito palette, with a line style each for print in black and white.
_LESION_STYLES = {"malignant": (ORANGE, "-"), "benign": (BLUE, "--")}
_OTHER_STYLE = ("#009E73", "-.")
_OUTLINE_COLOUR = "#56B4E9"


class MammogramDisplay:
    """Show a film with its lesions circled and its breast outlined.

    Create it with :meth:`from_mias` or :meth:`from_image`.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The film, in 0..1.
    lesions : DataFrame, default=None
        Columns ``x``, ``y`` and ``radius``, in pixels from the bottom left, and
        optionally ``abnormality`` and ``severity``. A lesion without coordinates is
        only listed in the legend.
    breast : ndarray of bool, default=None
        Which pixels are breast.
    title : str, default=None
        Shown above the film.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes, in the coordinates of `lesions`.
    image_ : matplotlib AxesImage
        The film.
    circles_ : list of matplotlib Circle
        One for each lesion with coordinates.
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
        breast: np.ndarray | None = None,
        title: str | None = None,
    ) -> None:
        self.image = image
        self.lesions = lesions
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
        outline: bool = True,
        title: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot any film.

        Parameters
        ----------
        source : path, bytes or 2-D array
            A PGM, PNG or TIFF file, or its pixels.
        lesions : DataFrame, default=None
            The lesions of this film, as described for the class.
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
            pixels, white = read_image(source)
            breast = find_breast(pixels).film_mask(pixels.shape) if outline else None
        return cls(pixels / white, lesions=lesions, breast=breast, title=title).plot(ax)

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
        lesions = self._lesion_records()
        (ax,) = make_axes(ax, (1, 1), (5, 5.2))
        from matplotlib.lines import Line2D
        from matplotlib.patches import Circle
        from matplotlib.patheffects import withStroke

        self.ax_, self.figure_ = ax, ax.figure
        self.image_ = ax.imshow(self.image[::-1], "gray", vmin=0, origin="lower")
        ax.set(xlabel="x (pixels)", ylabel="y (pixels)", autoscale_on=False)
        ax.set_title(self.title or "", parse_math=False)

        keys = {}
        self.outline_ = None
        if self.breast is not None:
            self.outline_ = ax.contour(
                self.breast[::-1], [0.5], colors=_OUTLINE_COLOUR, linewidths=1
            )
            keys["breast outline"] = Line2D([], [], color=_OUTLINE_COLOUR, linewidth=1)
        self.circles_ = []
        for lesion in lesions:
            colour, dashes = _LESION_STYLES.get(
                lesion.get("severity", ""), _OTHER_STYLE
            )
            style: dict[str, Any] = {"color": colour, "ls": dashes, "lw": 1.5}
            style["path_effects"] = [withStroke(linewidth=2.5, foreground="white")]
            words = [str(lesion[k]) for k in ("abnormality", "severity") if k in lesion]
            label = ", ".join(words) or "lesion"
            x, y, radius = lesion["x"], lesion["y"], lesion["radius"]
            if pd.isna([x, y, radius]).any():
                keys[f"{label} (place not given)"] = Line2D([], [], linestyle="none")
            else:
                circle = Circle((x, y), radius, fill=False, **style)
                self.circles_.append(ax.add_patch(circle))
                keys[label] = Line2D([], [], **style)
        if keys:
            self._add_legend(keys)
        return self

    def _lesion_records(self) -> list[dict]:
        if self.lesions is None:
            return []
        if missing := {"x", "y", "radius"} - set(self.lesions):
            raise ValueError(f"lesions lacks the columns {sorted(missing)}.")
        if "image" in self.lesions and self.lesions.image.nunique() > 1:
            raise ValueError(
                "lesions belong to several films; select this film's rows."
            )
        return self.lesions.to_dict("records")

    def _add_legend(self, keys: dict[str, Any]) -> None:
        # The darker side of a film is the one away from the chest wall.
        left, right = (half.mean() for half in np.array_split(self.image, 2, axis=1))
        legend = self.ax_.legend(
            keys.values(),
            keys,
            loc="lower left" if left < right else "lower right",
            facecolor="black",
            edgecolor="0.4",
            labelcolor="white",
            fontsize="small",
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
