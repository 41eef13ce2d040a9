"""Models as config text, parsed again, so that what is fitted is just what the pasted lines will give."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np

from akaike.arrays import Ints
from akaike.config.kinds import kind_of, kinds
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError
from akaike.formula.reader import FormulaReader
from akaike.formula.scope import Scope
from akaike.formula.spec import ModelSpec, Use
from akaike.formula.structure import Expression
from akaike.frame.records import Frame
from akaike.frame.table import Column, Table

PLACEHOLDER = "response"


class Rewriter:
    """Stands in for ingest, with the frame's columns and its sampling columns in place of the files."""

    def __init__(self, settings: Settings, frame: Frame) -> None:
        self.settings, self.frame = settings, frame
        outcomes = [name for side in frame.specs[0].formula.outcomes for name in side.columns]
        self.response = next((name for name in outcomes if name in settings.responses), None)
        self.columns = dict(frame.table.columns)
        for found in (
            frame.sampling.groups,
            frame.sampling.times,
            frame.sampling.space,
            frame.sampling.species,
        ):
            self.columns |= {name: _merged(self.columns.get(name), column) for name, column in found.items()}
        self._scope = Scope(self.resolve, self.columns)
        self.reader = FormulaReader(self._scope)
        for variable in _variables_in_order(frame.specs):
            self.reader.terms(str(variable))

    @property
    def headers(self) -> Sequence[str]:
        return list(self.columns)

    @property
    def is_all_subsets(self) -> bool:
        return self.settings.is_all_subsets

    @cached_property
    def references(self) -> dict[str, str]:
        """The levels that the config chose with `relevel()`, which parsed formulas no longer show."""
        for model in self.settings.models:
            with suppress(AkaikeError):
                self.parse(model)
        return self._scope.references

    def resolve(self, name: str) -> str:
        name = self.response if name == PLACEHOLDER and self.response else name
        matches = [name] if name in self.columns else [c for c in self.columns if c.lower() == name.lower()]
        return matches[0] if matches else name  # ingest may have kept only what it computed from it

    def file_text(self, path: str) -> str:
        return self.frame.texts[path]

    def parse(self, model: ModelSettings) -> ModelSpec:
        kind = kind_of(model)
        if stray := [key for key in model.options if key not in kind.keys]:
            raise AkaikeError(f"`{stray[0]}` does not apply to this kind of model.")
        return kind.parse(model, self)

    def table(self, specs: Iterable[ModelSpec]) -> tuple[Table, Ints]:
        """The frame's table with the further columns that these models use, and its rows that have them."""
        table = self.frame.table
        for spec in specs:
            kind, columns = kinds()[spec.kind], dict(table.columns)
            for variable in kind.variables(spec):
                for name in variable.expression.columns:
                    if name not in self.columns:
                        raise AkaikeError(f"There is no column {name}.")
                    column = columns.get(name, self.columns[name])
                    if Use.LEVELS in variable.use:
                        column = _merged(column, self.columns[name].as_factor())
                    elif variable.use == Use.NUMBERS:
                        column = _merged(column, self.columns[name])
                    columns[name] = column
            table = replace(table, columns=columns)
            table = replace(table, columns=columns | kind.own_columns(spec, table)[0])
        rows = np.flatnonzero(~np.logical_or.reduce([column.is_missing for column in table.columns.values()]))
        if len(rows) < len(table):
            table = table.take(rows)
        columns = {name: column.without_unused_levels() for name, column in table.columns.items()}
        return replace(table, columns=columns), rows


def as_text(model: ModelSettings, spec: ModelSpec) -> ModelSettings:
    """A typed model with the terms and family of `spec`, and with any `.` written out."""
    parts = {part.replace(" ", "_"): str(formula) for part, formula in spec.parts.items()}
    options = {key: parts.get(key, value) for key, value in model.options.items()}
    formula = model.formula if spec.wording else str(spec.formula)
    return replace(model, name=spec.name, formula=formula, family=spec.family, options=options)


def _merged(column: Column | None, other: Column) -> Column:
    """One column as numbers and as levels."""
    if column is None:
        return other
    values = other.values if column.values is None else column.values
    coded = other if column.codes is None else column
    return Column(column.kind, values, coded.codes, coded.levels)


def _variables_in_order(specs: Iterable[ModelSpec]) -> Iterable[Expression]:
    """A reader spells interactions in the order in which it first met their variables."""
    order: TopologicalSorter[Expression] = TopologicalSorter()
    for term in (term for spec in specs for formula in spec.formulas for term in formula.terms):
        for earlier, later in pairwise(term.variables):
            order.add(later, earlier)
    return order.static_order()
