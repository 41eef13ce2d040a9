"""How each kind of number is written. Tables on disk keep full precision."""

import math
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import wraps

ABSENT = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
TIMES = "\N{MULTIPLICATION SIGN}"
NEGLIGIBLE = 1e-3  # standard errors; models without a term put an averaged limit this near to zero
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _typeset(write: Callable[[float], str]) -> Callable[[float | None], str]:
    """Extend a rule for finite numbers to absent and infinite ones, with true minus signs."""

    @wraps(write)
    def typeset(value: float | None) -> str:
        if value is None or math.isnan(value):
            return ABSENT
        text = write(value) if math.isfinite(value) else f"{value}".replace("inf", "∞")
        return text.replace("-", MINUS)

    return typeset


def _fixed(value: float, decimals: int, starts: Sequence[float] = (), ends: Sequence[float] = ()) -> str:
    """Keep more decimals where rounding would move the value to the start or end of another band."""
    elsewhere = [start for start in starts if value < start] + [end for end in ends if value > end]
    while decimals < 5 and round(value, decimals) in elsewhere:
        decimals += 1
    return f"{value:z.{decimals}f}"


def _magnitude(value: float, digits: int) -> int:
    """The power of ten of the first digit, after rounding to `digits` significant ones."""
    return int(f"{value:.{digits - 1}e}".split("e")[1])


def _scientific(value: float, decimals: int) -> str:
    mantissa, exponent = f"{value:.{decimals}e}".split("e")
    return f"{mantissa}{TIMES}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _probability(value: float, decimals: int, starts: Sequence[float] = ()) -> str:
    smallest = 10.0**-decimals
    return f"<{smallest:.{decimals}f}" if value < smallest / 2 else _fixed(value, decimals, starts)


@_typeset
def number(value: float) -> str:
    """An estimate in the user's units: three significant digits, and every digit before the point."""
    if value == 0:
        return "0"
    magnitude = _magnitude(value, 3)
    if not -4 <= magnitude < 8:
        return _scientific(value, 2)
    return f"{value:,.{max(0, 2 - magnitude)}f}"


def beside(value: float, error: float) -> str:
    """An estimate or a limit, to the place of its standard error's second digit."""
    is_usable = math.isfinite(value) and 1e-5 <= error < 1e7 and abs(value) < 1e8
    if not is_usable:
        return number(0 if abs(value) < error * NEGLIGIBLE < math.inf else value)
    decimals = max(0, 1 - _magnitude(error, 2))
    if round(value, decimals) == 0 and abs(value) > error * NEGLIGIBLE:
        decimals = -_magnitude(value, 1)  # which side of zero a limit is on matters
    return f"{value:z,.{decimals}f}".replace("-", MINUS)


def amid(value: float, width: float) -> str:
    """The same, from the width of its interval."""
    return beside(value, width / 3)


@_typeset
def datum(value: float) -> str:
    """A value on the scale of the data, such as a year or a quartile: no padding and no separators."""
    if value and not 1e-4 <= abs(value) < 1e9:
        return _scientific(value, 2)
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:z.{3 if abs(value) < 10 else 4}g}"


@_typeset
def count(value: float) -> str:
    return f"{value:,.0f}"


@_typeset
def degrees(value: float) -> str:
    """`k` or degrees of freedom, which are fractional with smooths."""
    return f"{value:.2f}".removesuffix(".00")


@_typeset
def score(value: float) -> str:
    """A criterion or a log-likelihood."""
    return _fixed(value, 2)


@_typeset
def delta(value: float) -> str:
    return _fixed(value, 2 if value < 10 else 1 if value < 100 else 0, ends=(2, 4, 7, 10))


@_typeset
def ratio(value: float) -> str:
    """An evidence ratio or a dispersion: the nearer to 1, the more its decimals matter."""
    if value >= 1e5:
        return _scientific(value, 0)
    return count(value) if value >= 100 else _fixed(value, 2 if value < 3 else 1, starts=(3, 10))


@_typeset
def fold(value: float) -> str:
    """A ratio of means or odds, or one of its limits. Which side of 1 it is on matters."""
    if 1e-4 <= value < 0.1:
        return f"{value:#.2g}"
    return _fixed(value, 2, starts=(1,), ends=(1,)) if 0.1 <= value < 10 else number(value)


def level(confidence: float) -> str:
    return f"{100 * confidence:.6g}%"


@_typeset
def statistic(value: float) -> str:
    return _fixed(value, 2 if abs(value) < 10 else 1)


@_typeset
def weight(value: float) -> str:
    """A model's weight in a table."""
    return _probability(value, 3)


@_typeset
def share(value: float) -> str:
    """A weight in a sentence, or a summed weight."""
    return _probability(value, 2, starts=(0.9,))


@_typeset
def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else _fixed(value, 3, starts=(0.05,))


@_typeset
def percent(value: float) -> str:
    if 0 < value <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= value < 1 else f"{value:z,.0%}"


def day(days_since_1970: float) -> str:
    return (date(1970, 1, 1) + timedelta(days=round(days_since_1970))).isoformat()


RULES = (
    number,
    beside,
    amid,
    datum,
    count,
    degrees,
    score,
    delta,
    ratio,
    fold,
    level,
    statistic,
    weight,
    share,
    p_value,
    percent,
    day,
)
