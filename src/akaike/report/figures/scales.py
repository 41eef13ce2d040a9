"""Axes with a few round ticks, chosen before drawing so that margins can be fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from akaike.arrays import Floats
from akaike.report import rounding
from akaike.report.figures.canvas import (
    FONT_SIZE,
    FOOT,
    GREY,
    MIDLINE,
    PAGE_WIDTH,
    add_axes,
    figure_of,
    fit,
    new_figure,
    text_width,
    trace,
    write,
)
from akaike.report.gallery import MOST_POINTS

PANEL_HEIGHTS = {1: 165, 2: 150, 3: 122}  # by the number of panels across the page
MOST_LEVEL_LABELS = 24


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float]
    labels: Sequence[str]
    are_levels: bool = False

    def draw_x(self, axes: Axes, label: str, upright: bool = False) -> None:
        axes.set_xlim(self.low, self.high)
        figure, (left, foot, right, _) = figure_of(axes), axes.bbox.extents
        places = np.interp(self.ticks, (self.low, self.high), (left, right))
        trace(figure, *_comb(left, right, foot, places), color=GREY, linewidth=0.6)
        taken = 0.0  # a label that would touch the one before, or the figure's edge, is left out
        for place, text in zip(places, self.labels, strict=True):
            half = (FONT_SIZE if upright else text_width(text)) / 2
            if place - half < taken or place + half > figure.bbox.width:
                continue
            taken = place + half + 1
            if upright:
                write(figure, place + MIDLINE, foot - 5, text, ha="right", rotation=90)
            else:
                write(figure, place, foot - 11, text, ha="center")
        write(figure, (left + right) / 2, 5, fit(label, right - left + 12), ha="center")

    def draw_y(self, axes: Axes, label: str) -> None:
        axes.set_ylim(self.low, self.high)
        figure, (left, foot, _, top) = figure_of(axes), axes.bbox.extents
        places = np.interp(self.ticks, (self.low, self.high), (foot, top))
        trace(figure, *_comb(foot, top, left, places)[::-1], color=GREY, linewidth=0.6)
        for place, text in zip(places, self.labels, strict=True):
            write(figure, left - 5, place - MIDLINE, text, ha="right")
        write(figure, 9, (foot + top) / 2, fit(label, top - foot + 8), ha="center", rotation=90)


HALVES = Scale(-0.03, 1.03, (0, 0.5, 1), ("0", "0.5", "1"))


def number_scale(*values: ArrayLike, ticks: int = 5, whole: bool = False) -> Scale:
    low, high = _padded_range(values)
    located = np.asarray(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    shown = [float(tick) for tick in located if low <= tick <= high]
    step = located[1] - located[0]
    labels = [f"{round(tick / step) * step:z.8g}".replace("-", rounding.MINUS) for tick in shown]
    if ticks > 3 and max(map(len, labels), default=0) > 5:
        return number_scale(*values, ticks=3, whole=whole)
    return Scale(low, high, shown, labels)


def predictor_scale(kind: str, levels: Sequence[str], *values: ArrayLike) -> Scale:
    if levels:
        shown = range(0, len(levels), -(-len(levels) // MOST_LEVEL_LABELS))
        return Scale(-0.5, len(levels) - 0.5, shown, [levels[level] for level in shown], are_levels=True)
    if kind == "date":
        low, high = _padded_range(values)
        days = [round(low + (high - low) * part) for part in (0.2, 0.8)]
        return Scale(low, high, days, [rounding.day(day) for day in days])
    return number_scale(*values)


def panel(across: int, x: Scale, y: Scale, x_label: str, y_label: str) -> Axes:
    """The axes of a small figure, of which `across` fit side by side on the page."""
    width = PAGE_WIDTH / across if across > 1 else PAGE_WIDTH * 0.62
    left = 20 + max(map(text_width, y.labels), default=0)
    right = width - 12
    crowded = x.are_levels and max(map(text_width, x.labels)) > (right - left) / len(x.labels) - 2
    labels = [fit(label, 56 if crowded else width) for label in x.labels]
    foot = max(FOOT, 22 + max(map(text_width, labels))) if crowded else FOOT
    axes = add_axes(new_figure(width, PANEL_HEIGHTS[across] + foot - FOOT), left, right, foot)
    replace(x, labels=labels).draw_x(axes, x_label, upright=crowded)
    y.draw_y(axes, y_label)
    return axes


def scatter_points(x: Floats, y: Floats, jitter: bool) -> tuple[Floats, Floats]:
    """An even sample of the rows, spread sideways where `x` is a factor."""
    random = np.random.default_rng(0)
    kept = random.permutation(len(x))[:MOST_POINTS]
    return x[kept] + jitter * random.uniform(-0.3, 0.3, len(kept)), y[kept]


def _comb(start: float, end: float, level: float, places: Floats) -> tuple[list[float], list[float]]:
    """An axis line and its ticks as one path, by their places along the axis and across it."""
    along = [start, end, *(point for place in places for point in (np.nan, place, place))]
    return along, [level, level, *[np.nan, level, level - 2.5] * len(places)]


def _padded_range(values: Sequence[ArrayLike]) -> tuple[float, float]:
    joined = np.concatenate([np.ravel(part) for part in values]).astype(float)
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    is_flat = high - low <= 1e-9 * abs(high)
    margin = (abs(high) * 0.1 or 1.0) if is_flat else (high - low) * 0.04
    return low - margin, high + margin
