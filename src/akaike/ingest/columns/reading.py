"""One column's different texts, with what each could mean."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.config.problems import shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed
from akaike.formula.structure import spelled
from akaike.ingest.sources.headers import Header
from akaike.ingest.sources.sheet import Stack
from akaike.ingest.spelling.dates import USUAL_EARLIEST_YEAR, Dates, names_dates, number_as_date, read_dates
from akaike.ingest.spelling.missing import UNCALCULATED, MissingRule
from akaike.ingest.spelling.numerals import read_numerals


def missing_rule(name: str, headers: Iterable[str], settings: Settings) -> MissingRule:
    """`headers` are the column's own, which the config may spell otherwise than the formulas do."""
    if not settings.missing_in:
        return MissingRule(settings.missing)
    own = Header([name, *headers])
    key = name if name in settings.missing_in else next(filter(own.find, settings.missing_in), name)
    return MissingRule(settings.missing_in.get(key), key)


class Reading:
    """Its arrays have an entry for each of `texts`; indexing one by `codes` gives an entry for each row."""

    def __init__(self, name: str, stack: Stack, settings: Settings) -> None:
        self.name, self.rows, self.settings = name, stack.rows, settings
        self.rule = missing_rule(name, stack.headers(name).values(), settings)
        self.is_named_date = any(map(names_dates, stack.headers(name).values()))
        self.parts = [part.as_texts() for part in stack.cells(name)]
        self.texts = [text for part in self.parts for text in part.texts]
        starts = accumulate((len(part.texts) for part in self.parts), initial=0)
        codes = [
            np.add(part.codes, start, dtype=np.intp) for part, start in zip(self.parts, starts, strict=False)
        ]
        self.codes = codes[0] if len(codes) == 1 else np.concatenate(codes)
        self.counts = np.bincount(self.codes, minlength=len(self.texts))
        is_stated = settings.decimal is not None
        numerals = [read_numerals(part.texts, part.decimal, is_stated) for part in self.parts if part.texts]
        self.numbers: Floats = np.concatenate([values for values, _ in numerals])
        self.is_doubtful: Bools = np.concatenate([doubts for _, doubts in numerals])
        self.is_absent = (
            self.where(self.rule.is_always_missing) | self.rule.lists(self.numbers) | (self.counts == 0)
        )
        self.is_blank = self.is_absent | self.where(self.rule.is_usual_mark)
        if UNCALCULATED in self.texts and (stale := self.where(UNCALCULATED.__eq__) & ~self.is_absent).any():
            raise AkaikeError(
                f"{self.rows.locate(stale[self.codes])}: column {shown(name)} has formulas whose results "
                "were never calculated. Open the workbook in Excel or LibreOffice, recalculate it "
                "(Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it."
            )

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.array([bool(test(text)) for text in self.texts], dtype=bool)

    def chosen(self, which: Bools) -> Iterable[str]:
        return dict.fromkeys(self.texts[index] for index in np.flatnonzero(which).tolist())

    def is_mostly(self, which: Bools) -> bool:
        """By rows or by different texts, so that `<0.05` in most rows still leaves a column of numbers."""
        yes, no = which & ~self.is_blank, ~which & ~self.is_blank
        return bool(self.counts[yes].sum() > self.counts[no].sum() or yes.sum() > no.sum())

    @cached_property
    def dates(self) -> Dates:
        return self.dates_from(self.settings.earliest_year or USUAL_EARLIEST_YEAR)

    def dates_from(self, earliest_year: int) -> Dates:
        as_dates = list(map(number_as_date, self.texts, self.numbers)) if self.is_named_date else self.texts
        return read_dates(as_dates, earliest_year)

    @property
    def as_factor(self) -> str:
        return f"If it is a factor, write factor({spelled(self.name)})."

    def problem(self, which: Bools, what: str) -> AkaikeError:
        """`what` follows "column 'x' has 'a' and 'b'"."""
        cells = listed(map(shown, self.chosen(which)))
        return AkaikeError(
            f"{self.rows.locate(which[self.codes])}: column {shown(self.name)} has {cells}{what}"
        )
