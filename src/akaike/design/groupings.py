"""Random effects: which rows share them, and what they multiply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.matrix import Design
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


def group_codes(group: Term, table: Table) -> Ints:
    codes: Ints = np.zeros(len(table), dtype=np.int64)
    for part in group.variables:
        column = variables.factor(part, table)
        assert column.codes is not None
        codes = renumbered(codes * len(column.levels) + column.codes)
    return codes


def renumbered(codes: Ints) -> Ints:
    return np.unique(codes, return_inverse=True)[1]


def is_nested(inner: Ints, outer: Ints) -> bool:
    """Whether each inner group lies within one outer group."""
    home = np.zeros(inner.max() + 1, dtype=outer.dtype)
    home[inner] = outer
    return bool(np.all(home[inner] == outer))
