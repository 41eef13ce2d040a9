"""Axes with a few round ticks, chosen before drawing so that margins can be fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike

from akaike.arrays import Floats

NUMBER_FORMAT = "{x:z.10g}"
WILD_RATIO = 30


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float]
    names: Sequence[str] = ()  # of the ticks, unless they are numbers
    kind: Literal["linear", "log", "levels"] = "linear"

    @property
    def labels(self) -> Sequence[str]:
        return self.names or [StrMethodFormatter(NUMBER_FORMAT)(tick) for tick in self.ticks]

    @property
    def tick_shares(self) -> Floats:
        """How far along the axis each tick is, from 0 to 1."""
        values = np.array([self.low, self.high, *self.ticks], dtype=float)
        values = np.log(values) if self.kind == "log" else values
        return np.asarray((values[2:] - values[0]) / (values[1] - values[0]))

    def within_reach(self, values: ArrayLike) -> Floats:
        """Infinite and huge values, brought to just beyond the edge so that lines are drawn up to it."""
        span = self.high - self.low
        low, high = (
            (self.low / 10, self.high * 10) if self.kind == "log" else (self.low - span, self.high + span)
        )
        return np.asarray(np.clip(np.asarray(values), low, high), dtype=float)


HALVES = Scale(-0.03, 1.03, (0, 0.5, 1))


def number_scale(*values: ArrayLike, ticks: int = 5, whole: bool = False) -> Scale:
    low, high = _padded_range(_joined(values))
    located = np.asarray(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    step = float(located[1] - located[0])
    scale = Scale(low, high, [round(tick / step) * step for tick in located if low <= tick <= high])
    if ticks > 3 and max(map(len, scale.labels), default=0) > 5:
        return number_scale(*values, ticks=3, whole=whole)
    return scale


def log_scale(*values: ArrayLike, ticks: int = 6) -> Scale:
    """Of the positive values."""
    joined = _joined(values)
    bottom, top = _padded_range(np.log10(joined[joined > 0]))
    low, high = 10**bottom, 10**top
    powers = 10.0 ** np.arange(np.floor(bottom), np.ceil(top) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        shown = [float(tick) for tick in np.outer(powers, multiples).ravel() if low <= tick <= high]
        if len(shown) <= ticks:
            break
    if len(shown) < 3:
        shown = [tick for tick in number_scale(low, high).ticks if low <= tick <= high]
    return Scale(low, high, shown[:: 1 + (len(shown) - 1) // ticks or 1], kind="log")


def scale_with_room(essential: ArrayLike, optional: ArrayLike) -> Scale:
    """Shows `optional` too, unless a wild interval would flatten everything else."""
    core, extra = number_scale(essential), _joined([optional])
    return number_scale(essential, extra[core.within_reach(extra) == extra], ticks=6)


def log_scale_with_room(essential: ArrayLike, optional: ArrayLike) -> Scale:
    """The same on a logarithmic axis."""
    core, extra = log_scale(essential), _joined([optional])
    return log_scale(essential, extra[(extra > core.low / WILD_RATIO) & (extra < core.high * WILD_RATIO)])


def predictor_scale(kind: str, levels: Sequence[str], *values: ArrayLike) -> Scale:
    """Levels lie at 0, 1, 2 and so on, and dates are days since 1970."""
    if levels:
        return Scale(-0.5, len(levels) - 0.5, range(len(levels)), levels, "levels")
    if kind == "date":
        low, high = _padded_range(_joined(values))
        days = [round(low + (high - low) * part) for part in (0.2, 0.8)]
        return Scale(low, high, days, [str(np.datetime64(day, "D")) for day in days])
    return number_scale(*values)


def _joined(values: Iterable[ArrayLike]) -> Floats:
    return np.concatenate([np.ravel(part) for part in values]).astype(float)


def _padded_range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    is_flat = high - low <= 1e-9 * abs(high)
    margin = (abs(high) * 0.1 or 1.0) if is_flat else (high - low) * 0.04
    return low - margin, high + margin
