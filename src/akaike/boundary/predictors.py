"""The table's columns that the candidates' fixed terms use, and tables in which they are set by hand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.formula.smooths import inputs_of
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term
from akaike.frame import variables
from akaike.frame.table import Column, Table, date_text


@dataclass(frozen=True)
class Predictor:
    """Its settings are numbers, or for a categorical one indices into its levels."""

    name: str
    column: Column
    is_categorical: bool

    @property
    def kind(self) -> str:
        return "factor" if self.is_categorical else self.column.kind

    @property
    def levels(self) -> tuple[str, ...]:
        return self.column.levels if self.is_categorical else ()

    @property
    def settings(self) -> Floats:
        settings = self.column.codes if self.is_categorical else self.column.values
        assert settings is not None
        return np.asarray(settings, dtype=float)

    def set_in(self, table: Table, settings: Floats) -> Table:
        if self.is_categorical:
            first_rows = np.unique(self.settings, return_index=True)[1]
            column = self.column.take(first_rows[settings.astype(np.intp)])
        else:
            column = Column(self.column.kind, settings)
        return replace(table, columns={**table.columns, self.name: column})

    def label(self, setting: float) -> str | float:
        if self.is_categorical:
            return self.levels[int(setting)]
        return date_text(round(setting)) if self.kind == "date" else float(setting)


@dataclass(frozen=True)
class Grid:
    """Settings of some predictors, each to be given to every row in turn."""

    predictors: tuple[Predictor, ...]
    settings: Floats  # settings by predictors
    most_rows: int | None = None  # where a fixed choice of the rows will do

    def tables(self, table: Table) -> Iterator[Table]:
        if self.most_rows is not None and len(table) > self.most_rows:
            table = table.take(thinned(len(table), self.most_rows))
        for row in self.settings:
            moved = table
            for predictor, setting in zip(self.predictors, row, strict=True):
                moved = predictor.set_in(moved, np.full(len(table), float(setting)))
            yield moved


def predictors_of(specs: Iterable[ModelSpec], table: Table) -> list[Predictor]:
    terms = (term for spec in specs for formula in spec.formulas for term in formula.terms)
    return predictors_in({term: term.columns for term in terms}, table)


def predictors_in(terms: Mapping[Term, Sequence[str]], table: Table) -> list[Predictor]:
    """From terms, each with the columns that act through it."""
    inputs = inputs_of(part for term in terms for part in term.variables)
    parts = (part for part in inputs if set(part.columns) <= table.columns.keys())
    categorical = {part.columns[0] for part in parts if variables.is_factor(part, table)}
    return [
        Predictor(
            name,
            table.columns[name].without_unused_levels(),
            name in categorical or table.columns[name].values is None,
        )
        for name in dict.fromkeys(name for columns in terms.values() for name in columns)
    ]


def thinned(count: int, most: int) -> Ints:
    """Rows to draw: all of them, or a fixed random choice."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
