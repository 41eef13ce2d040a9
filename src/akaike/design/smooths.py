"""The columns and penalties of one smooth term.

A tensor product multiplies the bases of its margins, and has a penalty S ⊗ I for each (Wood 2006, Biometrics
62: 1025). The products of the margins' eigenvectors make all of those diagonal at once. So every smooth, with
however many penalties, is a set of independent coefficients whose precisions are sums of known weights.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.cubic_splines import CubicSpline
from akaike.design.cycles import Knots, cycle_ends
from akaike.design.splines import Spline, ThinPlateCurve, ThinPlateSurface, null_space, reflection
from akaike.errors import AkaikeError
from akaike.formula.smooths import CYCLIC, THIN_PLATE, Smooth
from akaike.frame import variables
from akaike.frame.table import Table

FEWEST_VALUES = 3
MOST_LEVELS = 30


class SmoothBasis:
    """Its own columns are mgcv's: for a factor `by`, those of one level after another.

    Times `rotation`, they have the diagonal `penalties`, one to a row.
    """

    def __init__(self, smooth: Smooth, table: Table, knots: Knots) -> None:
        self.smooth, self._table = smooth, table
        by = smooth.by
        self.levels = variables.factor(by, table).levels if by and variables.is_factor(by, table) else ()
        points = self.points(table)
        self._check(points)
        self.cycles = {
            subject: cycle_ends(subject, values, knots)
            for subject, basis, values in zip(smooth.subjects, smooth.bases, points.T, strict=False)
            if basis == CYCLIC
        }
        self._margins = [self._margin(j, own) for j, own in enumerate(self._by_margin(points))]
        self.size = int(np.prod([margin.spline.size for margin in self._margins])) * max(len(self.levels), 1)
        columns = self._products(points)
        rotation, penalties = _diagonalised(self._margins)
        self._centring = np.eye(len(rotation))
        if by and not self.levels:  # a slope that varies keeps its mean
            columns = columns * self._multipliers(table)
        elif smooth.function != "ti":
            self._centring, rotation, penalties = _centred(columns.mean(axis=0), rotation, penalties)
        rotation, penalties = _balanced(columns @ self._centring @ rotation, rotation, penalties)
        copies = np.eye(max(len(self.levels), 1))
        self.rotation: Floats = np.asarray(np.kron(copies, rotation))
        self.penalties: Floats = np.asarray(np.kron(copies, penalties))

    def points(self, table: Table) -> Floats:
        """Rows by subjects."""
        return np.hstack([variables.numbers(subject, table, self._table) for subject in self.smooth.subjects])

    def columns(self, table: Table) -> Floats:
        columns = self._products(self.points(table)) @ self._centring
        return row_products(self._multipliers(table), columns) if self.smooth.by else columns

    def _multipliers(self, table: Table) -> Floats:
        assert self.smooth.by
        if self.levels:
            return indicators(variables.factor(self.smooth.by, table).codes, len(self.levels))
        return variables.numbers(self.smooth.by, table, self._table)

    def _by_margin(self, points: Floats) -> list[Floats]:
        return np.hsplit(points, len(self.smooth.bases))

    def _products(self, points: Floats) -> Floats:
        return reduce(row_products, map(_Margin.columns, self._margins, self._by_margin(points)))

    def _margin(self, j: int, points: Floats) -> "_Margin":
        smooth, size = self.smooth, self.smooth.sizes[j]
        spline: Spline
        if smooth.bases[j] != THIN_PLATE:
            spline = CubicSpline(points, size, self.cycles.get(smooth.subjects[j]))
        else:
            spline = (ThinPlateCurve if points.shape[1] == 1 else ThinPlateSurface)(points, size)
        margin = _Margin(spline, np.eye(len(spline.penalty)), spline.unpenalised)
        if smooth.function == "ti":
            margin = margin.centred(points)
        return margin.in_values(points) if len(smooth.bases) > 1 and smooth.bases[j] == THIN_PLATE else margin

    def _check(self, points: Floats) -> None:
        smooth = self.smooth
        if len(self.levels) > MOST_LEVELS:
            raise AkaikeError(
                f"{smooth.term} asks for {len(self.levels):,} curves, and the limit is {MOST_LEVELS}. Merge "
                f"levels, or write {replace(smooth, by=None).term} with a random effect of {smooth.by}."
            )
        masks = self._multipliers(self._table).T > 0 if self.levels else [slice(None)]
        for level, rows in zip(self.levels or [""], masks, strict=True):
            where = f" where {smooth.by} is {level}" * bool(self.levels)
            for subject, values in zip(smooth.subjects, points[rows].T, strict=True):
                if (distinct := len(np.unique(values))) < FEWEST_VALUES:
                    raise AkaikeError(
                        f"{smooth.term} needs at least {FEWEST_VALUES} distinct values"
                        f"{f' of {subject}' * (len(smooth.inputs) > 1)}, and has {distinct}{where}. Use "
                        f"{subject} as a plain term{', or merge that level with another' * bool(where)}."
                    )
            if points.shape[1] > 1 and np.linalg.eigvalsh(np.corrcoef(points[rows].T))[0] < 1e-10:
                raise AkaikeError(
                    f"The points of {smooth.term} lie along one line{where}, so they show no surface. "
                    f"Write s({smooth.subjects[0]})."
                )


@dataclass(frozen=True)
class _Margin:
    """A spline whose coefficients are `mapping` times the margin's own."""

    spline: Spline
    mapping: Floats
    unpenalised: Floats

    def columns(self, points: Floats) -> Floats:
        return self.spline.columns(points) @ self.mapping

    def centred(self, points: Floats) -> "_Margin":
        means = self.columns(points).mean(axis=0)
        centring = _centring(means)
        lines = self.unpenalised @ null_space(means[None] @ self.unpenalised)
        return _Margin(self.spline, self.mapping @ centring, centring.T @ lines)

    def in_values(self, points: Floats) -> "_Margin":
        """With values at even steps as its coefficients, which the other margins' penalties sum over."""
        values = self.columns(np.linspace(points.min(), points.max(), self.mapping.shape[1])[:, None])
        if np.linalg.cond(values) > 1e10:
            return self
        return _Margin(self.spline, self.mapping @ np.linalg.inv(values), values @ self.unpenalised)

    def spectrum(self) -> tuple[Floats, Floats]:
        """The penalty's eigenvalues and vectors. Those without roughness come first, and are exact."""
        count = self.unpenalised.shape[1]
        lines, others = np.hsplit(np.linalg.qr(self.unpenalised, mode="complete")[0], [count])
        mapped = self.mapping @ others
        roughness, directions = np.linalg.eigh(mapped.T @ self.spline.penalty @ mapped)
        roughness = np.maximum(roughness, 1e-14 * roughness[-1])
        return np.append(np.zeros(count), roughness), np.hstack([lines, others @ directions])


