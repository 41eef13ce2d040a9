"""Ties the names in a dataset's formulas to its columns."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.syntax import is_operation, parse_tree, walk
from akaike.ingest.sources.sheet import Sheet, Stack

PLACEHOLDER = "response"

_ROW_NAMES = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")
_ROW_NUMBERS = ("X", "index", "rownames")  # what R and pandas call row names that they read back
_SAMPLE = 100
_LONG = 20_000


def typed_names(settings: Settings) -> set[str]:
    """The names in the formulas, which show where a file's header is."""
    names = {*settings.responses, *filter(None, [settings.by])}
    for text in {model.formula for model in settings.models}:
        with suppress(AkaikeError):
            nodes = list(walk(parse_tree(text)))
            options = {id(side) for node in nodes if is_operation(node, "=") for side in node.arguments}
            names.update(node.text for node in nodes if node.kind == "name" and id(node) not in options)
    if settings.responses and not any(PLACEHOLDER in model.formula for model in settings.models):
        raise AkaikeError(
            f"With `responses`, write the word {PLACEHOLDER} in the formulas, as in {PLACEHOLDER} ~ a + b."
        )
    return names - {PLACEHOLDER} if settings.responses else names


class Names:
    """Gives each column one name throughout a dataset: the first that the user typed for it."""

    def __init__(self, stack: Stack, settings: Settings) -> None:
        self.stack = stack
        self.sheet = stack.sheets[0]
        self.chosen: dict[int, str] = {}
        fanned_out = [*settings.responses, *filter(None, [settings.by])]
        self.reserved = {index for name in fanned_out for index in self.sheet.header.find(name)}

    def resolve(self, name: str) -> str:
        return self.chosen.setdefault(self.sheet.index(name), name)

    @property
    def headers(self) -> tuple[str, ...]:
        return self.sheet.header.names

    def has(self, name: str) -> bool:
        return len(self.sheet.header.find(name)) == 1

    def may_repeat(self, name: str) -> bool:
        """False for a long column that only names its rows, which a sample shows without reading it all."""
        count = len(self.sheet.lines)
        if count < _LONG:
            return True
        size = 5 * math.isqrt(count)  # even with two rows a level, a dozen pairs are expected
        rows = np.sort(np.random.default_rng(0).choice(count, size, replace=False))
        return len(np.unique(self.sheet.cells(self.sheet.index(name)).take(rows).as_texts().codes)) < size

    def header(self, name: str) -> str:
        return self.sheet.header.names[self.sheet.index(name)]

    def others(self, taken: set[str]) -> Iterator[str]:
        """What `.` stands for."""
        left_out = self.reserved | {index for name in taken for index in self.sheet.header.find(name)}
        for index, name in enumerate(self.sheet.header.names):
            if index not in left_out and not _is_row_names(self.sheet, index) and not self._is_empty(name):
                yield name

    def _is_empty(self, name: str) -> bool:
        columns = (sheet.cells(index) for sheet in self.stack.sheets for index in sheet.header.find(name))
        first_row = np.zeros(1, dtype=np.intp)
        return all(cells.take(first_row).are_empty().all() and cells.are_empty().all() for cells in columns)


def _is_row_names(sheet: Sheet, index: int) -> bool:
    name = sheet.header.names[index]
    if index == 0 and name in _ROW_NUMBERS:
        count = min(len(sheet.lines), _SAMPLE)
        first = sheet.cells(0).take(np.arange(count)).as_texts()
        texts = [first.texts[code] for code in first.codes.tolist()]
        return any(texts == [str(row + start) for row in range(count)] for start in (0, 1))
    return bool(_ROW_NAMES.fullmatch(name))
