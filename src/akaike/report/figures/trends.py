"""The leading models' weights against sample size and over runs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike.arrays import Floats
from akaike.drawing.layouts import add_key, small_panel
from akaike.drawing.marks import band
from akaike.drawing.scales import Scale, number_scale
from akaike.drawing.style import BLUE, COLOURS, MARKERS
from akaike.history.records import Changes
from akaike.resampling.records import SampleSizes

MOST_MARKED = 16


def weights_by_size(sizes: SampleSizes, names: Sequence[str], x_label: str, y_label: str) -> Figure:
    x = sizes.sizes.astype(float)
    figure, axes = small_panel(1, number_scale(x, whole=True), _weight_scale(sizes.weight), x_label, y_label)
    band(axes, x, sizes.lower[:, 0], sizes.upper[:, 0], BLUE, alpha=0.15)
    _weight_lines(figure, axes, x, sizes.weight.T, names)
    return figure


def weights_by_run(changes: Changes, names: Sequence[str], x_label: str, y_label: str) -> Figure:
    runs = len(changes.run_times)
    ticks = sorted({round(place) for place in np.linspace(0, runs - 1, 3)})
    margin = 0.1 * (runs - 1)
    scale = Scale(-margin, runs - 1 + margin, ticks, [changes.run_times[run][:10] for run in ticks])
    weights = np.array(list(changes.weights.values()), dtype=float)
    figure, axes = small_panel(1, scale, _weight_scale(weights), x_label, y_label)
    _weight_lines(figure, axes, np.arange(runs, dtype=float), weights, names)
    return figure


def _weight_scale(weights: Floats) -> Scale:
    return number_scale(weights, 0, min(1.0, 2 * np.nanmax(weights, initial=0.0)))


def _weight_lines(figure: Figure, axes: Axes, x: Floats, weights: Floats, names: Sequence[str]) -> None:
    marked = slice(len(x) - 1, None, -(1 + len(x) // MOST_MARKED))
    models = list(zip(weights, COLOURS, MARKERS, strict=False))
    drawn = [
        axes.plot(x, line, color=colour, marker=marker, markevery=marked, markeredgewidth=0)[0]
        for line, colour, marker in reversed(models)  # so that the leader is on top
    ]
    add_key(figure, drawn[::-1], names[: len(drawn)])