def row_products(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), left.shape[1] * right.shape[1])


def indicators(codes: Ints | None, count: int) -> Floats:
    """Rows by levels. A missing level, which is -1, gives NaN."""
    return np.asarray(np.vstack([np.eye(count), np.full(count, np.nan)])[codes])


def _diagonalised(margins: list[_Margin]) -> tuple[Floats, Floats]:
    values, vectors = zip(*(margin.spectrum() for margin in margins), strict=True)
    return reduce(np.kron, vectors), np.stack([grid.ravel() for grid in np.meshgrid(*values, indexing="ij")])


def _centring(means: Floats) -> Floats:
    return reflection(means, 0)[:, 1:]


def _centred(means: Floats, rotation: Floats, penalties: Floats) -> tuple[Floats, Floats, Floats]:
    """Sums to zero over the fitted rows. Each function sheds its mean along one that has no roughness."""
    is_free, centring = ~penalties.any(axis=0), _centring(means)
    lines, bends = rotation[:, is_free], rotation[:, ~is_free]
    line_means = means @ lines
    bends = bends - np.outer(lines @ line_means / (line_means @ line_means), means @ bends)
    lines = lines @ null_space(line_means[None])
    penalties = np.hstack([np.zeros((len(penalties), lines.shape[1])), penalties[:, ~is_free]])
    return centring, centring.T @ np.hstack([lines, bends]), penalties


def _balanced(columns: Floats, rotation: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """Scaled so that a standard deviation of 1 lets each penalty's smoothest bend move the rows by 1."""
    squares = np.mean(columns**2, axis=0)
    reach = np.divide(squares, penalties, out=np.zeros_like(penalties), where=penalties > 0)
    penalties = penalties * reach.max(axis=1, keepdims=True)
    totals = np.where(penalties.any(axis=0), penalties.sum(axis=0), squares)
    return rotation / np.sqrt(totals), penalties / totals
