"""Designs for one specification's terms, and for a predictor whose intercept lies elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from akaike.arrays import Floats
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import powers
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table


def in_order(terms: Sequence[Term], subsets: Subsets | None) -> tuple[tuple[Term, ...], list[list[int]]]:
    """The terms as a space holds them, and for each the earlier ones that it never appears without."""
    if subsets is None:
        ordered = sorted(terms, key=lambda term: powers(term).total())
        return tuple(ordered), [list(range(t)) for t in range(len(terms))]
    always = range(subsets.kept)
    return tuple(subsets.terms), [[*always[:t], *lower] for t, lower in enumerate(subsets.needed)]


class Slopes(Design):
    """Coded and centred as if there were an intercept: thresholds or a baseline hazard take its place."""

    def __init__(self, terms: Sequence[Term], table: Table, needed: Sequence[Sequence[int]]) -> None:
        super().__init__(terms, True, table, needed)
        self.centre: Floats = self.transform[0, 1:]  # the columns where the user's are all zero
        self.intercept, self.names, self.term_of = False, self.names[1:], self.term_of[1:]
        self.is_penalised, self.transform = self.is_penalised[1:], self.transform[1:, 1:]
        self.matrix = self.matrix[:, 1:].copy()

    def rows(self, table: Table) -> Floats:
        return self.matrix if table is self.table else super().rows(table) + self.centre


@dataclass(frozen=True)
class PredictorRows:
    """What a linear predictor needs of some rows."""

    columns: Floats
    offset: Floats

    def __len__(self) -> int:
        return len(self.offset)

    def take(self, rows: Any) -> "PredictorRows":
        return PredictorRows(self.columns[rows], self.offset[rows])

    def eta(self, coefficients: Floats) -> Floats:
        """Models by rows."""
        return coefficients @ self.columns.T + self.offset


def predictor_rows(design: Design, offsets: Sequence[Expression], table: Table) -> PredictorRows:
    each = (variables.numbers(offset, table, design.table)[:, 0] for offset in offsets)
    return PredictorRows(design.rows(table), sum(each, np.zeros(len(table))))
