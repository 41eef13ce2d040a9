"""Averaged effects and curves, beside those of the global model."""

from collections.abc import Sequence

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.records import Curve, Effect
from akaike.report.figures.canvas import Canvas
from akaike.report.figures.layouts import Rows, small_panel
from akaike.report.figures.scales import Scale, number_scale, predictor_scale, scatter_points
from akaike.report.figures.style import BLUE, GREY, INK, ORANGE, PAGE_WIDTH


def effect_plot(effects: Sequence[Effect], names: Sequence[str], label: str) -> Canvas:
    averaged = np.array([(e.estimate, e.lower, e.upper) for e in effects]).T
    full = np.array([(e.global_estimate, e.global_lower, e.global_upper) for e in effects]).T
    scale, rows = _scale_with_room(np.append(averaged, 0), full), Rows(names)
    panel = rows.panel(rows.left, PAGE_WIDTH - 18, scale, label)
    panel.strokes(0, rows.y.low, 0, rows.y.high, GREY, 0.6)
    for (estimate, lower, upper), places, colour, width in (
        (full, rows.places + 0.2, ORANGE, 0.7),
        (averaged, rows.places - 0.12, BLUE, 1.7),
    ):
        panel.strokes(_within(lower, scale), places, _within(upper, scale), places, colour, width)
        shown = (scale.low <= estimate) & (estimate <= scale.high)
        panel.dots(estimate[shown], places[shown], colour, 1.5 + 2.3 * width)
    return rows.canvas


def curve_plot(curve: Curve, models: int, across: int, x_label: str, y_label: str) -> Canvas:
    x, y = scatter_points(curve.observed_x, curve.observed_y, jitter=bool(curve.levels))
    intervals = [limit for band in (curve.averaged, curve.global_model) for limit in (band.lower, band.upper)]
    y_scale = _scale_with_room(np.concatenate([curve.observed_y, curve.averaged.fit]), np.array(intervals))
    x_scale = predictor_scale(curve.kind, curve.levels, curve.x, x)
    panel = small_panel(across, x_scale, y_scale, x_label, y_label)
    panel.dots(x, y, "#98a1a9", 2.6 if len(x) < 150 else 2)
    lower, upper, global_lower, global_upper = (_within(limit, y_scale) for limit in intervals)
    candidates = _within(curve.candidates[:models], y_scale)
    if curve.levels:
        panel.strokes(curve.x - 0.25, candidates, curve.x + 0.25, candidates, INK, 0.4, alpha=0.5)
        panel.strokes(curve.x + 0.14, global_lower, curve.x + 0.14, global_upper, ORANGE, 0.9)
        panel.strokes(curve.x, lower, curve.x, upper, BLUE, 1.8)
        panel.dots(curve.x, curve.averaged.fit, BLUE, 5)
    else:
        panel.band(curve.x, lower, upper, BLUE, alpha=0.2)
        panel.lines(curve.x, candidates, INK, 0.4, alpha=0.5)
        panel.lines(curve.x, [global_lower, global_upper], ORANGE, 0.8, dashes=(3.2, 2))
        panel.lines(curve.x, curve.averaged.fit, BLUE, 1.7)
    return panel.canvas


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
