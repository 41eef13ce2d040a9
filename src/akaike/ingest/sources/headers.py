"""Matches the names in formulas to a table's header."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from akaike.ingest.sources.cells import tidy

_UNITS = re.compile(r"[(\[]([^()\[\]]*)[)\]]$|(?:, | / )([^,]*)$|(%)$")
_SEPARATORS = re.compile(r"[\s._\-()\[\]]+")


class Header:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(map(tidy, names))

    def find(self, name: str) -> list[int]:
        """The columns that match most closely: as typed, in any case, in any punctuation, without units."""
        name = tidy(name)
        if name in self._exact:
            return self._exact[name]
        loose = _loosely(name)
        keys = ("case", name.casefold()), ("loose", loose), ("bare", loose)
        return next((self._inexact[key] for key in keys if key[1] and key in self._inexact), [])

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, name in enumerate(self.names):
            found[name].append(index)
        return found

    @cached_property
    def _inexact(self) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for index, name in enumerate(self.names):
            found["case", name.casefold()].append(index)
            found["loose", _loosely(name)].append(index)
            found["bare", _loosely(_UNITS.sub("", name))].append(index)
        return found


def units(name: str) -> str:
    found = _UNITS.search(name)
    return "".join(found.groups("")).replace(" ", "") if found else ""


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _loosely(name: str) -> str:
    """`Body mass (g)`, `body_mass_g` and R's `Body.mass..g.` are alike, but `x1.1` and `x11` are not."""
    return re.sub(r"(?<!\d) | (?!\d)", "", _SEPARATORS.sub(" ", folded(name)))
