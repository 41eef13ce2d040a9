"""The charts of regressions."""

from collections.abc import Collection

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from akaike.drawing.layouts import small_panel
from akaike.drawing.marks import dots
from akaike.drawing.scales import predictor_scale
from akaike.drawing.style import INK, SKY
from akaike.kinds.regression.surfaces import Panel, Surface

SHADES = LinearSegmentedColormap.from_list("fit", ["#fdf3d0", "#bfe0d8", SKY, "#2f83bd"])
KEY_WIDTH = 48  # points


def surface_plot(
    surface: Surface, panel: Panel, across: int, x_label: str, y_label: str, coordinates: Collection[str]
) -> Figure:
    """Filled contours, at levels that all the surface's panels share, with the sampled points on top."""
    is_distance = [column in coordinates for column in surface.columns[:2]]
    origin = np.array([surface.x[0], surface.y[0]]) * is_distance
    x, y = surface.x - origin[0], surface.y - origin[1]
    scales = (predictor_scale(kind, (), values) for kind, values in zip(surface.kinds, (x, y), strict=True))
    figure, axes = small_panel(across, next(scales), next(scales), x_label, y_label)
    fits = np.ma.masked_invalid([one.fit for one in surface.panels])
    levels = MaxNLocator(8).tick_values(fits.min(), fits.max())
    filled = axes.contourf(x, y, panel.fit, levels, cmap=SHADES)
    axes.contour(x, y, panel.fit, levels, colors="white", linewidths=0.4)
    points = panel.points - origin
    dots(axes, points[:, 0], points[:, 1], INK, 1.3 if len(panel.points) < 500 else 0.7)
    box, key = axes.get_position(), KEY_WIDTH / (72 * figure.get_figwidth())
    axes.set_position((box.x0, box.y0, box.width - key, box.height))
    if all(is_distance):
        axes.set_aspect("equal")
    box = axes.get_position()
    bar = figure.colorbar(filled, figure.add_axes((box.x1 + 0.15 * key, box.y0, 0.15 * key, box.height)))
    bar.outline.set_visible(False)
    return figure
