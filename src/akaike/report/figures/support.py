"""Support for models and for terms."""

from collections.abc import Iterable, Sequence

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.ranking.records import TermWeight
from akaike.report import rounding
from akaike.report.figures.canvas import Canvas, Panel
from akaike.report.figures.layouts import Rows
from akaike.report.figures.scales import HALVES, Scale
from akaike.report.figures.style import BLUE, GREY, INK, MIDLINE, ORANGE, PAGE_WIDTH, PALE
from akaike.report.models import Row
from akaike.resampling.records import NoiseBaseline

BAND_EDGES = (0, 2, 4, 7, 10)
BAND_SHADES = ("#c9e1f0", "#dcebf5", "#eaf3f9", "#f5f9fc")
DELTA_EDGE = 12  # larger deltas run off the axis, so that the bands stay legible


def lollipop(models: Sequence[Row], delta_label: str, weight_label: str) -> Canvas:
    rows = Rows([model.short for model in models], room=262)
    middle, places = (rows.left + PAGE_WIDTH) / 2, rows.places
    deltas, weights = np.array([(model.delta, model.weight) for model in models]).T
    hollow, beyond = np.array([model.simpler is not None for model in models]), deltas > DELTA_EDGE

    scale = Scale(0, DELTA_EDGE, BAND_EDGES, [str(edge) for edge in BAND_EDGES])
    panel = rows.panel(rows.left, middle - 34, scale, delta_label)
    for low, high, shade in zip(BAND_EDGES, BAND_EDGES[1:], BAND_SHADES, strict=False):
        panel.band((low, high), rows.y.low - 0.02, rows.y.high, shade)
    _stems(panel, deltas[~beyond], places[~beyond], hollow[~beyond])
    panel.strokes(0, places[beyond], DELTA_EDGE, places[beyond], GREY, 0.7)
    rows.canvas.mark(panel.points(DELTA_EDGE, places[beyond]), ">", GREY, 4)
    _labels(panel, DELTA_EDGE, places[beyond], map(rounding.delta, deltas[beyond]))

    panel = rows.panel(middle + 8, PAGE_WIDTH - 32, Scale(0, 1, HALVES.ticks, HALVES.labels), weight_label)
    _stems(panel, weights, places, hollow)
    _labels(panel, weights, places, map(rounding.weight, weights))
    return rows.canvas


def summed_weights(
    terms: Sequence[TermWeight], names: Sequence[str], baselines: dict[str, NoiseBaseline], label: str
) -> Canvas:
    rows, scale = Rows(names), Scale(0, 1, (0, 0.25, 0.5, 0.75, 1), ("0", "0.25", "0.5", "0.75", "1"))
    panel, places = rows.panel(rows.left, PAGE_WIDTH - 32, scale, label), rows.places
    weights = np.array([term.summed_weight for term in terms])
    noise = [baselines.get(term.term) for term in terms]
    median, upper = np.array([(b.median, b.upper) if b else (np.nan, np.nan) for b in noise]).T
    supported = np.array([bool(baseline and baseline.supported) for baseline in noise])
    panel.strokes(0, places, upper, places, PALE, 11.5)
    for chosen, colour in ((supported, BLUE), (~supported, GREY)):
        panel.strokes(0, places[chosen], weights[chosen], places[chosen], colour, 4.5)
    panel.strokes(median, places - 0.41, median, places + 0.41, INK, 0.6)
    panel.strokes(upper, places - 0.41, upper, places + 0.41, ORANGE, 1.3)
    _labels(panel, 1, places, map(rounding.share, weights))
    return rows.canvas


def _stems(panel: Panel, lengths: Floats, places: Floats, hollow: Bools) -> None:
    panel.strokes(0, places, lengths, places, BLUE, 1.1)
    panel.dots(lengths, places, BLUE, 6)
    panel.dots(lengths[hollow], places[hollow], "white", 3.8)


def _labels(panel: Panel, ends: Floats | float, places: Floats, texts: Iterable[str]) -> None:
    for (x, y), text in zip(panel.points(ends, places), texts, strict=True):
        panel.canvas.write(x + 6, y - MIDLINE, text)
