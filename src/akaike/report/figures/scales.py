"""Axes with a few round ticks, chosen before drawing so that margins can be fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from akaike.arrays import Floats
from akaike.report import rounding
from akaike.report.gallery import MOST_POINTS

MOST_LEVEL_LABELS = 24


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float]
    labels: Sequence[str]
    are_levels: bool = False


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
