"""Takes the steps in their order, and counts the rows at each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import Use
from akaike.formula.structure import Expression
from akaike.frame.records import Key, Recipe, Step
from akaike.ingest.names import wide_columns
from akaike.ingest.preparation import derive, filtering, gather, join
from akaike.ingest.preparation.keys import Matching
from akaike.ingest.preparation.prepared import Prepared
from akaike.ingest.sources.sheet import Sheet, Stack

MAX_REPEATED_ROWS = 10_000_000


class Preparation:
    def __init__(self, stack: Stack, joins: Sequence[Sheet], settings: Settings) -> None:
        self.settings = settings
        self.table = self.original = Prepared.of(stack, settings)
        self.origins = np.arange(len(self.table))  # each row's place in the stack
        self.flow = [Step("read", len(self.table))]
        self.lost = 0  # as rows of the final table
        self.notes: list[str] = []
        self.made: list[str] = []  # the keys, and the columns that no file has
        self.keys: list[Key] = []
        self.definitions: dict[str, Expression] = {}
        problems = Problems()
        with problems.gathered("In `join`: "):
            for position, sheet in enumerate(joins):
                self._join(position, sheet)
        problems.raise_any()
        with problems.gathered("In `visits`: "):
            if visits := wide_columns(settings):
                self._lengthen("visits", gather.by_visit(self.table, visits))
        with problems.gathered("In `gather`: "):
            if settings.gather and not problems.found:
                self._lengthen("gathered", gather.gathered(self.table))
                self.made += [settings.gather["names"], settings.gather["values"]]
        problems.raise_any()
        for name, text in settings.derive.items():
            expression = Expression("constant", "NA")  # so that later entries still find the column
            with problems.gathered(f"In `derive`, {shown(name)}: "):
                expression = self.definitions[name] = derive.parse(text, self.table)
            self.table = derive.derived(self.table, name, expression)
        self.made += settings.derive
        with problems.gathered("In `filter`: "):
            if settings.filter and not problems.found:
                self._filter(settings.filter)
        with problems.gathered("In `frequencies`: "):
            if settings.frequencies and not problems.found:
                self._repeat(settings.frequencies)
        problems.raise_any()

    @property
    def recipe(self) -> Recipe:
        return Recipe(tuple(self.keys), dict(self.definitions))

    def _join(self, position: int, sheet: Sheet) -> None:
        entry, left = self.settings.join[position], self.table
        if not len(sheet.lines):
            raise AkaikeError(f"there are no rows of data in {sheet.title}.")
        right = replace(Prepared.of(Stack([sheet]), self.settings), title=entry["data"])
        key = join.key_of(entry, left, right)
        matching = Matching(left, right, key)
        matches = matching.rows()
        if len(unmatched := np.flatnonzero(matches < 0)):
            lost = unmatched[~filtering.removed_anyway(left.take(unmatched))]
            if len(lost):
                matching.refuse_near_misses(lost)
            if len(lost) and not entry.get("key"):
                join.refuse_doubtful_key(matching, lost)
            if len(unmatched) == len(left):
                raise AkaikeError(
                    f"no row of {left.title} has a match in {right.title}. The first has "
                    f"{matching.described(unmatched)}, and the second "
                    f"{matching.described(np.arange(len(right)), 1)}. Check the key."
                )
            if len(lost) < len(unmatched):
                self.flow.append(
                    Step("filtered", len(left) - len(unmatched) + len(lost), self.settings.filter or "")
                )
            if len(lost):
                where = f"{matching.described(lost)}: {left.rows.locate(lost)}"
                self.flow.append(Step("unmatched", len(left) - len(unmatched), right.title, where))
            self.lost += len(lost)
            kept = np.flatnonzero(matches >= 0)
            left, matches, self.origins = left.take(kept), matches[kept], self.origins[kept]
        self.table = join.joined(left, right, key, matches)
        self.flow.append(Step("matched", len(left), right.title, listed(name for name, _ in key)))
        self.keys.append(key)
        self.made += [name for name, _ in key]

    def _lengthen(self, kind: Literal["visits", "gathered"], long: Prepared) -> None:
        width = len(long) // len(self.table)
        self.table, self.origins, self.lost = long, np.repeat(self.origins, width), self.lost * width
        self.flow.append(Step(kind, len(long), f"{width:,}"))

    def _filter(self, text: str) -> None:
        table = self.table
        outcome = filtering.filtered(text, table, self.original)
        if not len(outcome.kept):
            absent = f" No row has the level {listed(map(shown, outcome.absent))}." * bool(outcome.absent)
            raise AkaikeError(f"it keeps none of the {len(table):,} rows.{absent} Check its conditions.")
        self.flow.append(Step("filtered", len(outcome.kept) + len(outcome.undecided), text))
        if len(outcome.undecided):
            self.flow.append(Step("undecided", len(outcome.kept), text, table.rows.locate(outcome.undecided)))
        if outcome.absent:
            self.notes.append(f"The filter names {listed(map(shown, outcome.absent))}, which no row has.")
        self.lost += len(outcome.undecided)
        if len(outcome.kept) < len(table):
            self.table, self.origins = table.take(outcome.kept), self.origins[outcome.kept]

    def _repeat(self, name: str) -> None:
        table = self.table
        column = table.column(name, Use.NUMBERS)
        counts = np.nan_to_num(np.asarray(column.values))
        if (is_bad := (counts < 0) | (counts % 1 > 0) | (column.kind == "date")).any():
            raise AkaikeError(
                f"{table.rows.locate(is_bad)}: column {shown(name)} must say how often each row was seen, in "
                "whole numbers from 0. For anything else, use `weights`."
            )
        if not 0 < counts.sum() <= MAX_REPEATED_ROWS:
            raise AkaikeError(
                f"column {shown(name)} adds up to {counts.sum():,.0f} rows, and must give from 1 to "
                f"{MAX_REPEATED_ROWS:,}. For larger counts, model the count itself, with cbind() or Poisson."
            )
        if (gaps := column.is_missing).any():
            self.flow.append(Step("uncounted", len(table) - int(gaps.sum()), name, table.rows.locate(gaps)))
            self.lost += int(gaps.sum())
        rows = np.repeat(np.arange(len(table)), counts.astype(np.intp))
        self.table, self.origins = table.take(rows), self.origins[rows]
        self.flow.append(Step("repeated", len(rows), name))


def prepared_for_prediction(
    sheet: Sheet, joins: Sequence[Sheet], recipe: Recipe, settings: Settings
) -> Prepared:
    """A column that the rows already have is taken as it is, unless it is derived from itself."""
    table = Prepared.of(Stack([sheet]), settings)
    for entry, other, key in zip(settings.join, joins, recipe.keys, strict=False):
        right = replace(Prepared.of(Stack([other]), settings), title=entry["data"])
        table = join.joined_if_needed(table, right, key)
    for name, expression in recipe.definitions.items():
        own = table.header.find(name)
        is_of_itself = any(table.header.find(column) == own for column in expression.columns)
        if not own or is_of_itself:
            table = derive.derived(table, name, expression)
    return table
