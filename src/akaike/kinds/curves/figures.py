"""Each curve over the data."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike.drawing.labels import wrap
from akaike.drawing.layouts import add_key, small_panel
from akaike.drawing.marks import dots, lines
from akaike.drawing.scales import log_scale, number_scale, scale_with_room
from akaike.drawing.sizes import LINE_HEIGHT, POINTS_PER_INCH
from akaike.drawing.style import BLUE, COLOURS, MARKERS, SILVER
from akaike.kinds.curves.description import Picture


def fitted_curve(picture: Picture, across: int, title: str, x_label: str, y_label: str) -> Figure:
    x_scale = (log_scale if picture.is_logarithmic else number_scale)(picture.grid)
    is_log_log = picture.is_logarithmic and picture.y.min() > 0
    y_scale = log_scale(picture.y) if is_log_log else scale_with_room(picture.y, picture.lines)
    figure, axes = small_panel(across, x_scale, y_scale, x_label, y_label)
    _add_title(figure, axes, title)
    curves, size = y_scale.within_reach(picture.lines), 3 if len(picture.x) < 150 else 2.2
    if not 0 < len(picture.groups) <= len(COLOURS):
        dots(axes, picture.x, picture.y, SILVER, size)
        lines(axes, picture.grid, curves, BLUE, 0.7 if picture.groups else 1.7)
        return figure
    handles = []
    for code, (curve, colour, marker) in enumerate(zip(curves, COLOURS, MARKERS, strict=False)):
        own = np.flatnonzero(picture.codes == code)
        dots(axes, picture.x[own], picture.y[own], colour, size, marker=marker, alpha=0.45)
        handles.append(
            lines(
                axes, picture.grid, curve, colour, 1.5, marker=marker, markevery=[], markersize=3.5, zorder=3
            )
        )
    add_key(figure, handles, picture.groups)
    return figure


def _add_title(figure: Figure, axes: Axes, title: str) -> None:
    """Makes the figure taller by a line."""
    (width, height), extra, margins = (
        figure.get_size_inches(),
        LINE_HEIGHT / POINTS_PER_INCH,
        figure.subplotpars,
    )
    room, shrink = 0.9 * (margins.right - margins.left) * width * POINTS_PER_INCH, height / (height + extra)
    figure.set_size_inches(width, height + extra)
    figure.subplots_adjust(bottom=margins.bottom * shrink, top=margins.top * shrink)
    axes.set_title(wrap(title, room, lines=1), loc="left", fontsize="medium", fontweight="bold", pad=4)
