"""Finds the columns, such as site and year, whose levels the robustness check leaves out in turn."""

import re
from contextlib import suppress

import numpy as np

from akaike.errors import AkaikeError
from akaike.ingest.sources.headers import folded
from akaike.ingest.sources.sheet import Sheet

USUAL_LEVELS = range(3, 61)

_USUAL_NAME = re.compile(r"(site|year|location|region|block|transect|season)[\W_]?(id|code|name|no)?")
_SAMPLE = 1_000


def usual_strata(sheet: Sheet) -> list[str]:
    """The headers that suggest it, unless their first rows already have too many levels."""
    found = []
    for index, name in enumerate(sheet.header.names):
        if _USUAL_NAME.fullmatch(folded(name)):
            with suppress(AkaikeError):
                first = sheet.cells(index).take(np.arange(min(len(sheet.lines), _SAMPLE)))
                found += [name] * (len(first.as_texts().texts) < 2 * USUAL_LEVELS.stop)
    return found
