"""Design matrices, conditioned so that every allowed subset of their columns fits accurately."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.splines import Spline
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table

INTERCEPT = "(Intercept)"
MOST_COLUMNS = 2000
ROUNDING = 3e-14  # a column that differs from the others by less, relative to its size, repeats them


class Design:
    """The columns of a list of terms.

    `matrix` is the user's columns times `transform`. That makes each column orthogonal to those of the terms
    that it never appears without (`needed`; by default all earlier ones) and gives it a root mean square of
    `unit`, which changes no model's fit. A column that repeats those is left at zero on the fitted rows.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        intercept: bool,
        table: Table,
        needed: Sequence[Sequence[int]] | None = None,
        unit: float = 1.0,
        has_baseline: bool = False,  # an intercept stands elsewhere
    ) -> None:
        self.terms, self.intercept, self.unit, self.table = tuple(terms), intercept, unit, table
        self.splines = {t: _spline(term, table) for t, term in enumerate(terms) if is_smooth(term)}
        self._in_full = self._factors_in_full(needed, intercept or has_baseline)
        labels = [[self._labels(t, part) for part in term.variables] for t, term in enumerate(terms)]
        widths = [int(np.prod([len(part) for part in term], dtype=float)) for term in labels]
        _check_width(terms, widths)
        self.names = [INTERCEPT] * intercept + [":".join(name) for term in labels for name in product(*term)]
        self.term_of: Ints = np.repeat(np.arange(-1, len(terms)), [intercept, *widths])
        self.widths: Ints = np.array(widths, dtype=np.intp)  # each term's number of columns
        self.is_penalised: Bools = np.zeros(len(self.names), dtype=bool)
        self.transform = np.eye(len(self.names))
        for t, spline in self.splines.items():
            columns = np.flatnonzero(self.term_of == t)
            self.is_penalised[columns[1:]] = True
            self.transform[np.ix_(columns, columns)] = spline.rotation
        raw = self.raw(table)
        self.transform = self.transform @ self._conditioning(raw, needed) * unit
        self.matrix: Floats = raw @ self.transform

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, table: Table) -> Floats:
        return self.matrix if table is self.table else self.raw(table) @ self.transform

    def columns_of(self, included: Bools) -> Bools:
        """From models by terms to models by columns."""
        return np.column_stack([included, np.ones(len(included), dtype=bool)])[:, self.term_of]

    def columns_using(self, names: Iterable[str]) -> Bools:
        """The columns that depend on any of these columns of the table."""
        wanted = set(names)
        return np.array([*(not wanted.isdisjoint(term.columns) for term in self.terms), False])[self.term_of]

    def _factors_in_full(
        self, needed: Sequence[Sequence[int]] | None, has_baseline: bool
    ) -> set[tuple[int, Expression]]:
        """As in R, a factor drops its reference level only where the rest of its term is in the model."""
        present: set[frozenset[Expression]] = {frozenset(term.variables) for term in self.terms}
        if has_baseline:
            present.add(frozenset())
        in_full = set()
        for t, term in enumerate(self.terms):
            for part in term.variables:
                rest = frozenset(term.variables) - {part}
                if variables.is_factor(part, self.table) and rest not in present:
                    in_full.add((t, part))
                    # Without an intercept, a factor that is always there stands in for one.
                    if not rest and all(t in earlier for earlier in (needed or ())[t + 1 :]):
                        present.add(rest)
        return in_full

    def _labels(self, term: int, part: Expression) -> list[str]:
        name = part.text if part.kind == "name" else str(part)
        if variables.is_factor(part, self.table):
            levels = variables.factor(part, self.table).levels
            if (term, part) in self._in_full:
                return [f"{name}[={level}]" for level in levels]
            return [f"{name}[{level}]" for level in levels[1:]]
        if term in self.splines:
            return [f"{name}[{j}]" for j in range(1, self.splines[term].size)]
        if part.calls("poly"):
            return [f"{name}[{j + 1}]" for j in range(int(part.arguments[1].text))]
        return [name]

    def raw(self, table: Table) -> Floats:
        blocks = [np.ones((len(table), int(self.intercept)))]
        for t, term in enumerate(self.terms):
            block = self._part(t, term.variables[0], table)
            for part in term.variables[1:]:
                block = (block[:, :, None] * self._part(t, part, table)[:, None, :]).reshape(len(table), -1)
            blocks.append(block)
        return np.hstack(blocks)

    def _part(self, term: int, part: Expression, table: Table) -> Floats:
        if variables.is_factor(part, table):
            column = variables.factor(part, table)
            count = len(column.levels)
            coding = np.vstack([np.eye(count), np.full(count, np.nan)])  # a missing level is -1
            return np.asarray(coding[:, (term, part) not in self._in_full :][column.codes])
        values = variables.numbers(part, table, self.table)
        return self.splines[term].columns(values[:, 0]) if term in self.splines else values

    def _conditioning(self, raw: Floats, needed: Sequence[Sequence[int]] | None) -> Floats:
        conditioning = np.eye(len(self))
        if not len(self):
            return conditioning
        root = np.linalg.qr(raw, mode="r") @ self.transform / np.sqrt(len(raw))
        plain = np.flatnonzero(~self.is_penalised)
        if needed is None:
            conditioning[np.ix_(plain, plain)] = orthonormaliser(root[:, plain])
            return conditioning
        for t, earlier in enumerate(needed):
            columns = plain[np.isin(self.term_of[plain], [-1, *earlier, t])]
            own = self.term_of[columns] == t
            conditioning[np.ix_(columns, columns[own])] = orthonormaliser(root[:, columns])[:, own]
        return conditioning


def orthonormaliser(columns: Floats) -> Floats:
    """The triangular matrix that makes columns orthonormal in turn, and sends a repeated one to zero."""
    count = columns.shape[1]
    basis, transform = np.zeros_like(columns), np.eye(count)
    sizes = np.sqrt((columns * columns).sum(axis=0))
    for j in range(count):
        rest = columns[:, j]
        for _ in range(2 if j else 0):  # the second pass removes the rounding of the first
            shares = rest @ basis[:, :j]
            rest = rest - basis[:, :j] @ shares
            transform[:, j] -= transform[:, :j] @ shares
        size = np.sqrt(rest @ rest)
        if size > ROUNDING * (np.abs(transform[:, j]) @ sizes):
            basis[:, j] = rest / size
            transform[:, j] /= size
        elif sizes[j] > 0:
            transform[:, j] /= sizes[j]
    return transform


def _spline(term: Term, table: Table) -> Spline:
    x = variables.numbers(term.variables[0], table, table)[:, 0]
    if (distinct := len(np.unique(x))) < 3:
        raise AkaikeError(
            f"{term} needs at least 3 distinct values, and has {distinct}. Use "
            f"{term.variables[0].arguments[0]} as a plain term."
        )
    return Spline(x, int(float(term.variables[0].arguments[1].text)))


def _check_width(terms: Sequence[Term], widths: list[int]) -> None:
    if sum(widths) > MOST_COLUMNS:
        widest = int(np.argmax(widths))
        raise AkaikeError(
            f"Its terms make {sum(widths):,} columns, of which {terms[widest]} makes {widths[widest]:,}, and "
            f"the limit is {MOST_COLUMNS:,}. Merge levels, or make a factor with many levels a random effect."
        )
