"""Drawing a film, and each thing that can be laid over it."""

from typing import Any

import numpy as np
import pandas as pd

from skbcnet.plotting._axes import BLUE, ORANGE

# From the Okabe-Ito palette, with a line style each for print in black and white.
_LESION_STYLES = {"malignant": (ORANGE, "-"), "benign": (BLUE, "--")}
_OTHER_STYLE = ("#009E73", "-.")
_OUTLINE_COLOUR, _MARK_COLOUR = "#56B4E9", "#F0E442"
_HEAT_OPACITY = 0.7  # at a probability of 1
_SMOOTH_SIDE = 512  # heat and outline have no detail that needs more pixels than this


class FilmLayers:
    """Axes with a film on them, in rows from the top or else in y from the bottom."""

    def __init__(self, ax: Any, image: np.ndarray, in_rows: bool) -> None:
        self.ax, self.image, self.in_rows = ax, image, in_rows
        self.keys: dict[str, Any] = {}  # of the legend
        self._step = max(1, max(image.shape) // _SMOOTH_SIDE)

    def y(self, row: Any) -> Any:
        return row if self.in_rows else len(self.image) - 1 - row

    def film(self) -> Any:
        shown = self._show(self.image, cmap="gray", interpolation_stage="data")
        across, down = ("column", "row") if self.in_rows else ("x", "y")
        self.ax.set(
            xlabel=f"{across} (pixels)", ylabel=f"{down} (pixels)", autoscale_on=False
        )
        return shown

    def heat(self, heat_map: np.ndarray) -> Any:
        middles = slice(self._step // 2, None, self._step)
        heat = heat_map[middles, middles]
        opacity = _HEAT_OPACITY * np.sqrt(heat.clip(0, 1))
        return self._show(heat, cmap="autumn_r", vmax=1, alpha=opacity)

    def outline(self, breast: np.ndarray) -> Any:
        rows, columns = (np.arange(0, side, self._step) for side in breast.shape)
        coarse = breast[:: self._step, :: self._step]
        self._key("breast outline", color=_OUTLINE_COLOUR, linewidth=1)
        return self.ax.contour(
            columns, self.y(rows), coarse, [0.5], colors=_OUTLINE_COLOUR, linewidths=1
        )

    def circles(self, lesions: list[dict]) -> list:
        from matplotlib.patches import Circle

        circles = []
        for lesion in lesions:
            colour, dashes = _LESION_STYLES.get(
                lesion.get("severity", ""), _OTHER_STYLE
            )
            style = {"ls": dashes, "lw": 1.5, **_edged(colour, "white")}
            words = [str(lesion[k]) for k in ("abnormality", "severity") if k in lesion]
            label = ", ".join(words) or "lesion"
            x, y, radius = lesion["x"], lesion["y"], lesion["radius"]
            if pd.isna([x, y, radius]).any():
                self._key(f"{label} (place not given)", linestyle="none")
            else:
                self._key(label, **style)
                circle = Circle((x, y), radius, fill=False, **style)
                circles.append(self.ax.add_patch(circle))
        return circles

    def boxes(self, marks: pd.DataFrame) -> list:
        from matplotlib.patches import Rectangle

        style, boxes = _edged(_MARK_COLOUR, "black"), []
        for mark in marks.itertuples():
            corner = mark.column - mark.radius, self.y(mark.row) - mark.radius
            side = 2 * mark.radius
            box = self.ax.add_patch(Rectangle(corner, side, side, fill=False, **style))
            boxes.append(box)
            self.ax.annotate(
                f"{mark.probability:.2f}",
                (0.5, 1),
                xycoords=box,
                ha="center",
                va="bottom",
                fontsize="small",
                **style,
            )
            # A saved picture travels without the manual.
            self.keys["mark; its number is no risk of cancer"] = box
        if not boxes:
            self._key("no marks, which does not mean healthy", linestyle="none")
        return boxes

    def legend(self, below: bool) -> None:
        if not self.keys:
            return
        # The darker side of a film is the one away from the chest wall.
        left, right = (half.mean() for half in np.array_split(self.image, 2, axis=1))
        place: dict[str, Any] = {"loc": "lower left" if left < right else "lower right"}
        if below:
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12), "ncols": 2}
        legend = self.ax.legend(
            self.keys.values(),
            self.keys,
            **place,
            facecolor="black",
            edgecolor="0.4",
            labelcolor="white",
            fontsize="small",
        )
        for text in legend.get_texts():
            text.set_parse_math(False)

    def _show(self, layer: np.ndarray, **style: Any) -> Any:
        height, width = self.image.shape
        edges = -0.5, width - 0.5, self.y(height - 0.5), self.y(-0.5)
        return self.ax.imshow(layer, vmin=0, origin="upper", extent=edges, **style)

    def _key(self, label: str, **style: Any) -> None:
        from matplotlib.lines import Line2D

        self.keys[label] = Line2D([], [], **style)


def _edged(colour: str, edge: str) -> dict[str, Any]:
    """The style of a line that stays visible on black and on white."""
    from matplotlib.patheffects import withStroke

    return {
        "color": colour,
        "path_effects": [withStroke(linewidth=2.5, foreground=edge)],
    }
