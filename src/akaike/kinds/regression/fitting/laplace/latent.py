"""The sparse algebra of the coefficients that are integrated out: random effects and those of smooths.

The grouping with the most effects leads. Its part of the Hessian is block diagonal, and is eliminated level
by level. The other groupings and any dense columns form a border. Where all groupings nest within one, each
of its levels is a component with a small border of its own. Components are padded to one size.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.sparse import csr_array

from akaike.arrays import Floats, Ints
from akaike.design.groupings import Grouping, is_nested
from akaike.errors import AkaikeError
from akaike.kinds.regression.fitting.laplace.banded import Banded
from akaike.solvers.linalg import CrossProducts

WIDEST_BORDER = 5000
FEW_MODELS = 16  # up to which a product for each is quicker than one with every pair of columns


class Latent:
    """A vector of effects holds the leading grouping's, then each component's border."""

    def __init__(self, groupings: Sequence[Grouping], dense: Floats) -> None:
        rows = len(dense)
        self.dense, self._dense_t = CrossProducts(dense), np.ascontiguousarray(dense.T)
        self._plain_gram = self._dense_t @ dense
        self._order = sorted(
            range(len(groupings)), key=lambda g: -groupings[g].count * groupings[g].matrix.shape[1]
        )
        ordered = [groupings[g] for g in self._order]
        component = _components(ordered) if ordered and not dense.size else np.zeros(rows, dtype=np.intp)
        local = [_within(grouping.codes, component) for grouping in ordered]
        self._widths = [grouping.matrix.shape[1] for grouping in ordered]
        lead = ordered[0].matrix if ordered else np.zeros((rows, 0))
        self.components, self.width = int(component.max()) + 1, lead.shape[1]
        self.levels = int(local[0].max()) + 1 if ordered else 0
        self._border_levels = [int(codes.max()) + 1 for codes in local[1:]]
        places, self.border = [np.zeros((rows, 0), dtype=np.intp)], 0
        for grouping, codes, levels in zip(ordered[1:], local[1:], self._border_levels, strict=True):
            width = grouping.matrix.shape[1]
            places.append(self.border + codes[:, None] * width + np.arange(width))
            self.border += levels * width
        _check_border(self.border, ordered)
        self.dense_part = slice(self.border, self.border + dense.shape[1])
        self.border += dense.shape[1]
        self.lead_size = self.components * self.levels * self.width
        self.size = self.lead_size + self.components * self.border
        self.cells = self.lead_size * (self.width + self.border) + self.components * self.border**2
        self.is_sparse = bool(ordered)
        if self.is_sparse:
            level = component * self.levels + local[0]
            rest = np.hstack([lead[:, :0], *(grouping.matrix for grouping in ordered[1:])])
            self._index(
                level[:, None] * self.width + np.arange(self.width), lead, np.hstack(places), rest, component
            )

    def _index(self, leads: Ints, lead: Floats, places: Ints, rest: Floats, component: Ints) -> None:
        """Builds the columns, and the matrix that takes row weights to the cells of their cross products."""
        homes = component[:, None] * self.border + places
        self._columns = _sparse([(leads, lead), (self.lead_size + homes, rest)], self.size)
        self._row_positions = np.hstack([leads, self.lead_size + homes])
        dense = self.dense.columns
        dense_places = np.broadcast_to(np.arange(self.border)[self.dense_part], dense.shape)
        wide_places, wide = np.hstack([places, dense_places]), np.hstack([rest, dense])
        corner = self.lead_size * (self.width + self.border)
        self._products = _sparse(
            [
                _pairs(leads * self.width, lead, leads % self.width, lead),
                _pairs(self.lead_size * self.width + leads * self.border, lead, wide_places, wide),
                _pairs(corner + homes * self.border, rest, wide_places, wide),
                _pairs(corner + dense_places * self.border, dense, places, rest),
            ],
            self.cells,
        )
        self._columns_t, self._products_t = self._columns.T.tocsr(), self._products.T.tocsr()

    def covariance_factors(self, factors: Sequence[Floats], dense_scale: Floats) -> tuple[Floats, Banded]:
        """Λ, which takes spherical effects to real ones, for a leading level and for a border."""
        count = len(dense_scale)
        bands = np.zeros((count, max(self._widths[1:], default=1), self.border))
        for grouping, row, column, places in self._border_entries():
            bands[:, row - column, places] = factors[grouping][:, row, column, None]
        bands[:, 0, self.dense_part] = dense_scale
        lead = factors[self._order[0]] if factors else np.zeros((count, 0, 0))
        return lead[:, None, None], Banded(bands)

    def factor_gradients(
        self, factors: Sequence[Floats], lead: Floats, bands: Floats
    ) -> tuple[list[Floats], Floats]:
        """The reverse of `covariance_factors`, for derivatives."""
        slopes = [lead if g == self._order[0] else np.zeros(own.shape) for g, own in enumerate(factors)]
        for grouping, row, column, places in self._border_entries():
            slopes[grouping][:, row, column] = bands[:, row - column, places].sum(axis=1)
        return slopes, bands[:, 0, self.dense_part]

    def _border_entries(self) -> Iterator[tuple[int, int, int, slice]]:
        """Each entry of each border grouping's factor, with its rows of the border."""
        start = 0
        for grouping, width, levels in zip(
            self._order[1:], self._widths[1:], self._border_levels, strict=True
        ):
            for column, row in combinations_with_replacement(range(width), 2):
                yield grouping, row, column, slice(start + row, start + levels * width, width)
            start += levels * width

    def positions(self, grouping: int, rows: Ints) -> Ints:
        """Where in a vector of effects these rows find theirs of one grouping: rows by effects."""
        rank = self._order.index(grouping)
        return self._row_positions[rows, sum(self._widths[:rank]) : sum(self._widths[: rank + 1])]

    def cells_among(self, positions: Ints) -> Ints:
        """For each row of positions, where their pairs lie in a matrix's three parts, laid end to end."""
        pairs = positions[:, :, None], positions[:, None, :]
        first, second = np.minimum(*pairs), np.maximum(*pairs)
        in_border = (
            self.lead_size * self.width
            + first * self.border
            + (second - self.lead_size) % max(self.border, 1)
        )
        in_lead = first * self.width + second % self.width
        return np.asarray(np.where(second < self.lead_size, in_lead, in_border))

    def split(self, effects: Floats) -> tuple[Floats, Floats]:
        """As column vectors, for each leading level and for each border."""
        count = len(effects)
        lead = effects[:, : self.lead_size].reshape(count, self.components, self.levels, self.width, 1)
        return lead, effects[:, self.lead_size :].reshape(count, self.components, self.border, 1)

    def join(self, lead: Floats, border: Floats) -> Floats:
        count = len(border)
        return np.hstack(
            [lead.reshape(count, self.lead_size), border.reshape(count, self.size - self.lead_size)]
        )

    def dense_of(self, effects: Floats) -> Floats:
        return effects[:, self.lead_size :][:, self.dense_part]

    def to_rows(self, effects: Floats) -> Floats:
        if not self.dense.columns.size:
            return np.ascontiguousarray((self._columns @ effects.T).T)
        rows = self.dense_of(effects) @ self.dense.columns.T
        return rows + (self._columns @ effects.T).T if self.is_sparse else rows

    def from_rows(self, values: Floats) -> Floats:
        effects = (self._columns_t @ values.T).T if self.is_sparse else np.zeros((len(values), self.size))
        if self.dense.columns.size:
            self.dense_of(effects)[:] = values @ self.dense.columns
        return effects

    def cross_products(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Z'WZ as its leading blocks, their edges with the border, and the border's corner."""
        count = len(weights)
        cells = (self._products_t @ weights.T).T.copy() if self.is_sparse else np.zeros((count, self.cells))
        stack = (count, self.components, self.levels, self.width)
        ends = self.lead_size * self.width, self.lead_size * (self.width + self.border)
        corner = cells[:, ends[1] :].reshape(count, self.components, self.border, self.border)
        if self.dense.columns.size:
            corner[:, 0, self.dense_part, self.dense_part] = self.dense_gram(weights)
        edge = cells[:, ends[0] : ends[1]].reshape(*stack, self.border)
        return cells[:, : ends[0]].reshape(*stack, self.width), edge, corner

    def dense_gram(self, weights: Floats) -> Floats:
        if np.all(weights == weights[:, :1]):
            return weights[:, :1, None] * self._plain_gram
        if len(weights) > FEW_MODELS:
            return self.dense.gram(weights)
        return (self._dense_t * weights[:, None]) @ self.dense.columns

    def dense_variances(self, covariance: Floats) -> Floats:
        if len(covariance) > FEW_MODELS:
            return self.dense.quadratic(covariance)
        return np.asarray(np.vecdot(self.dense.columns @ covariance, self.dense.columns))

    def row_variances(self, lead: Floats, edge: Floats, corner: Floats) -> Floats:
        """z'Kz for each row, from the same three parts of K."""
        total: Floats = np.zeros(1)
        if self.is_sparse:
            cells = np.hstack([part.reshape(len(corner), -1) for part in (lead, 2 * edge, corner)])
            total = np.ascontiguousarray((self._products @ cells.T).T)
        if self.dense.columns.size:
            total = total + self.dense_variances(corner[:, 0, self.dense_part, self.dense_part])
        return total


def _components(groupings: Sequence[Grouping]) -> Ints:
    for outer in reversed(groupings[1:]):
        if all(is_nested(inner.codes, outer.codes) for inner in groupings):
            return outer.codes
    return np.zeros_like(groupings[0].codes)


def _within(codes: Ints, component: Ints) -> Ints:
    """Each row's level, counted from zero within its component."""
    keys, places = np.unique(component * (codes.max() + 1) + codes, return_inverse=True)
    return np.asarray(places - np.searchsorted(keys, component * (codes.max() + 1)))


def _pairs(starts: Ints, left: Floats, places: Ints, right: Floats) -> tuple[Ints, Floats]:
    cells, values = starts[:, :, None] + places[:, None, :], left[:, :, None] * right[:, None, :]
    return cells.reshape(len(left), -1), values.reshape(len(left), -1)


def _sparse(parts: Sequence[tuple[Ints, Floats]], width: int) -> csr_array:
    places, values = np.hstack([part[0] for part in parts]), np.hstack([part[1] for part in parts])
    starts = np.arange(len(places) + 1) * places.shape[1]
    return csr_array((values.ravel(), places.ravel(), starts), shape=(len(places), width))


def _check_border(size: int, groupings: Sequence[Grouping]) -> None:
    if size > WIDEST_BORDER:
        raise AkaikeError(
            f"Beside {groupings[0].group}, the crossed random effects come to {size:,}, and the limit is "
            f"{WIDEST_BORDER:,}. Drop a grouping, or analyse the data in parts with `by`."
        )
