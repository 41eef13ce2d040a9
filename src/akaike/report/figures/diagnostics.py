"""Plots of the best model's quantile residuals and counts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from akaike.arrays import Floats
from akaike.checks.records import Rootogram
from akaike.drawing.layouts import small_panel
from akaike.drawing.marks import dots, lines, scatter_points, strokes
from akaike.drawing.scales import HALVES, number_scale, predictor_scale
from akaike.drawing.sizes import MOST_POINTS, POINTS_PER_INCH
from akaike.drawing.style import BLUE, GREY, ORANGE, PALE

ROWS_PER_MEDIAN = 25


def quantile_plot(quantiles: Floats, x_label: str, y_label: str) -> Figure:
    figure, axes = small_panel(3, HALVES, HALVES, x_label, y_label)
    shown = np.linspace(0, len(quantiles) - 1, min(len(quantiles), MOST_POINTS // 2)).round().astype(int)
    strokes(axes, 0, 0, 1, 1, GREY, 0.6)
    dots(axes, (shown + 0.5) / len(quantiles), np.sort(quantiles)[shown], BLUE, 2.2)
    return figure


def residual_plot(
    values: Floats, quantiles: Floats, kind: str, levels: Sequence[str], x_label: str, y_label: str
) -> Figure:
    scale = predictor_scale(kind, levels, values)
    figure, axes = small_panel(3, scale, HALVES, x_label, y_label)
    quartiles = (0.25, 0.5, 0.75)
    strokes(axes, scale.low, quartiles, scale.high, quartiles, PALE, 0.8)
    x, y = scatter_points(values, quantiles, jitter=bool(levels))
    dots(axes, x, y, BLUE, 2.2 if len(values) > 40 else 3.2, alpha=0.6)
    starts, ends, medians = _medians(values, quantiles, by_level=bool(levels))
    reach = 0.38 if levels else 0.005 * (scale.high - scale.low)
    strokes(axes, starts - reach, medians, ends + reach, medians, ORANGE, 1.5)
    return figure


def rootogram(bars: Rootogram, x_label: str, y_label: str) -> Figure:
    """Bars of the observed frequencies hang from the expected ones, on a square-root scale."""
    step = float(bars.counts[1] - bars.counts[0]) if len(bars.counts) > 1 else 1.0
    centres = bars.counts + (step - 1) / 2
    top = np.sqrt(bars.expected)
    bottom = top - np.sqrt(bars.observed)
    x = number_scale(centres - step / 2, centres + step / 2, ticks=8, whole=True)
    figure, axes = small_panel(1, x, number_scale(top, bottom, 0, ticks=7), x_label, y_label)
    length = axes.get_position().width * figure.get_figwidth() * POINTS_PER_INCH
    strokes(axes, centres, top, centres, bottom, "#a9cde4", 0.82 * step * length / (x.high - x.low))
    strokes(axes, x.low, 0, x.high, 0, GREY, 0.6)
    lines(axes, centres, top, ORANGE, 1.3)
    return figure


def _medians(values: Floats, quantiles: Floats, by_level: bool) -> Floats:
    """The start, end and median residual of each level, or of a few equally full stretches of the axis."""
    stretches = int(np.clip(len(values) // ROWS_PER_MEDIAN, 3, 5))
    edges = np.quantile(values, np.linspace(0, 1, stretches + 1)[1:-1])
    groups = values if by_level else np.searchsorted(edges, values)
    members = [groups == group for group in np.unique(groups)]
    return np.array(
        [(values[rows].min(), values[rows].max(), np.median(quantiles[rows])) for rows in members]
    ).T
