"""Thin plate regression splines of one or two variables (Wood 2003, J. R. Stat. Soc. B 65: 95).

The full spline has a radial function at every knot. Its matrix among the knots is cut down to the leading
eigenvectors, and the constant and the straight lines are added.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import accumulate

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.parallel import pieces

SPARE_VECTORS = 12
MOST_KNOTS = 2000
TILE_CELLS = 1 << 13  # small enough to stay in the cache


class Spline(ABC):
    """Functions of one or two variables, whose weighted sum β has the roughness β'Sβ."""

    size: int  # mgcv's k, once it is cut down to what the data allow
    penalty: Floats  # S
    unpenalised: Floats  # as columns, the β that span the functions with no roughness

    @abstractmethod
    def columns(self, points: Floats) -> Floats:
        """From rows by variables to rows by functions."""


class ThinPlate(Spline):
    """Its columns have the order and scale of mgcv's, on which the corrected degrees of freedom depend."""

    steps: tuple[int, ...]  # of subspace iteration: the products from each normalisation to the next

    def __init__(self, points: Floats, knots: Floats, size: int) -> None:
        self._knots, self._mean, self.size = knots, points.mean(axis=0), min(size, len(knots))
        values, vectors = self._leading_eigenvectors()
        lines = np.column_stack([np.ones(len(knots)), knots])
        free = null_space(lines.T @ vectors)
        self._loadings, bent = vectors @ free, free.shape[1]
        self._scale = 1 / np.sqrt(np.mean(self._unscaled(points) ** 2, axis=0))
        self.penalty = np.zeros((self.size, self.size))
        self.penalty[:bent, :bent] = (free.T * values) @ free
        self.penalty *= np.outer(self._scale, self._scale)
        self.unpenalised = np.eye(self.size)[:, bent:]

    @abstractmethod
    def _radial_sums(self, points: Floats, loadings: Floats) -> Floats:
        """For each point, the sum over the knots of the radial function times the knot's loadings."""

    @abstractmethod
    def _first_guess(self, width: int) -> Floats:
        """Of the leading eigenvectors."""

    def _among_knots(self) -> Callable[[Floats], Floats]:
        return lambda loadings: self._radial_sums(self._knots, loadings)

    def _unscaled(self, points: Floats) -> Floats:
        bent = self._radial_sums(points, self._loadings)
        return np.column_stack([bent, np.ones(len(points)), points - self._mean])

    def _leading_eigenvectors(self) -> tuple[Floats, Floats]:
        """Subspace iteration, which is quick because the eigenvalues fall steeply."""
        count, times = len(self._knots), self._among_knots()
        width = min(2 * self.size + SPARE_VECTORS, count)
        basis = self._first_guess(width)
        for products in self.steps if width < count else ():
            for _ in range(products):
                basis = times(basis)
            basis = scipy.linalg.lu(basis, permute_l=True)[0]  # as good as QR at keeping them apart
        basis = np.linalg.qr(basis)[0]
        values, vectors = np.linalg.eigh(basis.T @ times(basis))
        kept = np.sort(np.argsort(-np.abs(values))[: self.size])[::-1]
        return values[kept], basis @ vectors[:, kept]


class ThinPlateCurve(ThinPlate):
    steps = (0, 1, 1, 1, 1, 1, 1)

    def __init__(self, points: Floats, size: int) -> None:
        knots = _thinned(np.unique(points))[:, None]
        self._centre, self._width = float(np.median(knots)), float(np.ptp(knots))
        super().__init__((points - self._centre) / self._width, (knots - self._centre) / self._width, size)

    def columns(self, points: Floats) -> Floats:
        return np.asarray(self._unscaled((points - self._centre) / self._width) * self._scale)

    def _radial_sums(self, points: Floats, loadings: Floats) -> Floats:
        """Of |x - knot|³, from running moments, so that no rows-by-knots matrix is built."""
        below = np.searchsorted(self._knots[:, 0], points[:, 0])
        total = np.zeros((len(points), loadings.shape[1]))
        for power, binomial in enumerate((1, -3, 3, -1)):
            running = np.cumsum(loadings * self._knots**power, axis=0)
            running = np.vstack([np.zeros(loadings.shape[1]), running])
            total = total * points + binomial * (2 * running[below] - running[-1])
        return total

    def _first_guess(self, width: int) -> Floats:
        """Waves in rank and in value together span the leading vectors of even and of clumped knots."""
        place = 0.5 * (np.linspace(0, 1, len(self._knots)) + self._knots[:, 0] - self._knots[0, 0])
        return np.cos(np.pi * np.outer(place, np.arange(width)))


