"""The averaged effects and curves that are clear enough to be put into a sentence."""

from dataclasses import dataclass

import numpy as np

from akaike.averaging.records import Averages, Curve, Effect
from akaike.rounding import NEGLIGIBLE


@dataclass(frozen=True)
class Turn:
    """A peak or a dip, which a contrast between the quartiles would hide."""

    curve: Curve
    is_peak: bool
    x: float
    fit: float
    se: float


def clear_effects(averages: Averages) -> list[Effect]:
    """Those whose intervals exclude zero, the largest first."""
    clear = [
        effect
        for effect in averages.effects
        if np.isfinite([effect.estimate, effect.lower, effect.upper]).all()
        and max(effect.lower, -effect.upper) > NEGLIGIBLE * effect.se
    ]
    return sorted(clear, key=lambda effect: -abs(effect.estimate))


def clear_turns(averages: Averages) -> list[Turn]:
    return [turn for curve in averages.curves if not curve.levels and (turn := _turn(curve))]


def _turn(curve: Curve) -> Turn | None:
    """The highest or lowest point, if its interval is clear of those at both ends of the curve."""
    band, ends = curve.averaged, [0, -1]
    top, bottom = int(np.argmax(band.fit)), int(np.argmin(band.fit))
    is_peak = bool(band.lower[top] > band.upper[ends].max())
    if not is_peak and not band.upper[bottom] < band.lower[ends].min():
        return None
    at = top if is_peak else bottom
    return Turn(curve, is_peak, float(curve.x[at]), float(band.fit[at]), float(band.se[at]))
