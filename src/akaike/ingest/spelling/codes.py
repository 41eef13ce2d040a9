"""Numbers that people and instruments write for "no value", such as -999 and 9999."""

import math

import numpy as np

from akaike.arrays import Floats

_NINES = {float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(5)}
_NEAR_NINES = {float("9" * length + last) for length in range(2, 6) for last in "78"}
_REPEATS = {
    float(digit * whole + "." + digit * part) for digit in "678" for whole in range(2, 7) for part in range(3)
}
_MACHINE = {6999.0, 7999.0, 32767.0, 32768.0, 65535.0, 2147483647.0, 2147483648.0}  # loggers and rasters
_SIZES = _NINES | _NEAR_NINES | _REPEATS | _MACHINE
_CODES = _SIZES | {-size for size in _SIZES} | {-1.0, -9.0, -9.9, -9.99}
_FILL = 1e20  # from here on, the fill values of netCDF and GeoTIFF
_TAIL = 5


def far_codes(values: Floats) -> list[float]:
    """The codes that lie far from the other values. A code within their reach is a value like any other."""
    ends = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not any(end in _CODES or _FILL <= abs(end) < np.inf for end in ends):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.isin(distinct, list(_CODES)) | (np.abs(distinct) >= _FILL)
    if is_code.all():
        return [code for code in distinct.tolist() if -code in _NINES]
    while True:
        others = distinct[~is_code]
        near = [at for at in np.flatnonzero(is_code) if not _is_far(distinct[at], counts[at], others)]
        if not near:
            return list(distinct[is_code].tolist())
        is_code[near] = False


def _is_far(code: float, count: int, others: Floats) -> bool:
    """`others` are the different values, in order."""
    low, high, size = others[0], others[-1], abs(code)
    gap = max(low - code, code - high)
    is_usual = size in _NINES or size in _MACHINE
    if size >= _FILL:
        return bool(size > 1e6 * max(-low, high))
    if code <= -99 and low >= 0 and (is_usual or size > 100):
        return True
    if len(others) < _TAIL and size < 100 and (not is_usual or len(others) < 2):
        return False  # a few doses or scores
    if code == -9 and low == 0 and (others[:_TAIL] == np.arange(_TAIL)).all():
        return True  # among counts
    if gap <= (high - low) * (
        1 if is_usual and (size > 100 or code < 0) else 2 if is_usual or code < 0 else 4
    ):
        return False
    nearest = low if code < low else high
    if nearest * code <= 0 or low < 0 < high:
        return True
    leap = abs(math.log(code / nearest))
    # In skewed data, each of the largest values is some times the one before.
    tail = (others[-_TAIL:] if code > high else others[:_TAIL]) / code
    tail = np.log(tail[tail > 0])
    usual_leap = np.ptp(tail) / max(len(tail) - 1, 1)
    return bool(leap > math.log(1.9) and (count > 2 or leap > 2 * usual_leap))