class ThinPlateSurface(ThinPlate):
    """Distances keep their units, as in mgcv, since r² log r has other eigenvectors in others."""

    steps = (1, 2, 2)

    def __init__(self, points: Floats, size: int) -> None:
        self._centre = points.mean(axis=0)
        self._latest = np.zeros((0, 2)), np.zeros((0, 0))
        super().__init__(points - self._centre, _thinned(np.unique(points, axis=0)) - self._centre, size)

    def columns(self, points: Floats) -> Floats:
        return np.asarray(self._unscaled(points - self._centre) * self._scale)

    def _radial_sums(self, points: Floats, loadings: Floats) -> Floats:
        """Effects of other predictors ask for the same places again and again, so the latest are kept."""
        latest, sums = self._latest
        if not sums.size or not np.array_equal(points, latest):
            places, where = np.unique(points[:, 0] + 1j * points[:, 1], return_inverse=True)
            sums = np.empty((len(places), loadings.shape[1]))
            for tile in pieces(len(places), TILE_CELLS // len(self._knots)):
                sums[tile] = self._radial(places[tile].real, places[tile].imag) @ loadings
            self._latest = points, (sums := sums[where])
        return sums

    def _radial(self, east: Floats, north: Floats) -> Floats:
        """r² log r², as points by knots."""
        squared = (east[:, None] - self._knots[:, 0]) ** 2 + (north[:, None] - self._knots[:, 1]) ** 2
        return np.asarray(squared * np.log(squared + 1e-300))

    def _among_knots(self) -> Callable[[Floats], Floats]:
        count, (east, north) = len(self._knots), self._knots.T
        matrix = np.empty((count, count))
        for tile in pieces(count, TILE_CELLS // count):
            matrix[tile] = self._radial(east[tile], north[tile])
        return lambda loadings: matrix @ loadings

    def _first_guess(self, width: int) -> Floats:
        return np.random.default_rng(0).standard_normal((len(self._knots), width))


def _thinned(knots: Floats) -> Floats:
    return knots[_sampled_knots(len(knots))] if len(knots) > MOST_KNOTS else knots


def reflection(vector: Floats, axis: int) -> Floats:
    """Householder's matrix that turns `vector` onto one axis."""
    normal = vector.copy()
    normal[axis] += np.copysign(np.linalg.norm(vector), vector[axis])
    return np.eye(len(vector)) - 2 * np.outer(normal, normal) / (normal @ normal)


def null_space(constraints: Floats) -> Floats:
    """Orthonormal columns that every row of `constraints` sends to zero."""
    basis = np.eye(constraints.shape[1])
    for constraint in constraints:
        basis = basis @ reflection(constraint @ basis, -1)[:, :-1]
    return basis


def _sampled_knots(count: int) -> Ints:
    """The knots that mgcv takes, so that the AICs match: R's `sample(count, 2000)` after `set.seed(1)`."""
    words = list(accumulate(range(675), lambda word, _: (69069 * word + 1) % 2**32, initial=1))
    twister = np.random.MT19937()
    twister.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(words[52:], np.uint32), "pos": 624},
    }
    pool = np.arange(count)
    for left in range(count, count - MOST_KNOTS, -1):
        bits, place = (left - 1).bit_length(), left
        while place >= left:
            place = 0
            for _ in range(bits // 16 + 1):
                place = place << 16 | int(twister.random_raw()) >> 16
            place &= (1 << bits) - 1
        pool[place], pool[left - 1] = pool[left - 1], pool[place]
    return np.sort(pool[-MOST_KNOTS:])
