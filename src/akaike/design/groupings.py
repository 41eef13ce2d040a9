"""Random effects: which rows share them, and what they multiply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.design.matrix import INTERCEPT, Design
from akaike.formula.structure import RandomTerm, Term
from akaike.frame import variables
from akaike.frame.table import Table

SMALL_DEVIATION = 0.1


def deviation(parameter: Floats) -> Floats:
    """A standard deviation from its parameter: linear through zero, and exponential for large values."""
    return SMALL_DEVIATION * np.sinh(parameter)


def deviation_derivative(parameter: Floats) -> Floats:
    return SMALL_DEVIATION * np.cosh(parameter)


def deviation_parameter(deviation: Floats) -> Floats:
    return np.arcsinh(deviation / SMALL_DEVIATION)


@dataclass(frozen=True)
class Grouping:
    """All the random terms of one group. Each term is a block of a lower triangular covariance root."""

    group: Term
    codes: Ints
    designs: tuple[Design, ...]
    are_independent: tuple[bool, ...]  # whether each block is diagonal
    matrix: Floats  # rows by effects

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def is_intercept(self) -> bool:
        """Whether that is its only effect."""
        return not any(design.terms for design in self.designs)

    @property
    def effect_names(self) -> list[str]:
        return [
            "intercept" if name == INTERCEPT else name for design in self.designs for name in design.names
        ]

    @property
    def transform(self) -> Floats:
        """From its effects to those of the user's columns."""
        return np.asarray(scipy.linalg.block_diag(*(design.transform for design in self.designs)))

    @property
    def first_rows(self) -> Ints:
        """A row of each level."""
        return self._by_level[0][self._by_level[1]]

    @property
    def levels(self) -> tuple[str, ...]:
        columns = [
            variables.factor(part, self.designs[0].table).take(self.first_rows)
            for part in self.group.variables
        ]
        names = [np.array(column.levels, dtype=object)[column.codes] for column in columns]
        return tuple(map(":".join, zip(*names, strict=True)))

    def codes_in(self, table: Table) -> Ints:
        """The fitted level that each of these rows names, or -1."""
        fitted = self.designs[0].table
        if table is fitted:
            return self.codes
        if not all(name in table.columns for name in self.group.columns):
            return np.full(len(table), -1)
        codes: Ints = np.zeros(len(fitted) + len(table), dtype=np.int64)
        for part in self.group.variables:
            known, new = variables.factor(part, fitted), variables.factor(part, table)
            assert known.codes is not None
            named = np.full(len(table), -1) if new.codes is None else new.codes
            codes = renumbered(codes * (len(known.levels) + 1) + np.concatenate([known.codes, named]) + 1)
        level_of = np.full(codes.max() + 1, -1)
        level_of[codes[: len(fitted)]] = self.codes
        return level_of[codes[len(fitted) :]]

    @property
    def entries(self) -> list[tuple[int, int]]:
        """The free entries of the covariance root, in the order of their parameters."""
        entries, start = [], 0
        for design, is_diagonal in zip(self.designs, self.are_independent, strict=True):
            entries += [
                (start + i, start + j) for i in range(len(design)) for j in range(i * is_diagonal, i + 1)
            ]
            start += len(design)
        return entries

    def root(self, parameters: Floats) -> Floats:
        """A covariance root for each row of parameters."""
        size = self.matrix.shape[1]
        root = np.zeros((len(parameters), size, size))
        rows, columns = np.transpose(self.entries)
        root[:, rows, columns] = deviation(parameters)
        return root

    def totals(self, values: Floats) -> Floats:
        """Sums within each level, over the last axis."""
        order, starts = self._by_level
        return np.add.reduceat(values.take(order, axis=-1), starts, axis=-1)

    @cached_property
    def _by_level(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.codes, kind="stable")
        return order, np.flatnonzero(np.diff(self.codes[order], prepend=-1))

    def rows(self, table: Table) -> Floats:
        return np.hstack([design.rows(table) for design in self.designs])

    def take(self, rows: Ints, copies: Ints) -> "Grouping":
        """These rows, with the rows of each copy of a group making a group of their own."""
        codes = renumbered(self.codes[rows] * (copies.max() + 1) + copies)
        return replace(self, codes=codes, matrix=self.matrix[rows])


def groupings_of(terms: Sequence[RandomTerm], table: Table, unit: float) -> tuple[Grouping, ...]:
    groupings = []
    for group in sorted({term.group for term in terms}, key=str):
        own = [term for term in terms if term.group == group]
        # `(f || g)` reads as `(1 | g) + (0 + f | g)`. As in glmmTMB, f's contrasts are then independent.
        has_intercept = any(term.intercept for term in own)
        alone = tuple(has_intercept and not term.intercept and len(term.slopes) == 1 for term in own)
        designs = tuple(
            Design(term.slopes, term.intercept, table, unit=unit, has_baseline=is_alone)
            for term, is_alone in zip(own, alone, strict=True)
        )
        matrix = np.hstack([design.matrix for design in designs])
        groupings.append(Grouping(group, group_codes(group, table), designs, alone, matrix))
    return tuple(groupings)


def is_one_intercept(groupings: Sequence[Grouping]) -> bool:
    return len(groupings) == 1 and groupings[0].is_intercept


def group_codes(group: Term, table: Table) -> Ints:
    codes: Ints = np.zeros(len(table), dtype=np.int64)
    for part in group.variables:
        column = variables.factor(part, table)
        assert column.codes is not None
        codes = renumbered(codes * len(column.levels) + column.codes)
    return codes


def level_text(term: Term, table: Table, row: int) -> str:
    """Such as "habitat = fen with grazed = yes"."""
    levels = (table.columns[name].take(np.array([row])).texts()[0] for name in term.columns)
    return " with ".join(f"{name} = {level}" for name, level in zip(term.columns, levels, strict=True))


def renumbered(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1]


def is_nested(inner: Ints, outer: Ints) -> bool:
    """Whether each inner group lies within one outer group."""
    home = np.zeros(inner.max() + 1, dtype=outer.dtype)
    home[inner] = outer
    return bool(np.all(home[inner] == outer))
