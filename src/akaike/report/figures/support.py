"""Support for models and for terms."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike.arrays import Bools, Floats
from akaike.ranking.records import TermWeight
from akaike.report import rounding
from akaike.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PAGE_WIDTH,
    PALE,
    dots,
    row_axes,
    row_figure,
    strokes,
)
from akaike.report.figures.scales import HALVES, Scale
from akaike.report.models import Row
from akaike.resampling.records import NoiseBaseline

BAND_EDGES = (0, 2, 4, 7, 10)
BAND_SHADES = ("#c9e1f0", "#dcebf5", "#eaf3f9", "#f5f9fc")
DELTA_EDGE = 12  # larger deltas run off the axis, so that the bands stay legible


def lollipop(rows: Sequence[Row], delta_label: str, weight_label: str) -> Figure:
    figure, left = row_figure([row.short for row in rows], room=262)
    middle = (left + PAGE_WIDTH) / 2
    places = np.arange(len(rows))
    hollow = np.array([row.simpler is not None for row in rows])

    axes = row_axes(figure, left, middle - 34, len(rows))
    Scale(0, DELTA_EDGE, BAND_EDGES, [str(edge) for edge in BAND_EDGES]).draw_x(axes, delta_label)
    for low, high, shade in zip(BAND_EDGES, BAND_EDGES[1:], BAND_SHADES, strict=False):
        axes.axvspan(low, high, color=shade, linewidth=0)
    deltas = np.array([row.delta for row in rows])
    beyond = deltas > DELTA_EDGE
    _stems(axes, deltas[~beyond], places[~beyond].astype(float), hollow[~beyond])
    strokes(axes, 0, places[beyond], DELTA_EDGE, places[beyond], color=GREY, linewidth=0.7)
    axes.plot([DELTA_EDGE] * beyond.sum(), places[beyond], ">", color=GREY, markersize=3, clip_on=False)
    for place in places[beyond]:
        _label(axes, DELTA_EDGE, place, rounding.delta(deltas[place]))

    axes = row_axes(figure, middle + 8, PAGE_WIDTH - 32, len(rows))
    Scale(0, 1, HALVES.ticks, HALVES.labels).draw_x(axes, weight_label)
    _stems(axes, np.array([row.weight for row in rows]), places.astype(float), hollow)
    for row in rows:
        _label(axes, row.weight, row.position, rounding.weight(row.weight))
    return figure


def summed_weights(
    terms: Sequence[TermWeight], names: Sequence[str], baselines: dict[str, NoiseBaseline], label: str
) -> Figure:
    figure, left = row_figure(names)
    axes = row_axes(figure, left, PAGE_WIDTH - 32, len(terms))
    Scale(0, 1, (0, 0.25, 0.5, 0.75, 1), ("0", "0.25", "0.5", "0.75", "1")).draw_x(axes, label)
    places = np.arange(len(terms))
    weights = np.array([term.summed_weight for term in terms])
    noise = [baselines.get(term.term) for term in terms]
    median, upper = np.array([(b.median, b.upper) if b else (np.nan, np.nan) for b in noise]).T
    supported = np.array([bool(baseline and baseline.supported) for baseline in noise])
    strokes(axes, 0, places, upper, places, color=PALE, linewidth=11.5)
    for chosen, colour in ((supported, BLUE), (~supported, GREY)):
        strokes(axes, 0, places[chosen], weights[chosen], places[chosen], color=colour, linewidth=4.5)
    strokes(axes, median, places - 0.41, median, places + 0.41, color=INK, linewidth=0.6)
    strokes(axes, upper, places - 0.41, upper, places + 0.41, color=ORANGE, linewidth=1.3, clip_on=False)
    for place, weight in enumerate(weights):
        _label(axes, 1, place, rounding.share(weight))
    return figure


def _stems(axes: Axes, lengths: Floats, places: Floats, hollow: Bools) -> None:
    strokes(axes, 0, places, lengths, places, color=BLUE, linewidth=1.1)
    dots(axes, lengths, places, 6, color=BLUE)
    dots(axes, lengths[hollow], places[hollow], 3.8, color="white")


def _label(axes: Axes, x: float, place: float, text: str) -> None:
    axes.text(x + 6 * axes.get_xlim()[1] / axes.bbox.width, place + 0.19, text)
