"""The linear algebra of random intercepts, for Laplace's approximation.

The effects are scaled to variance 1, so their curvature is H = I + Z'WZ, where Z holds the standard
deviations. The largest grouping's part of H is diagonal. The other groupings form a small dense border.
"""

from collections.abc import Sequence

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.by_group import summing
from akaike.solvers.information import times
from akaike.solvers.linalg import invert


class Intercepts:
    """Effects are arrays of models by levels, with the groupings one after another, the largest first."""

    def __init__(self, codes: Sequence[Ints]) -> None:
        self.sizes = [int(own.max()) + 1 for own in codes]
        self.main, self.border, rows = self.sizes[0], sum(self.sizes[1:]), len(codes[0])
        self.places = np.array(codes) + (np.cumsum(self.sizes) - self.sizes)[:, None]  # groupings by rows
        self.grouping = np.repeat(np.arange(len(codes)), self.sizes)
        self._levels = summing(self.places)
        inner = self.places[1:] - self.main
        pairs = (self.places[:, None] * self.border + inner).reshape(-1, rows)
        self._pairs = summing(pairs, sum(self.sizes) * self.border)

    def on_rows(self, effects: Floats) -> Floats:
        return np.asarray(sum(effects.take(own, axis=1) for own in self.places))

    def totals(self, values: Floats) -> Floats:
        """Of each level's rows."""
        return np.asarray((self._levels @ values.T).T)

    def cross_totals(self, values: Floats) -> Floats:
        """Of the rows that each level shares with each level of the border."""
        return np.asarray((self._pairs @ values.T).T).reshape(len(values), len(self.grouping), self.border)


class Curvature:
    """H, with the largest grouping eliminated."""

    def __init__(self, intercepts: Intercepts, scales: Floats, weights: Floats) -> None:
        self._intercepts, self._scales, main = intercepts, scales, intercepts.main
        self._diagonal = 1 + (scales**2 * intercepts.totals(weights))[:, :main]
        shared = intercepts.cross_totals(weights) * scales[:, :, None] * scales[:, None, main:]
        self._cross = shared[:, :main] / self._diagonal[..., None]
        self._inverse, log_border = invert(
            np.eye(intercepts.border) + shared[:, main:] - shared[:, :main].mT @ self._cross
        )
        self.log_determinant: Floats = np.log(self._diagonal).sum(axis=1) + log_border

    def solve(self, vectors: Floats) -> Floats:
        first, rest = np.split(vectors, [self._intercepts.main], axis=1)
        rest = times(self._inverse, rest - times(self._cross.mT, first))
        return np.hstack([first / self._diagonal - times(self._cross, rest), rest])

    def variances(self) -> Floats:
        """The diagonal of H⁻¹."""
        first = 1 / self._diagonal + np.vecdot(self._cross @ self._inverse, self._cross)
        return np.hstack([first, self._inverse.diagonal(0, 1, 2)])

    def reach(self) -> Floats:
        """Groupings by models by rows: each row's column of H⁻¹Z', at the row's own levels."""
        (first, *others), main = self._intercepts.places, self._intercepts.main
        mixed, own = -self._cross @ self._inverse, self.variances()
        inverse = [[own[:, first], *(mixed[:, first, other - main] for other in others)]]
        for one, beside in zip(others, inverse[0][1:], strict=True):
            inverse.append([beside, *(self._inverse[:, one - main, other - main] for other in others)])
        scales = [self._scales[:, place[:1]] for place in self._intercepts.places]
        return np.array(
            [sum(part * scale for part, scale in zip(row, scales, strict=True)) for row in inverse]
        )
