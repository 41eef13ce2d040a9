"""First-order autoregression. Its precision matrix Q is tridiagonal, so the work is linear in the rows.

Rue and Held (2005), Gaussian Markov Random Fields, sections 1.1 and 2.4. All the groups of all the models
make one long chain, with no link from each to the next.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from akaike.arrays import Floats
from akaike.kinds.correlated.covariance.process import FURTHEST, Factor, Process
from akaike.kinds.correlated.places import Places

LEAST_INNOVATION = 1e-11
SECONDS_A_PLACE = 1.5e-7


class Series(Process):
    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self._is_linked = np.append(False, np.diff(places.group) == 0)
        lags = np.append(0, np.diff(places.position[:, 0])) * self._is_linked
        self._lags, self._lag_of = np.unique(lags, return_inverse=True)
        self._usual = float(np.median(lags[self._is_linked]))
        self._is_signed = places.correlation.structure == "corAR1" and bool(np.any(lags % 2))
        ranges = np.exp(np.arange(-1.5, np.log(10 * places.sizes.max()), 1.2))  # in usual lags
        self.scan = 0.5 * np.log(ranges)
        if self._is_signed:
            positive = np.arctanh(np.exp(-1 / (ranges[1:] * self._usual)))
            self.scan = np.concatenate([-positive[1::-1], [0], positive])
        self.seconds, self.cells = SECONDS_A_PLACE * len(places), 4 * len(places)
        self.nearest, self.widest = float(self._lags[1]), float(np.bincount(places.group, lags).max())

    def natural(self, parameter: Floats) -> Floats:
        return self.correlation(parameter, np.ones(1))

    def correlation(self, parameter: Floats, distances: Floats) -> Floats:
        parameter = parameter.clip(-FURTHEST, FURTHEST)
        if self._is_signed:
            return np.asarray(np.tanh(parameter) ** distances)
        return np.exp(-distances / self._usual * np.exp(-2 * parameter))

    def links(self, parameter: Floats) -> tuple[Floats, Floats]:
        """Each place's correlation with the one before, and the variance that is new there."""
        by_lag = self.correlation(parameter[:, None], self._lags) * (self._lags > 0)
        return by_lag[:, self._lag_of], np.maximum(1 - by_lag**2, LEAST_INNOVATION)[:, self._lag_of]

    def factor(self, parameter: Floats, variance: Floats, precision: Floats) -> Factor:
        rho, innovation = self.links(parameter)
        return _Chain(rho, innovation * variance[:, None], precision)

    def colour(self, parameter: Floats, noise: Floats) -> Floats:
        rho, innovation = self.links(parameter)
        return _recursion(rho, np.sqrt(innovation) * noise)


class _Chain(Factor):
    """The inverse of S is w (Q + w)^-1 Q, which holds its accuracy however little noise there is."""

    def __init__(self, rho: Floats, innovation: Floats, precision: Floats) -> None:
        self._rho, self._innovation, self._precision = rho, innovation, precision
        self._link = -rho / innovation  # to the place before
        self._from_next = np.roll(-rho * self._link, -1, axis=1)
        self._diagonal = 1 / innovation + self._from_next + precision
        is_bad = ~np.isfinite(self._diagonal.sum(axis=1))
        while True:
            self._diagonal[is_bad], self._link[is_bad] = 1, 0
            pivots, self._multipliers, failure = lapack.dpttrf(self._diagonal.ravel(), self._link.ravel()[1:])
            if not failure:
                break
            is_bad[(failure - 1) // rho.shape[1]] = True
        self._pivots: Floats = pivots.reshape(rho.shape)
        self.log_determinant = np.where(is_bad, np.nan, np.log(self._pivots * innovation).sum(axis=1))

    def solve(self, values: Floats) -> Floats:
        pulled = np.empty((len(values), *self._rho.shape))
        np.multiply(self._rho[:, 1:], values[..., :-1], out=pulled[..., 1:])
        pulled[..., 0] = 0
        np.subtract(values, pulled, out=pulled)
        pulled /= self._innovation
        pulled[..., :-1] -= self._rho[:, 1:] * pulled[..., 1:]
        solved = lapack.dpttrs(self._pivots.ravel(), self._multipliers, _chained(pulled), overwrite_b=True)[0]
        return np.asarray(solved.T.reshape(pulled.shape) * self._precision)

    def inverse_diagonal(self) -> Floats:
        backward = lapack.dpttrf(self._diagonal.ravel()[::-1], self._link.ravel()[:0:-1])[0][::-1]
        posterior = self._pivots + backward.reshape(self._pivots.shape) - self._diagonal
        return np.asarray(self._precision * (1 - self._precision / posterior))

    def whiten(self, values: Floats) -> Floats:
        """Kalman's filter, whose precisions are the pivots without the link to the next place."""
        foreseen = self._rho**2 / np.roll(self._filtered, 1, axis=1) + self._innovation
        gain = self._precision / self._filtered
        state = _recursion(self._rho / (foreseen * self._filtered), gain * values)
        return np.asarray(
            (values - self._rho * np.roll(state, 1, axis=2)) / np.sqrt(foreseen + 1 / self._precision)
        )

    @cached_property
    def _filtered(self) -> Floats:
        return self._pivots - self._from_next


def _chained(values: Floats) -> Floats:
    """A model that has overflowed must not spoil the next in the chain."""
    if not np.isfinite(values.sum()):
        values = np.nan_to_num(values, posinf=0, neginf=0)
    return values.reshape(len(values), -1).T


def _recursion(rho: Floats, values: Floats) -> Floats:
    """x[i] = rho[i] x[i - 1] + values[i]."""
    bands = np.stack([np.ones(rho.size), -np.roll(np.nan_to_num(rho).ravel(), -1)])
    solved = lapack.dtbtrs(bands, _chained(values), uplo="L", diag="U")[0]
    return np.asarray(solved.T.reshape(values.shape))
