"""A linear model with correlated errors: the Gaussian model itself, or the working model of another family.

At a given theta, the likelihood of every subset follows from the cross products [X z]' V^-1 [X z] and the
determinant of V (Pinheiro and Bates 2000, section 5.4.1). Together those are its `moments`.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.correlated.fitting.lattice import POINTS, Lattice
from akaike.parallel import pieces
from akaike.solvers.linalg import cholesky

EXACT, ABSENT = 1e12, 1e-12  # the precision of a row with no further noise, and of one that is left out
MOST_CELLS = 1 << 18
SPACING = 0.24  # of the lattice, for one row; its error grows as the rows times the eighth power of this
SHARERS = {1: 3, 2: 12}  # by the size of theta, the models that repay a lattice


class Moments(NamedTuple):
    grams: Floats  # the response last
    log_determinant: Floats


class WorkingModel:
    """`response` and `precision` are replicates by rows, and either may have one row for all."""

    def __init__(
        self, dependence: Dependence, columns: Floats, response: Floats, precision: Floats, is_rough: bool
    ) -> None:
        self.dependence, self.columns, self.precision = dependence, columns, precision
        self.count, self.is_rough = max(len(response), len(precision)), is_rough
        self.sizes = np.broadcast_to(np.sum(precision != ABSENT, axis=1), self.count).astype(float)
        self.response = np.broadcast_to(response, (self.count, len(columns)))
        spacing = SPACING * (1 + 1.5 * is_rough) * len(columns) ** (-1 / POINTS)
        self._lattice = Lattice(self.of_every_replicate, spacing)

    def is_worth_sharing(self, models: int) -> bool:
        return models >= SHARERS.get(self.dependence.size, np.inf) * len(self.precision)

    def moments(self, theta: Floats, replicate: Ints, points: int = 0) -> Moments:
        """`theta` is models by nearby places by parameters. With `points`, they come from the lattice."""
        if points:
            return self.unpacked(self._lattice(theta, replicate, points))
        count, places, size = theta.shape
        jobs = np.column_stack([replicate.repeat(places), theta.reshape(count * places, size)])
        jobs, which = np.unique(jobs, axis=0, return_inverse=True)
        found = self._packed(jobs[:, 1:], jobs[:, :1].astype(np.intp))
        return self.unpacked(found[which.reshape(count, places), 0])

    def of_every_replicate(self, theta: Floats) -> Floats:
        """Packed moments, as models by replicates. Replicates with the same rows share a factorisation."""
        everyone = np.tile(np.arange(self.count), (len(theta), 1))
        if len(self.precision) == 1:
            return self._packed(theta, everyone)
        found = self._packed(theta.repeat(self.count, axis=0), everyone.reshape(-1, 1))
        return found.reshape(len(theta), self.count, -1)

    @cached_property
    def scanned(self) -> Moments:
        """At each start, for the first replicate."""
        scan = self.dependence.scan()
        return self.moments(scan.reshape(1, np.prod(scan.shape[:-1]), -1), np.zeros(1, dtype=np.intp))

    def unpacked(self, packed: Floats) -> Moments:
        width = self.columns.shape[1] + 1
        return Moments(packed[..., 1:].reshape(*packed.shape[:-1], width, width), packed[..., 0])

    def residual_sums(self, moments: Moments, free: Bools) -> tuple[Floats, Floats]:
        """For models by places, also the log-determinant of X' V^-1 X."""
        shape, width = (len(free), moments.grams.shape[1]), free.shape[1] + 1
        grams = np.broadcast_to(moments.grams, (*shape, width, width)).reshape(-1, width, width)
        root, skipped = cholesky(grams, np.column_stack([free, np.ones(len(free), bool)]).repeat(shape[1], 0))
        pivots = root.diagonal() ** 2
        residual = np.where(skipped[:, -1], 0, pivots[:, -1])
        return residual.reshape(shape), np.log(pivots[:, :-1]).sum(axis=1).reshape(shape)

    def loglik(self, residual: Floats, log_determinant: Floats, rows: Floats) -> Floats:
        """Without constants, and at the best sigma if there is one."""
        if self.dependence.is_latent:
            return -0.5 * (residual + log_determinant)
        return np.asarray(-0.5 * (rows * (np.log(residual / rows) + 1) + log_determinant))

    def profile(self, moments: Moments, free: Bools, replicate: Ints) -> Floats:
        residual = self.residual_sums(moments, free)[0]
        residual[residual == 0] = np.nan
        return self.loglik(residual, moments.log_determinant, self.sizes[replicate, None])

    def _packed(self, theta: Floats, replicates: Ints) -> Floats:
        (rows, width), count = self.columns.shape, replicates.shape[1]
        found = np.empty((*replicates.shape, 1 + (width + 1) ** 2))
        grams = np.empty((*replicates.shape, width + 1, width + 1))
        for piece in pieces(
            len(theta), max(MOST_CELLS // (self.dependence.cells + rows * (width + count)), 1)
        ):
            own = replicates[piece]
            precision = self.precision[own[:, 0] % len(self.precision)]
            covariance = self.dependence.covariance(theta[piece], precision)
            values = np.empty((width + count, len(own), rows))
            values[:width], values[width:] = self.columns.T[:, None], self.response[own.T]
            solved = covariance.solve(values)
            products = solved.transpose(1, 0, 2) @ self.columns
            grams[piece, :, :-1, :-1] = products[:, None, :width]
            grams[piece, :, -1, :-1] = grams[piece, :, :-1, -1] = products[:, width:]
            grams[piece, :, -1, -1] = np.vecdot(solved[width:], values[width:]).T
            found[piece, :, 0] = covariance.log_determinant[:, None]
        if not self.dependence.is_latent:
            found[:, :, 0] -= self.sizes[replicates] * np.log(EXACT)
        found[:, :, 1:] = grams.reshape(*replicates.shape, -1)
        return found
