"""The named linear predictors of a regression: the mean, a zero part and the dispersion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.cycles import Knots
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import degree, is_smooth
from akaike.formula.structure import Formula, Term
from akaike.frame import variables
from akaike.frame.table import Table

MEAN = ""  # as a term's part


class PartMatrix(NamedTuple):
    """One predictor's columns and offset, on some rows."""

    columns: Floats
    offset: Floats | None

    def take(self, rows: Ints | slice) -> "PartMatrix":
        return PartMatrix(self.columns[rows], None if self.offset is None else self.offset[rows])


@dataclass(frozen=True)
class ModelMatrices:
    """Everything that a blueprint's predictors need to know about some rows."""

    parts: dict[str, PartMatrix]
    random: tuple[Floats, ...]  # for each grouping, what its effects multiply
    groups: tuple[Ints, ...] = ()  # for each grouping, the fitted level or -1; only where it is needed

    @property
    def mean(self) -> Floats:
        return self.parts[MEAN].columns

    @property
    def offset(self) -> Floats | None:
        return self.parts[MEAN].offset

    def __len__(self) -> int:
        return len(self.mean)

    def take(self, rows: Ints | slice) -> "ModelMatrices":
        parts = {part: matrix.take(rows) for part, matrix in self.parts.items()}
        return ModelMatrices(parts, tuple(z[rows] for z in self.random), tuple(g[rows] for g in self.groups))

    def with_part(self, part: str, columns: Floats, offset: Floats | None) -> "ModelMatrices":
        return replace(self, parts=self.parts | {part: PartMatrix(columns, offset)})


@dataclass(frozen=True)
class LinearPredictor:
    part: str
    formula: Formula
    design: Design
    place: slice  # of its coefficients among the parameters
    ratio: float = 1.0  # the predictor as users know it, over the one that the family takes

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term.of_part(self.part) for term in self.design.terms)

    def matrix(self, table: Table) -> PartMatrix:
        offsets = [variables.numbers(o, table, self.design.table)[:, 0] for o in self.formula.offsets]
        columns, offset = self.design.rows(table), np.asarray(sum(offsets)) / self.ratio if offsets else None
        return PartMatrix(columns if self.ratio == 1 else columns / self.ratio, offset)

    def values(self, parameters: Floats, rows: ModelMatrices) -> Floats:
        """Models by rows. A constant beside the mean is left to broadcast, which spares work in every row."""
        columns, offset = rows.parts[self.part]
        is_constant = self.part != MEAN and not self.design.terms
        values = parameters[:, self.place] @ (columns[:1] if is_constant else columns).T
        return values if offset is None else values + offset

    def columns_of(self, terms: Sequence[Term], included: Bools) -> Bools:
        """From models by `terms` to models by its columns. A term that is not among them is always in."""
        places = {term: t for t, term in enumerate(terms)}
        always = np.column_stack([included, np.ones(len(included), dtype=bool)])
        return self.design.columns_of(always[:, [places.get(term, -1) for term in self.terms]])


def design_of(
    part: str, formula: Formula, table: Table, subsets: Subsets | None, unit: float, knots: Knots | None
) -> Design:
    """Where subsets vary its terms, they come in their order, conditioned only on what each needs."""
    own = [t for t, term in enumerate(subsets.terms) if term.part == part] if subsets else []
    if subsets is None or not own:
        terms = sorted(formula.terms, key=lambda t: (is_smooth(t), degree(t), is_smooth(t) and str(t)))
        return Design(terms, formula.intercept, table, unit=unit, knots=knots)
    needed = [
        [j for j, s in enumerate(own) if s in subsets.needed[t] or s < min(t, subsets.kept)] for t in own
    ]
    return Design(
        [subsets.terms[t].of_part(MEAN) for t in own], formula.intercept, table, needed, unit, knots=knots
    )
