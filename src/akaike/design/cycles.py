"""Where a cyclic smooth joins up.

The range of the data will not do: it would make December the same month as January.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from akaike.arrays import Floats
from akaike.errors import AkaikeError
from akaike.formula.structure import Expression

Knots = Mapping[str, Sequence[float]]  # the two ends, by the subject as a formula spells it

_MONTH = re.compile(r"month|\b(mon?|mth|mes|mois|monat)\b")
_HOUR = re.compile(r"hour|\b(hr|hora|heure|stunde)\b")
_DAY = re.compile(r"julian|day ?of ?(the )?year|year ?day|ordinal|\b(doy|yday|jday)\b")


def cycle_ends(subject: Expression, values: Floats, knots: Knots) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    ends = knots.get(str(subject)) or _natural_ends(subject, values)
    if not ends:
        raise AkaikeError(
            f"A cyclic smooth must know where its cycle begins and ends, and {subject}, which runs from "
            f"{low:g} to {high:g}, is not plainly whole months, hours or days of the year. Give the two "
            f"values that are the same point, as in `knots: {{{subject}: [0, 360]}}` for a bearing, or "
            "[0, 24] for the time of day."
        )
    if low < ends[0] or high > ends[1]:
        raise AkaikeError(
            f"`knots` gives {subject} a cycle from {ends[0]:g} to {ends[1]:g}, but its values run from "
            f"{low:g} to {high:g}. Give ends that enclose them, or correct the data."
        )
    return ends[0], ends[1]


def _natural_ends(subject: Expression, values: Floats) -> tuple[float, float] | None:
    """Whole numbers that are named as a part of the calendar, or else run over just one whole cycle."""
    if np.any(values % 1):
        return None
    words, low, high = re.sub(r"[\W\d_]+", " ", str(subject).lower()), values.min(), values.max()
    cycles = (
        (_MONTH, (0.5, 12.5), (low, high) == (1, 12)),
        (_HOUR, (0.0, 24.0), (low, high) in ((0, 23), (0, 24), (1, 24))),
        (_DAY, (0.5, 366.5 if high == 366 else 365.5), low == 1 and high >= 365),
    )
    named = [ends for name, ends, _ in cycles if name.search(words)]
    whole = [ends for _, ends, is_whole in cycles if is_whole]
    return next((ends for ends in named or whole if ends[0] <= low and high <= ends[1]), None)
