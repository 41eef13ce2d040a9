"""Ties the names in a dataset's formulas to its columns."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use
from akaike.formula.syntax import is_operation, parse_tree, walk
from akaike.ingest.preparation.prepared import Prepared

PLACEHOLDER = "response"

_ROW_NAMES = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")
_ROW_NUMBERS = ("X", "index", "rownames")  # what R and pandas call row names that they read back
_SAMPLE = 100
_LONG = 20_000


def wide_columns(settings: Settings) -> Mapping[str, Sequence[str]]:
    """The columns that hold a site's visits side by side, if the models say that some do."""
    first, *others = (model.options.get("visits", {}) for model in settings.models)
    if any(other != first for other in others):
        raise AkaikeError("The models differ in `visits`. Give it once, beside `models`.")
    return dict(first)


def typed_names(settings: Settings) -> set[str]:
    """The names in the formulas and the preparation, which show where a file's header is."""
    names = {
        *settings.responses,
        *filter(None, [settings.by, settings.frequencies]),
        *settings.gather.get("columns", ()),
    }
    names.update(name for columns in wide_columns(settings).values() for name in columns)
    texts = {*(model.formula for model in settings.models), *settings.derive.values(), settings.filter or ""}
    for text in texts:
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

    def __init__(self, table: Prepared) -> None:
        self.table = table
        self.chosen: dict[int, str] = {}
        fanned_out = [
            *table.settings.responses,
            *filter(None, [table.settings.by, table.settings.frequencies]),
        ]
        self.reserved = {index for name in (*fanned_out, *table.hidden) for index in table.header.find(name)}

    def resolve(self, name: str) -> str:
        return self.chosen.setdefault(self.table.index(name), name)

    @property
    def headers(self) -> tuple[str, ...]:
        return self.table.header.names

    def has(self, name: str) -> bool:
        return len(self.table.header.find(name)) == 1

    def may_repeat(self, name: str) -> bool:
        """False for a long column that only names its rows, which a sample shows without reading it all."""
        count = len(self.table)
        if count < _LONG:
            return True
        size = 5 * math.isqrt(count)  # even with two rows a level, a dozen pairs are expected
        rows = np.sort(np.random.default_rng(0).choice(count, size, replace=False))
        return len(set(self.table.take(rows).as_typed(name).texts())) < size

    def header(self, name: str) -> str:
        return self.headers[self.table.index(name)]

    def others(self, taken: set[str]) -> Iterator[str]:
        """What `.` stands for."""
        left_out = self.reserved | {index for name in taken for index in self.table.header.find(name)}
        for index, name in enumerate(self.headers):
            if index not in left_out and not is_row_names(self.table, index) and not self._is_empty(index):
                yield name

    def _is_empty(self, index: int) -> bool:
        name, source = self.headers[index], self.table.sources[index]
        stacks = (source(name, rows, Use.AS_IT_IS).stack for rows in (np.zeros(1, dtype=np.intp), None))
        sheets = (sheet for stack in stacks for sheet in stack.sheets)
        return all(
            sheet.cells(found).are_empty().all() for sheet in sheets for found in sheet.header.find(name)
        )


def is_row_names(table: Prepared, index: int) -> bool:
    name = table.header.names[index]
    if index == 0 and name in _ROW_NUMBERS and len(table.header.find(name)) == 1:
        first = table.take(np.flatnonzero(table.rows.file_codes[:_SAMPLE] == table.rows.file_codes[0]))
        texts, lines = first.as_typed(name).texts(), first.rows.lines.tolist()
        if not all(text.isdecimal() for text in texts):
            return False
        # They count the rows, or the lines once some rows are filtered out or gathered.
        counts = [int(text) - row for row, text in enumerate(texts)]
        gaps = {line - int(text) for line, text in zip(lines, texts, strict=True)}
        return set(counts) in ({0}, {1}) or gaps in ({0}, {1}, {2})
    return bool(_ROW_NAMES.fullmatch(name))
