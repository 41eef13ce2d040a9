"""Cubic regression splines, plain and cyclic (Wood 2017, Generalized Additive Models, 5.3.1 and 5.3.2).

The coefficients β are the curve's values at the knots. A continuous slope ties its second derivatives δ there
to them, by Bδ = Dβ, and the integral of the squared second derivative is then β'D'B⁻¹Dβ.
"""

import numpy as np

from akaike.arrays import Floats
from akaike.design.splines import Spline


class CubicSpline(Spline):
    """Straight beyond its outer knots or, given the `ends` of a cycle, the same at both."""

    def __init__(self, points: Floats, size: int, ends: tuple[float, float] | None = None) -> None:
        distinct = np.unique(np.append(points, ends or ()))
        self.size, self._is_cyclic = min(size, len(distinct)), ends is not None
        self._start, self._width = distinct[0], np.ptp(distinct)
        self._knots = np.quantile((distinct - self._start) / self._width, np.linspace(0, 1, self.size))
        count, gaps = self.size - self._is_cyclic, np.diff(self._knots)
        self._values = np.eye(count)[np.arange(self.size) % count]  # a cycle's last knot is its first
        left, right = self._values[:-1], self._values[1:]
        bends = ((left + right).T * gaps) @ (left + right) / 6 + np.diag(gaps @ (left + right)) / 6
        differences = -((right - left).T / gaps) @ (right - left)
        free = slice(None) if self._is_cyclic else slice(1, -1)
        curvatures = np.zeros((count, count))
        curvatures[free] = np.linalg.solve(bends[free, free], differences[free])
        self._curvatures = self._values @ curvatures
        self.penalty = differences[free].T @ curvatures[free]
        self.unpenalised = np.ones((count, 1)) if self._is_cyclic else self._knots[:, None] ** [0, 1]

    def columns(self, points: Floats) -> Floats:
        x = (points[:, 0] - self._start) / self._width
        x = x % 1 if self._is_cyclic else x
        piece = np.clip(np.searchsorted(self._knots, x) - 1, 0, self.size - 2)
        gap = np.diff(self._knots)[piece]
        along = (x - self._knots[piece]) / gap
        columns = np.zeros((len(x), len(self.penalty)))
        for knot, share in ((piece, 1 - along), (piece + 1, along)):
            inside = np.clip(share, 0, 1)
            cubic = inside**3 + 3 * inside**2 * (share - inside)  # its tangent, beyond the outer knots
            columns += share[:, None] * self._values[knot]
            columns += ((cubic - share) * gap**2 / 6)[:, None] * self._curvatures[knot]
        return columns
