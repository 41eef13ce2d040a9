"""Support for models and for terms."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from akaike import rounding
from akaike.arrays import Bools, Floats
from akaike.drawing.labels import text_width
from akaike.drawing.layouts import Rows
from akaike.drawing.marks import dots, strokes
from akaike.drawing.scales import HALVES, Scale
from akaike.drawing.sizes import PAGE_WIDTH
from akaike.drawing.style import BLUE, GREY, INK, ORANGE, PALE, figure_width
from akaike.ranking.records import TermWeight
from akaike.report.models import Row
from akaike.resampling.records import NoiseBaseline

BAND_EDGES = (0, 2, 4, 7, 10)
BAND_SHADES = ("#c9e1f0", "#dcebf5", "#eaf3f9", "#f5f9fc")
DELTA_EDGE = 12  # larger deltas run off the axis, so that the bands stay legible
LABEL_GAP = 5


def lollipop(models: Sequence[Row], delta_label: str, weight_label: str) -> Figure:
    share = 0.53 if figure_width() > 0.8 * PAGE_WIDTH else 0.34
    rows = Rows([model.short for model in models], share, lines=8)
    deltas, weights = np.array([(model.delta, model.weight) for model in models]).T
    hollow, beyond = np.array([model.simpler is not None for model in models]), deltas > DELTA_EDGE
    places, far = rows.places, [rounding.delta(delta) for delta in deltas[beyond]]
    figure, (by_delta, by_weight) = rows.panels(
        (Scale(0, DELTA_EDGE, BAND_EDGES), delta_label),
        (Scale(0, 1, HALVES.ticks), weight_label),
        margin=2 * LABEL_GAP + max(map(text_width, ["0.00", *far])),
    )

    for low, high, shade in zip(BAND_EDGES, BAND_EDGES[1:], BAND_SHADES, strict=False):
        by_delta.axvspan(low, high, color=shade, linewidth=0)
    _stems(by_delta, deltas[~beyond], places[~beyond], hollow[~beyond])
    strokes(by_delta, 0, places[beyond], DELTA_EDGE, places[beyond], GREY, 0.7)
    dots(by_delta, DELTA_EDGE, places[beyond], GREY, 4, marker=">", clip_on=False)
    _labels(by_delta, DELTA_EDGE, places[beyond], far)

    _stems(by_weight, weights, places, hollow)
    _labels(by_weight, weights, places, map(rounding.weight, weights))
    return figure


def summed_weights(
    terms: Sequence[TermWeight], names: Sequence[str], baselines: dict[str, NoiseBaseline], label: str
) -> Figure:
    rows = Rows(names)
    figure, (axes,) = rows.panels((Scale(0, 1, (0, 0.25, 0.5, 0.75, 1)), label), margin=32)
    places, weights = rows.places, np.array([term.summed_weight for term in terms])
    noise = [baselines.get(term.term) for term in terms]
    median, upper = np.array([(b.median, b.upper) if b else (np.nan, np.nan) for b in noise]).T
    supported = np.array([bool(baseline and baseline.supported) for baseline in noise])
    strokes(axes, 0, places, upper, places, PALE, 11.5)
    for chosen, colour in ((supported, BLUE), (~supported, GREY)):
        strokes(axes, 0, places[chosen], weights[chosen], places[chosen], colour, 4.5)
    strokes(axes, median, places - 0.41, median, places + 0.41, INK, 0.6)
    strokes(axes, upper, places - 0.41, upper, places + 0.41, ORANGE, 1.3, clip_on=False)
    _labels(axes, 1, places, map(rounding.share, weights))
    return figure


def _stems(axes: Axes, lengths: Floats, places: Floats, hollow: Bools) -> None:
    strokes(axes, 0, places, lengths, places, BLUE, 1.1)
    dots(axes, lengths, places, BLUE, 6, clip_on=False)
    dots(axes, lengths[hollow], places[hollow], "white", 3.8, clip_on=False)


def _labels(axes: Axes, ends: Floats | float, places: Floats, texts: Iterable[str]) -> None:
    for end, place, text in zip(np.broadcast_to(ends, places.shape), places, texts, strict=True):
        axes.annotate(
            text,
            (end, place),
            (LABEL_GAP, 0),
            textcoords="offset points",
            va="center_baseline",
            annotation_clip=False,
        )
