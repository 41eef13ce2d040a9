"""Averaged effects and curves, beside those of the global model, and how the predictors go together."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from akaike.arrays import Floats
from akaike.averaging.records import Curve, Effect
from akaike.drawing.layouts import Rows, add_key, small_panel
from akaike.drawing.marks import band, dots, lines, scatter_points, strokes
from akaike.drawing.scales import Scale, log_scale, log_scale_with_room, predictor_scale, scale_with_room
from akaike.drawing.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, SILVER

DASHES = ((1, 0), (5, 1.5), (1.5, 1))


def effect_plot(effects: Sequence[Effect], names: Sequence[str], label: str, as_ratios: bool) -> Figure:
    if as_ratios:
        averaged = np.array([(e.ratio, e.ratio_lower, e.ratio_upper) for e in effects]).T
        full = np.array([(e.global_ratio, e.global_ratio_lower, e.global_ratio_upper) for e in effects]).T
        scale = log_scale_with_room(np.append(averaged[0], 1), np.append(averaged, full))
    else:
        averaged = np.array([(e.estimate, e.lower, e.upper) for e in effects]).T
        full = np.array([(e.global_estimate, e.global_lower, e.global_upper) for e in effects]).T
        scale = scale_with_room(np.append(averaged, 0), full)
    rows = Rows(names)
    figure, (axes,) = rows.panels((scale, label))
    strokes(axes, float(as_ratios), 0, float(as_ratios), rows.depth, GREY, 0.6)
    for (estimate, lower, upper), places, colour, width in (
        (full, rows.places + 0.2, ORANGE, 0.7),
        (averaged, rows.places - 0.12, BLUE, 1.7),
    ):
        strokes(axes, scale.within_reach(lower), places, scale.within_reach(upper), places, colour, width)
        shown = (scale.low <= estimate) & (estimate <= scale.high)
        dots(axes, estimate[shown], places[shown], colour, 1.5 + 2.3 * width)
    return figure


def curve_plot(
    curves: Sequence[Curve],
    names: Sequence[str],
    across: int,
    x_label: str,
    y_label: str,
    as_distance: bool = False,
) -> Figure:
    """One curve in blue over grey points, or several, each with its own colour, mark and name."""
    first, own = curves[0], curves[0].outcome.in_own_units
    origin = min(curve.x.min() for curve in curves) if as_distance else 0
    x = np.concatenate([values for c in curves for values in (c.x, c.observed_x)]) - origin
    essential = own(np.concatenate([values for c in curves for values in (c.observed_y, c.averaged.fit)]))
    if not any(len(curve.observed_y) for curve in curves):  # or a nil effect would fill the panel
        essential = np.append(essential, own(_narrowest_interval(curves)))
    limits = own(
        np.concatenate([v for c in curves for b in (c.averaged, c.global_model) for v in (b.lower, b.upper)])
    )
    is_power_law = first.is_logged and first.outcome.ratio == "ratio" and np.nanmin(essential) > 0
    y_scale = (log_scale_with_room if first.outcome.log_unit or is_power_law else scale_with_room)(
        essential, limits
    )
    is_log = first.is_logged and not as_distance
    x_scale = log_scale(x) if is_log else predictor_scale(first.kind, first.levels, x)
    figure, axes = small_panel(across, x_scale, y_scale, x_label, y_label)
    if first.outcome.is_relative:
        strokes(axes, x_scale.low, 1, x_scale.high, 1, GREY, 0.6)
    room = 0.8 / len(curves) if first.levels else 0
    shifts = room * (np.arange(len(curves)) - (len(curves) - 1) / 2) - origin
    styles = list(zip(curves, shifts, cycle(COLOURS), cycle(MARKERS)))
    for curve, shift, colour, marker in styles:
        place, y = scatter_points(curve.observed_x + shift, own(curve.observed_y), room)
        style = {"marker": marker, "alpha": 0.45} if len(curves) > 1 else {}
        size = 2.8 if len(x) < 400 else 2
        dots(axes, place, y, colour if style else SILVER, size, **style)
    handles = []
    for number, (curve, shift, colour, marker) in enumerate(styles):
        dashes = DASHES[(number + number // len(COLOURS)) % len(DASHES)]
        _draw(axes, curve, curve.x + shift, y_scale, colour, marker, dashes, room, len(curves) == 1)
        handles.append(
            Line2D([], [], color=colour, marker=marker, dashes=dashes, linewidth=0 if first.levels else 1.5)
        )
    if len(curves) > 1:
        add_key(figure, handles, names)
    return figure


def _narrowest_interval(curves: Sequence[Curve]) -> Floats:
    bounds: Floats = np.hstack([[curve.averaged.lower, curve.averaged.upper] for curve in curves])
    bounds = bounds[:, np.isfinite(bounds).all(axis=0)]
    return bounds[:, np.argsort(bounds[1] - bounds[0])[:1]].ravel()


def _draw(
    axes: Axes,
    curve: Curve,
    x: Floats,
    scale: Scale,
    colour: str,
    marker: str,
    dashes: tuple[float, float],
    room: float,
    is_alone: bool,
) -> None:
    mean, whole = curve.averaged, curve.global_model
    numbers = curve.outcome.in_own_units([mean.fit, mean.lower, mean.upper, whole.lower, whole.upper])
    fit, lower, upper, global_lower, global_upper = scale.within_reach(numbers)
    if curve.levels:
        beside = x + 0.18 * room
        strokes(axes, beside, global_lower, beside, global_upper, ORANGE if is_alone else colour, 0.6)
        strokes(axes, x, lower, x, upper, colour, 1.8)
        dots(
            axes,
            x,
            fit,
            colour,
            5,
            marker=marker,
            markeredgecolor=INK,
            markeredgewidth=0 if is_alone else 0.5,
        )
    else:
        band(axes, x, lower, upper, colour)
        lines(
            axes,
            x,
            [global_lower, global_upper],
            ORANGE if is_alone else colour,
            0.8 if is_alone else 0.4,
            dashes=(4, 2.5),
        )
        lines(axes, x, fit, colour, 1.7, dashes=dashes)


def correlation_plot(names: Sequence[str], values: Floats, label: str, strong: float) -> Figure:
    """A row for each pair, the strongest first."""
    rows = Rows(names, share=0.5)
    figure, (axes,) = rows.panels((Scale(-1.05, 1.05, (-1, -0.5, 0, 0.5, 1)), label))
    strokes(axes, 0, 0, 0, rows.depth, GREY, 0.6)
    strokes(axes, [-strong, strong], 0, [-strong, strong], rows.depth, GREY, 0.6, dashes=(3, 3))
    for chosen, colour in ((np.abs(values) < strong, BLUE), (np.abs(values) >= strong, ORANGE)):
        strokes(axes, 0, rows.places[chosen], values[chosen], rows.places[chosen], colour, 6)
    return figure
