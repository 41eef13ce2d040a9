"""Plots of the best model's quantile residuals and counts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from akaike.arrays import Floats
from akaike.checks.records import Rootogram
from akaike.report.figures.canvas import BLUE, GREY, ORANGE, PALE, dots, figure_of, strokes
from akaike.report.figures.scales import HALVES, number_scale, panel, predictor_scale, scatter_points
from akaike.report.gallery import MOST_POINTS

ROWS_PER_MEDIAN = 25


def quantile_plot(quantiles: Floats, x_label: str, y_label: str) -> Figure:
    axes = panel(3, HALVES, HALVES, x_label, y_label)
    shown = np.linspace(0, len(quantiles) - 1, min(len(quantiles), MOST_POINTS // 2)).round().astype(int)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    dots(axes, (shown + 0.5) / len(quantiles), np.sort(quantiles)[shown], 2.2, color=BLUE)
    return figure_of(axes)


def residual_plot(
    values: Floats, quantiles: Floats, kind: str, levels: Sequence[str], x_label: str, y_label: str
) -> Figure:
    scale = predictor_scale(kind, levels, values)
    axes = panel(3, scale, HALVES, x_label, y_label)
    quartiles = (0.25, 0.5, 0.75)
    strokes(axes, scale.low, quartiles, scale.high, quartiles, color=PALE, linewidth=0.8)
    dots(
        axes,
        *scatter_points(values, quantiles, jitter=bool(levels)),
        2.2 if len(values) > 40 else 3.2,
        color=BLUE,
        alpha=0.6,
    )
    starts, ends, medians = _medians(values, quantiles, by_level=bool(levels))
    reach = 0.38 if levels else 0.005 * (scale.high - scale.low)
    strokes(axes, starts - reach, medians, ends + reach, medians, color=ORANGE, linewidth=1.5)
    return figure_of(axes)


def rootogram(bars: Rootogram, x_label: str, y_label: str) -> Figure:
    """Bars of the observed frequencies hang from the expected ones, on a square-root scale."""
    step = float(bars.counts[1] - bars.counts[0]) if len(bars.counts) > 1 else 1.0
    centres = bars.counts + (step - 1) / 2
    top = np.sqrt(bars.expected)
    bottom = top - np.sqrt(bars.observed)
    x = number_scale(centres - step / 2, centres + step / 2, ticks=8, whole=True)
    axes = panel(1, x, number_scale(top, bottom, 0, ticks=7), x_label, y_label)
    width = 0.82 * step * axes.bbox.width / (x.high - x.low)
    strokes(axes, centres, top, centres, bottom, color="#a9cde4", linewidth=width)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.plot(centres, top, color=ORANGE, linewidth=1.3)
    return figure_of(axes)


def _medians(values: Floats, quantiles: Floats, by_level: bool) -> Floats:
    """The start, end and median residual of each level, or of a few equally full stretches of the axis."""
    stretches = int(np.clip(len(values) // ROWS_PER_MEDIAN, 3, 5))
    edges = np.quantile(values, np.linspace(0, 1, stretches + 1)[1:-1])
    groups = values if by_level else np.searchsorted(edges, values)
    members = [groups == group for group in np.unique(groups)]
    return np.array(
        [(values[rows].min(), values[rows].max(), np.median(quantiles[rows])) for rows in members]
    ).T
