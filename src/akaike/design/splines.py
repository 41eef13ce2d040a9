"""Thin plate regression splines of one variable (Wood 2003)."""

from itertools import accumulate

import numpy as np

from akaike.arrays import Floats, Ints

SPARE_VECTORS = 12
ITERATIONS = 6
MOST_KNOTS = 2000


class Spline:
    """The basis of `s(x, k)`: k - 1 columns that sum to zero over the fitted rows.

    The columns come in the order and rotation of mgcv's, because its corrected degrees of freedom depend on
    them. `rotation` turns them into a straight line followed by columns with the identity as their penalty.
    """

    def __init__(self, x: Floats, size: int) -> None:
        distinct = np.unique(x)
        if len(distinct) > MOST_KNOTS:
            distinct = distinct[_sampled_knots(len(distinct))]
        self.size = min(size, len(distinct))
        self._centre, self._width = float(np.median(distinct)), float(np.ptp(distinct))
        self._knots = (distinct - self._centre) / self._width
        self._mean = float(np.mean((x - self._centre) / self._width))
        values, vectors = self._leading_eigenvectors()
        free = _null_space(np.stack([np.ones_like(self._knots), self._knots]) @ vectors)
        self._loadings = vectors @ free
        unconstrained = self._unconstrained(x)
        scale = 1 / np.sqrt(np.mean(unconstrained**2, axis=0))
        self._centring = scale[:, None] * _reflection(unconstrained.mean(axis=0) * scale, 0)[:, 1:]
        penalty = self._centring[:-2].T @ (free.T * values) @ free @ self._centring[:-2]
        roughness, directions = np.linalg.eigh(penalty)
        self.rotation = directions / np.sqrt(np.maximum(roughness, 1e-14 * roughness[-1]))
        self.rotation[:, 0] = directions[:, 0]
        self.rotation[:, 1:] /= np.sqrt(np.mean((unconstrained @ self._centring @ self.rotation[:, 1]) ** 2))

    def columns(self, x: Floats) -> Floats:
        return np.asarray(self._unconstrained(x) @ self._centring)

    def _unconstrained(self, x: Floats) -> Floats:
        x = (x - self._centre) / self._width
        return np.column_stack([self._cubic_sums(x, self._loadings), np.ones_like(x), x - self._mean])

    def _cubic_sums(self, x: Floats, loadings: Floats) -> Floats:
        """Σ |x - knot|³ loading, from running moments, so that no rows-by-knots matrix is built."""
        below = np.searchsorted(self._knots, x)
        total = np.zeros((len(x), loadings.shape[1]))
        for power, binomial in enumerate((1, -3, 3, -1)):
            running = np.cumsum(loadings * self._knots[:, None] ** power, axis=0)
            running = np.vstack([np.zeros(loadings.shape[1]), running])
            total = total * x[:, None] + binomial * (2 * running[below] - running[-1])
        return total

    def _leading_eigenvectors(self) -> tuple[Floats, Floats]:
        """Subspace iteration, which is quick because the eigenvalues fall with the fourth power."""
        count = len(self._knots)
        width = min(2 * self.size + SPARE_VECTORS, count)
        # Waves in rank and in value together span the leading vectors of even and of clumped knots.
        place = 0.5 * (np.linspace(0, 1, count) + self._knots - self._knots[0])
        basis = np.linalg.qr(np.cos(np.pi * np.outer(place, np.arange(width))))[0]
        for _ in range(ITERATIONS if width < count else 0):
            basis = np.linalg.qr(self._cubic_sums(self._knots, basis))[0]
        values, vectors = np.linalg.eigh(basis.T @ self._cubic_sums(self._knots, basis))
        kept = np.sort(np.argsort(-np.abs(values))[: self.size])[::-1]
        return values[kept], basis @ vectors[:, kept]


def _reflection(vector: Floats, axis: int) -> Floats:
    """Householder's matrix that turns `vector` onto one axis."""
    normal = vector.copy()
    normal[axis] += np.copysign(np.linalg.norm(vector), vector[axis])
    return np.eye(len(vector)) - 2 * np.outer(normal, normal) / (normal @ normal)


def _null_space(constraints: Floats) -> Floats:
    basis = np.eye(constraints.shape[1])
    for constraint in constraints:
        basis = basis @ _reflection(constraint @ basis, -1)[:, :-1]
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
