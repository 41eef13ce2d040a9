"""V for each model, factorised: noise, then the process, then each grouping's random effects in turn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.kinds.correlated.covariance.process import Factor
from akaike.kinds.correlated.places import Sums
from akaike.solvers.linalg import invert


class AtPlaces(Factor):
    """The rows of a place tell of the process only through their weighted mean."""

    def __init__(self, factor: Factor, sums: Sums, precision: Floats, beside: Floats) -> None:
        self._factor, self._sums, self._precision = factor, sums, precision
        self._is_shared = sums.count < precision.shape[1]
        self.log_determinant = factor.log_determinant + beside

    @cached_property
    def _share(self) -> Floats:
        return self._precision / self._sums.to_rows(self._sums(self._precision))

    def solve(self, values: Floats) -> Floats:
        sums = self._sums
        if not self._is_shared:
            return sums.to_rows(self._factor.solve(sums(values)))
        means = sums(self._share * values)
        within = self._precision * (values - sums.to_rows(means))
        return within + self._share * sums.to_rows(self._factor.solve(means))

    def inverse_diagonal(self) -> Floats:
        between = self._sums.to_rows(self._factor.inverse_diagonal())
        return self._precision * (1 - self._share) + self._share**2 * between

    def whiten(self, values: Floats) -> Floats:
        means = self._sums(self._share * values)
        within = np.sqrt(self._precision) * (values - self._sums.to_rows(means))
        return np.asarray(within + np.sqrt(self._share) * self._sums.to_rows(self._factor.whiten(means)))


class Rescaled(Factor):
    """Each row's deviation times a factor of its own, as with nlme's variance functions."""

    def __init__(self, inner: Factor, log_factor: Floats) -> None:
        self._inner, self._factor = inner, np.exp(log_factor)
        self.log_determinant = inner.log_determinant + 2 * log_factor.sum(axis=1)

    def solve(self, values: Floats) -> Floats:
        return np.asarray(self._inner.solve(values / self._factor) / self._factor)

    def inverse_diagonal(self) -> Floats:
        return np.asarray(self._inner.inverse_diagonal() / self._factor**2)

    def whiten(self, values: Floats) -> Floats:
        return self._inner.whiten(values / self._factor)


@dataclass(frozen=True)
class Layer:
    """A grouping's levels, in clusters that nothing links: not the process, nor any earlier grouping."""

    levels: Sums  # from rows
    cluster: Ints  # of each level
    slot: Ints  # of each level within its cluster
    matrix: Floats  # rows by effects

    @cached_property
    def shape(self) -> tuple[int, int]:
        return int(self.cluster.max()) + 1, int(self.slot.max()) + 1

    @property
    def width(self) -> int:
        return self.shape[1] * int(self.matrix.shape[1])

    @cached_property
    def cluster_of_row(self) -> Ints:
        return self.cluster[self.levels.codes]

    def loadings(self, root: Floats) -> Floats:
        """Each row's part in each standard normal effect of its level: effects by models by rows."""
        return np.asarray((root.mT @ self.matrix.T).transpose(1, 0, 2))

    def packed(self, loadings: Floats) -> Floats:
        """The same with a column for each slot, which all clusters share."""
        is_own = self.slot[self.levels.codes] == np.arange(self.shape[1])[:, None]
        return np.asarray(is_own[:, None, None] * loadings).reshape(self.width, *loadings.shape[1:])

    def project(self, loadings: Floats, values: Floats) -> Floats:
        """Their products within each cluster: models by clusters by packed columns by columns."""
        by_level = self.levels(loadings[:, None] * values).transpose(2, 3, 0, 1)
        products = np.zeros((len(by_level), *self.shape, *by_level.shape[2:]))
        products[:, self.cluster, self.slot] = by_level
        return products.reshape(len(by_level), self.shape[0], self.width, len(values))

    def combine(self, packed: Floats, coefficients: Floats) -> Floats:
        """Packed columns, times each cluster's coefficients."""
        if self.shape[0] == 1:
            return np.asarray((coefficients[:, 0].mT @ packed.transpose(1, 0, 2)).transpose(1, 0, 2))
        pairs = zip(packed, coefficients.transpose(2, 3, 0, 1), strict=True)
        return np.asarray(sum(column * own.take(self.cluster_of_row, axis=2) for column, own in pairs))


class WithEffects(Factor):
    """V + UU', by Woodbury's identity within each cluster."""

    def __init__(self, inner: Factor, layer: Layer, root: Floats) -> None:
        self._inner, self._layer, self._loadings = inner, layer, layer.loadings(root)
        self._solved = inner.solve(layer.packed(self._loadings))
        self._information = layer.project(self._loadings, self._solved)
        self._inverse, sizes = invert(self._information + np.eye(layer.width))
        self.log_determinant = inner.log_determinant + sizes.sum(axis=1)

    def solve(self, values: Floats) -> Floats:
        solved = self._inner.solve(values)
        effects = self._inverse @ self._layer.project(self._loadings, solved)
        return solved - self._layer.combine(self._solved, effects)

    def inverse_diagonal(self) -> Floats:
        taken = self._solved * self._layer.combine(self._solved, self._inverse)
        return np.asarray(self._inner.inverse_diagonal() - taken.sum(axis=0))

    def whiten(self, values: Floats) -> Floats:
        """By the symmetric root of I + UU', where U is whitened for the inner covariance."""
        sizes, vectors = np.linalg.eigh(self._information)
        root = np.sqrt(1 + np.maximum(sizes, 0))
        shrinkage = (vectors / (root * (1 + root))[..., None, :]) @ vectors.mT
        effects = shrinkage @ self._layer.project(self._loadings, self._inner.solve(values))
        return self._inner.whiten(values - self._layer.combine(self._layer.packed(self._loadings), effects))
