"""Axis limits and a few round ticks, chosen before drawing so that margins can be fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from akaike.arrays import Floats
from akaike.report import rounding
from akaike.report.figures.canvas import FOOT, PAGE_WIDTH, add_axes, fit, new_figure, text_width
from akaike.report.gallery import MOST_POINTS

PANEL_HEIGHTS = {1: 165, 2: 150, 3: 122}  # by the number of panels across the page
MOST_LEVEL_LABELS = 14


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float]
    labels: Sequence[str]
    are_levels: bool = False

    def apply_to_x(self, axes: Axes, label: str) -> None:
        axes.set_xlim(self.low, self.high)
        axes.set_xticks(self.ticks, self.labels)
        axes.set_xlabel(fit(label, axes.bbox.width + 12))


HALVES = Scale(-0.03, 1.03, (0, 0.5, 1), ("0", "0.5", "1"))


def number_scale(*values: ArrayLike, ticks: int = 5, whole: bool = False) -> Scale:
    low, high = _padded_range(values)
    located = np.asarray(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    shown = [float(tick) for tick in located if low <= tick <= high]
    step = located[1] - located[0]
    labels = [f"{round(tick / step) * step:z.10g}".replace("-", rounding.MINUS) for tick in shown]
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
    labels = [fit(label, 56) if x.are_levels and crowded else fit(label, width) for label in x.labels]
    foot = max(FOOT, 22 + max(map(text_width, labels))) if crowded else FOOT
    axes = add_axes(new_figure(width, PANEL_HEIGHTS[across] + foot - FOOT), left, right, foot)
    Scale(x.low, x.high, x.ticks, labels).apply_to_x(axes, x_label)
    if crowded:
        axes.tick_params("x", labelrotation=90)
    axes.set_ylim(y.low, y.high)
    axes.set_yticks(y.ticks, y.labels)
    axes.set_ylabel(fit(y_label, axes.bbox.height + 8))
    return axes


def scatter_points(x: Floats, y: Floats, jitter: bool) -> tuple[Floats, Floats]:
    """An even sample of the rows, spread sideways where `x` is a factor."""
    random = np.random.default_rng(0)
    kept = random.permutation(len(x))[:MOST_POINTS]
    return x[kept] + jitter * random.uniform(-0.3, 0.3, len(kept)), y[kept]


def _padded_range(values: Sequence[ArrayLike]) -> tuple[float, float]:
    joined = np.concatenate([np.ravel(part) for part in values]).astype(float)
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    is_flat = high - low <= 1e-9 * abs(high)
    margin = (abs(high) * 0.1 or 1.0) if is_flat else (high - low) * 0.04
    return low - margin, high + margin
