"""The leading models' weights against sample size and over runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike.arrays import Floats
from akaike.history.records import Changes
from akaike.report.figures.canvas import (
    BLUE,
    GREEN,
    MIDLINE,
    ORANGE,
    PAGE_WIDTH,
    PINK,
    SKY,
    YELLOW,
    add_axes,
    figure_of,
    fit,
    new_figure,
    text_width,
    trace,
    write,
)
from akaike.report.figures.scales import Scale, number_scale
from akaike.resampling.records import SampleSizes

COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, YELLOW)
MARKERS = "os^Dv*"
HEIGHT = 140
KEY_ROOM = 245
MOST_MARKED = 16


def weights_by_size(sizes: SampleSizes, names: Sequence[str], x_label: str, y_label: str) -> Figure:
    x = sizes.sizes.astype(float)
    axes = _weight_lines(number_scale(x, ticks=5, whole=True), x, sizes.weight.T, names, x_label, y_label)
    axes.fill_between(x, sizes.lower[:, 0], sizes.upper[:, 0], color=BLUE, alpha=0.15, linewidth=0)
    return figure_of(axes)


def weights_by_run(changes: Changes, names: Sequence[str], x_label: str, y_label: str) -> Figure:
    runs = len(changes.run_times)
    ticks = sorted({round(place) for place in np.linspace(0, runs - 1, 3)})
    margin = 0.05 * (runs - 1)
    scale = Scale(-margin, runs - 1 + margin, ticks, [changes.run_times[run][:10] for run in ticks])
    weights = np.array(list(changes.weights.values()), dtype=float)
    return figure_of(_weight_lines(scale, np.arange(runs, dtype=float), weights, names, x_label, y_label))


def _weight_lines(
    scale: Scale, x: Floats, weights: Floats, names: Sequence[str], x_label: str, y_label: str
) -> Axes:
    figure = new_figure(PAGE_WIDTH, HEIGHT)
    names = [fit(name, KEY_ROOM) for name in names]
    key_left = PAGE_WIDTH - 22 - max(90, *map(text_width, names))
    axes = add_axes(figure, 38, key_left - 18)
    scale.draw_x(axes, x_label)
    number_scale(weights, 0, min(1.0, 2 * np.nanmax(weights, initial=0.0))).draw_y(axes, y_label)
    marked = slice(len(x) - 1, None, -(1 + len(x) // MOST_MARKED))
    for row, (name, line, colour, marker) in enumerate(zip(names, weights, COLOURS, MARKERS, strict=False)):
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3.2, "linewidth": 1.2}
        axes.plot(x, line, markevery=marked, zorder=9 - row, **style)
        level = HEIGHT - 12 - 14 * row
        trace(figure, key_left + np.array([0, 7, 14]), [level] * 3, markevery=[1], **style)
        write(figure, key_left + 19, level - MIDLINE, name)
    return axes
