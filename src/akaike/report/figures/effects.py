"""Averaged effects and curves, beside those of the global model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike.arrays import Floats
from akaike.averaging.records import Curve, Effect
from akaike.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PAGE_WIDTH,
    dots,
    figure_of,
    row_axes,
    row_figure,
    strokes,
)
from akaike.report.figures.scales import Scale, number_scale, panel, predictor_scale, scatter_points


def effect_plot(effects: Sequence[Effect], names: Sequence[str], label: str) -> Figure:
    figure, left = row_figure(names)
    axes = row_axes(figure, left, PAGE_WIDTH - 18, len(effects))
    averaged = np.array([(e.estimate, e.lower, e.upper) for e in effects]).T
    full = np.array([(e.global_estimate, e.global_lower, e.global_upper) for e in effects]).T
    scale = _scale_with_room(np.append(averaged, 0), full)
    scale.draw_x(axes, label)
    axes.axvline(0, color=GREY, linewidth=0.6)
    places = np.arange(len(effects))
    for (estimate, lower, upper), shift, colour, width in (
        (full, 0.2, ORANGE, 0.7),
        (averaged, -0.12, BLUE, 1.7),
    ):
        strokes(
            axes,
            _within(lower, scale),
            places + shift,
            _within(upper, scale),
            places + shift,
            color=colour,
            linewidth=width,
        )
        shown = (scale.low <= estimate) & (estimate <= scale.high)
        dots(axes, estimate[shown], places[shown] + shift, 1.5 + 2.3 * width, color=colour)
    return figure


def curve_plot(curve: Curve, models: int, across: int, x_label: str, y_label: str) -> Figure:
    x, y = scatter_points(curve.observed_x, curve.observed_y, jitter=bool(curve.levels))
    intervals = [limit for band in (curve.averaged, curve.global_model) for limit in (band.lower, band.upper)]
    y_scale = _scale_with_room(np.concatenate([curve.observed_y, curve.averaged.fit]), np.array(intervals))
    axes = panel(across, predictor_scale(curve.kind, curve.levels, curve.x, x), y_scale, x_label, y_label)
    dots(axes, x, y, 2.6 if len(x) < 150 else 2, color="#98a1a9")
    lower, upper, global_lower, global_upper = (_within(limit, y_scale) for limit in intervals)
    candidates = _within(curve.candidates[:models], y_scale)
    if curve.levels:
        strokes(
            axes, curve.x - 0.25, candidates, curve.x + 0.25, candidates, color=INK, linewidth=0.4, alpha=0.5
        )
        strokes(axes, curve.x + 0.14, global_lower, curve.x + 0.14, global_upper, color=ORANGE, linewidth=0.9)
        strokes(axes, curve.x, lower, curve.x, upper, color=BLUE, linewidth=1.8)
        dots(axes, curve.x, curve.averaged.fit, 5, color=BLUE)
    else:
        axes.fill_between(curve.x, lower, upper, color=BLUE, alpha=0.2, linewidth=0)
        _lines(axes, curve.x, candidates, color=INK, linewidth=0.4, alpha=0.5)
        _lines(
            axes,
            curve.x,
            np.array([global_lower, global_upper]),
            color=ORANGE,
            linewidth=0.8,
            dashes=(4, 2.5),
        )
        axes.plot(curve.x, curve.averaged.fit, color=BLUE, linewidth=1.7)
    return figure_of(axes)


def _scale_with_room(essential: Floats, optional: Floats) -> Scale:
    """Show `optional` too, unless a wild interval would flatten everything else."""
    core = number_scale(essential)
    span = core.high - core.low
    near = (optional > core.low - span) & (optional < core.high + span)
    return number_scale(essential, optional[near], ticks=6)


def _within(values: Floats, scale: Scale) -> Floats:
    """Infinite and huge values are drawn to beyond the edge."""
    span = scale.high - scale.low
    return np.clip(values, scale.low - span, scale.high + span)


def _lines(axes: Axes, x: Floats, rows: Floats, **style: Any) -> None:
    """Several curves as one path."""
    if len(rows):
        gapped = np.column_stack([rows, np.full(len(rows), np.nan)])
        axes.plot(np.tile(np.append(x, np.nan), len(rows)), gapped.ravel(), **style)
