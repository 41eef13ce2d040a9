"""Design matrices, conditioned so that every allowed subset of their columns fits accurately."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.cycles import Knots
from akaike.design.smooths import SmoothBasis, indicators, row_products
from akaike.errors import AkaikeError
from akaike.formula.smooths import smooth_of
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table

INTERCEPT = "(Intercept)"
MOST_COLUMNS = 2000
ROUNDING = 3e-14  # a column that differs from the others by less, relative to its size, repeats them
SMOOTH_ROUNDING = 1e-10  # the same for the lines within smooths, which are less exact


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
        knots: Knots | None = None,
    ) -> None:
        self.terms, self.intercept, self.unit, self.table = tuple(terms), intercept, unit, table
        smooths = enumerate(map(smooth_of, terms))
        self.splines = {t: SmoothBasis(smooth, table, knots or {}) for t, smooth in smooths if smooth}
        self._in_full = self._factors_in_full(needed, intercept or has_baseline)
        labels = [[self._labels(t, part) for part in term.variables] for t, term in enumerate(terms)]
        widths = [int(np.prod([len(part) for part in term], dtype=float)) for term in labels]
        _check_width(terms, widths)
        self.names = [INTERCEPT] * intercept + [":".join(name) for term in labels for name in product(*term)]
        self.term_of: Ints = np.repeat(np.arange(-1, len(terms)), [intercept, *widths])
        self.widths: Ints = np.array(widths, dtype=np.intp)  # each term's number of columns
        counts = [len(spline.penalties) for spline in self.splines.values()]
        self.term_of_penalty: Ints = np.repeat(np.array(list(self.splines), dtype=np.intp), counts)
        self.penalties = np.zeros((sum(counts), len(self.names)))  # the diagonal of each
        self.transform = np.eye(len(self.names))
        for t, spline in self.splines.items():
            columns = np.flatnonzero(self.term_of == t)
            self.penalties[np.ix_(self.term_of_penalty == t, columns)] = spline.penalties
            self.transform[np.ix_(columns, columns)] = spline.rotation
        self.is_penalised: Bools = np.asarray(self.penalties.any(axis=0))
        raw = self.raw(table)
        self._is_spare = self._spare_lines(raw, needed)
        self.transform = self.transform @ self._conditioning(raw, needed) * unit
        self.matrix: Floats = raw @ self.transform

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, table: Table) -> Floats:
        return self.matrix if table is self.table else self.raw(table) @ self.transform

    def columns_of(self, included: Bools) -> Bools:
        """From models by terms to models by columns."""
        columns = np.column_stack([included, np.ones(len(included), dtype=bool)])[:, self.term_of]
        return columns & ~self._is_spare if self.splines else columns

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
            return [f"{name}[{j}]" for j in range(1, len(self.splines[term].rotation) + 1)]
        if part.calls("poly"):
            return [f"{name}[{j + 1}]" for j in range(int(part.arguments[1].text))]
        return [name]

    def raw(self, table: Table) -> Floats:
        blocks = [np.ones((len(table), int(self.intercept)))]
        for t, term in enumerate(self.terms):
            block = self._part(t, term.variables[0], table)
            for part in term.variables[1:]:
                block = row_products(block, self._part(t, part, table))
            blocks.append(block)
        return np.hstack(blocks)

    def _part(self, term: int, part: Expression, table: Table) -> Floats:
        if variables.is_factor(part, table):
            column = variables.factor(part, table)
            return indicators(column.codes, len(column.levels))[:, (term, part) not in self._in_full :]
        if term in self.splines:
            return self.splines[term].columns(table)
        return variables.numbers(part, table, self.table)

    def _spare_lines(self, raw: Floats, needed: Sequence[Sequence[int]] | None) -> Bools:
        """The unpenalised columns of a smooth of several inputs that its companions already hold.

        Beside s(x), one level's line in s(x, by = f) is spare, as one level of a factor is beside a constant.
        """
        is_spare = np.zeros(len(self), dtype=bool)
        for t in (t for t, spline in self.splines.items() if len(spline.smooth.inputs) > 1):
            earlier = range(t) if needed is None else needed[t]
            plain = np.flatnonzero(np.isin(self.term_of, [-1, *earlier, t]) & ~self.is_penalised & ~is_spare)
            is_spare[plain] = repeats_earlier(raw @ self.transform[:, plain]) & (self.term_of[plain] == t)
        return is_spare

    def _conditioning(self, raw: Floats, needed: Sequence[Sequence[int]] | None) -> Floats:
        conditioning = np.eye(len(self))
        if not len(self):
            return conditioning
        root = np.linalg.qr(raw, mode="r") @ self.transform / np.sqrt(len(raw))
        plain = np.flatnonzero(~self.is_penalised & ~self._is_spare)
        if needed is None:
            conditioning[np.ix_(plain, plain)] = orthonormaliser(root[:, plain])
            return conditioning
        for t, earlier in enumerate(needed):
            columns = plain[np.isin(self.term_of[plain], [-1, *earlier, t])]
            own = self.term_of[columns] == t
            conditioning[np.ix_(columns, columns[own])] = orthonormaliser(root[:, columns])[:, own]
        return conditioning


def orthonormaliser(columns: Floats, rounding: float = ROUNDING) -> Floats:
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
        if size > rounding * (np.abs(transform[:, j]) @ sizes):
            basis[:, j] = rest / size
            transform[:, j] /= size
        elif sizes[j] > 0:
            transform[:, j] /= sizes[j]
    return transform


def repeats_earlier(columns: Floats) -> Bools:
    return np.asarray(np.linalg.norm(columns @ orthonormaliser(columns, SMOOTH_ROUNDING), axis=0) < 0.5)


def _check_width(terms: Sequence[Term], widths: list[int]) -> None:
    if sum(widths) > MOST_COLUMNS:
        widest = int(np.argmax(widths))
        raise AkaikeError(
            f"Its terms make {sum(widths):,} columns, of which {terms[widest]} makes {widths[widest]:,}, and "
            f"the limit is {MOST_COLUMNS:,}. Merge levels, or make a factor with many levels a random effect."
        )
