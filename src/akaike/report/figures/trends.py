"""The leading models' weights against sample size and over runs."""

from collections.abc import Sequence

import numpy as np

from akaike.arrays import Floats
from akaike.history.records import Changes
from akaike.report.figures.canvas import Axis, Canvas, Panel
from akaike.report.figures.layouts import HEAD, draw_x, draw_y
from akaike.report.figures.scales import Scale, number_scale
from akaike.report.figures.style import (
    BLUE,
    FOOT,
    GREEN,
    MIDLINE,
    ORANGE,
    PAGE_WIDTH,
    PINK,
    SKY,
    YELLOW,
    fit,
    text_width,
)
from akaike.resampling.records import SampleSizes

COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, YELLOW)
MARKERS = "os^Dv*"
HEIGHT = 140
KEY_ROOM = 245
MOST_MARKED = 16


def weights_by_size(sizes: SampleSizes, names: Sequence[str], x_label: str, y_label: str) -> Canvas:
    x = sizes.sizes.astype(float)
    panel = _panel(number_scale(x, ticks=5, whole=True), sizes.weight, names, x_label, y_label)
    panel.band(x, sizes.lower[:, 0], sizes.upper[:, 0], BLUE, alpha=0.15)
    _weight_lines(panel, x, sizes.weight.T, names)
    return panel.canvas


def weights_by_run(changes: Changes, names: Sequence[str], x_label: str, y_label: str) -> Canvas:
    runs = len(changes.run_times)
    ticks = sorted({round(place) for place in np.linspace(0, runs - 1, 3)})
    margin = 0.05 * (runs - 1)
    scale = Scale(-margin, runs - 1 + margin, ticks, [changes.run_times[run][:10] for run in ticks])
    weights = np.array(list(changes.weights.values()), dtype=float)
    panel = _panel(scale, weights, names, x_label, y_label)
    _weight_lines(panel, np.arange(runs, dtype=float), weights, names)
    return panel.canvas


def _panel(x: Scale, weights: Floats, names: Sequence[str], x_label: str, y_label: str) -> Panel:
    """With room for a key on its right."""
    right = PAGE_WIDTH - 40 - max(90, *(text_width(fit(name, KEY_ROOM)) for name in names))
    y = number_scale(weights, 0, min(1.0, 2 * np.nanmax(weights, initial=0.0)))
    canvas = Canvas(PAGE_WIDTH, HEIGHT)
    panel = Panel(canvas, Axis(x.low, x.high, 38, right), Axis(y.low, y.high, FOOT, HEIGHT - HEAD))
    draw_x(panel, x, x_label)
    draw_y(panel, y, y_label)
    return panel


def _weight_lines(panel: Panel, x: Floats, weights: Floats, names: Sequence[str]) -> None:
    canvas, left = panel.canvas, panel.x.end + 18
    marked = slice(len(x) - 1, None, -(1 + len(x) // MOST_MARKED))
    models = list(enumerate(zip(names, weights, COLOURS, MARKERS, strict=False)))
    for row, (name, line, colour, marker) in reversed(models):  # so that the leader is on top
        level = HEIGHT - 12 - 14 * row
        panel.lines(x, line, colour, 1.2)
        canvas.trace(np.array([(left, level), (left + 14, level)]), colour, 1.2)
        canvas.mark(np.vstack([panel.points(x, line)[marked], (left + 7, level)]), marker, colour, 4.2)
        canvas.write(left + 19, level - MIDLINE, fit(name, KEY_ROOM))
