"""Averaged effects and curves, beside those of the global model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from akaike.averaging.records import Curve, Effect
from akaike.drawing.layouts import Rows, small_panel
from akaike.drawing.marks import band, dots, lines, scatter_points, strokes
from akaike.drawing.scales import predictor_scale, scale_with_room
from akaike.drawing.style import BLUE, GREY, INK, ORANGE, SILVER


def effect_plot(effects: Sequence[Effect], names: Sequence[str], label: str) -> Figure:
    averaged = np.array([(e.estimate, e.lower, e.upper) for e in effects]).T
    full = np.array([(e.global_estimate, e.global_lower, e.global_upper) for e in effects]).T
    scale, rows = scale_with_room(np.append(averaged, 0), full), Rows(names)
    figure, (axes,) = rows.panels((scale, label))
    strokes(axes, 0, 0, 0, rows.depth, GREY, 0.6)
    for (estimate, lower, upper), places, colour, width in (
        (full, rows.places + 0.2, ORANGE, 0.7),
        (averaged, rows.places - 0.12, BLUE, 1.7),
    ):
        strokes(axes, scale.within_reach(lower), places, scale.within_reach(upper), places, colour, width)
        shown = (scale.low <= estimate) & (estimate <= scale.high)
        dots(axes, estimate[shown], places[shown], colour, 1.5 + 2.3 * width)
    return figure


def curve_plot(
    curve: Curve, models: int, across: int, x_label: str, y_label: str, as_distance: bool = False
) -> Figure:
    if as_distance:
        origin = curve.x.min()
        curve = replace(curve, x=curve.x - origin, observed_x=curve.observed_x - origin)
    x, y = scatter_points(curve.observed_x, curve.observed_y, jitter=bool(curve.levels))
    intervals = [limit for fit in (curve.averaged, curve.global_model) for limit in (fit.lower, fit.upper)]
    y_scale = scale_with_room(np.concatenate([curve.observed_y, curve.averaged.fit]), np.array(intervals))
    x_scale = predictor_scale(curve.kind, curve.levels, curve.x, x)
    figure, axes = small_panel(across, x_scale, y_scale, x_label, y_label)
    dots(axes, x, y, SILVER, 2.6 if len(x) < 150 else 2)
    lower, upper, global_lower, global_upper = (y_scale.within_reach(limit) for limit in intervals)
    candidates = y_scale.within_reach(curve.candidates[:models])
    if curve.levels:
        strokes(axes, curve.x - 0.25, candidates, curve.x + 0.25, candidates, INK, 0.4, alpha=0.5)
        strokes(axes, curve.x + 0.14, global_lower, curve.x + 0.14, global_upper, ORANGE, 0.9)
        strokes(axes, curve.x, lower, curve.x, upper, BLUE, 1.8)
        dots(axes, curve.x, curve.averaged.fit, BLUE, 5)
    else:
        band(axes, curve.x, lower, upper, BLUE)
        lines(axes, curve.x, candidates, INK, 0.4, alpha=0.5)
        lines(axes, curve.x, [global_lower, global_upper], ORANGE, 0.8, dashes=(4, 2.5))
        lines(axes, curve.x, curve.averaged.fit, BLUE, 1.7)
    return figure
