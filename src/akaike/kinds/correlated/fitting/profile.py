"""Maximises a working model's likelihood over theta, with the coefficients and sigma profiled out."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import best_of
from akaike.kinds.correlated.fitting.lattice import POINTS
from akaike.kinds.correlated.fitting.working import WorkingModel
from akaike.solvers.newton import Optimum, Point, maximise

STEP = 2e-3
MOST_PEAKS = 3
PEAK_REACH, PEAK_REACH_A_ROW = 5.0, 0.03  # how far below the best start another peak is still climbed
LATTICE_DOUBT = 2e-4  # between polynomials of two degrees, the higher of which is far the more accurate


class Models(NamedTuple):
    columns: Bools
    moving: Bools  # the parameters of theta that each has
    replicate: Ints
    tolerance: float  # on the log-likelihood

    def take(self, models: Ints) -> "Models":
        return Models(self.columns[models], self.moving[models], self.replicate[models], self.tolerance)


@cache
def stencil(size: int) -> Floats:
    """The centre, a step up and a step down each axis, and a step up and down each pair of axes."""
    axes = np.eye(size)
    pairs = np.array([axes[i] + axes[j] for i, j in combinations(range(size), 2)]).reshape(
        -1 if size > 1 else 0, size
    )
    return np.asarray(STEP * np.concatenate([np.zeros((1, size)), axes, -axes, pairs, -pairs]))


def slopes(values: Floats, size: int) -> Floats:
    """From values on the stencil, along the second axis."""
    return (values[:, 1 : size + 1] - values[:, size + 1 : 2 * size + 1]) / (2 * STEP)


def peaks(working: WorkingModel, free: Bools) -> tuple[Ints, Floats]:
    """Starts for each model, at the peaks of a coarse scan that all share: their owners, and their theta."""
    scan = working.dependence.scan()
    heights = working.profile(working.scanned, free, np.zeros(len(free), dtype=np.intp))
    heights = np.nan_to_num(heights, nan=-np.inf, neginf=-np.inf)
    around = scipy.ndimage.maximum_filter(
        heights.reshape(-1, *scan.shape[:-1]), (1, 3, 3, 3, 1), mode="nearest"
    )
    heights[heights < around.reshape(heights.shape)] = -np.inf
    order = np.argsort(-heights, axis=1)[:, : MOST_PEAKS + bool(working.dependence.groupings)]
    best = np.take_along_axis(heights, order, axis=1)
    is_climbed = best > best[:, :1] - PEAK_REACH - PEAK_REACH_A_ROW * len(working.columns)
    is_climbed[:, 0] = True
    owner, rank = np.nonzero(is_climbed)
    return owner, scan.reshape(heights.shape[1], -1)[order[owner, rank]]


def climb(working: WorkingModel, models: Models, start: Floats, points: int) -> Optimum:
    """From these starts, on the lattice if there are `points`."""
    (free, moving, replicate, tolerance), size = models, start.shape[1]
    first, second = np.triu_indices(size, 1)

    def objective(theta: Floats, which: Ints) -> Point:
        moments = working.moments(theta[:, None] + stencil(size), replicate[which], points)
        values = working.profile(moments, free[which], replicate[which])
        falls = (values[:, :1] - values[:, 1:]) / STEP**2
        own = falls[:, :size] + falls[:, size : 2 * size]
        both = falls[:, 2 * size : 2 * size + len(first)] + falls[:, 2 * size + len(first) :]
        information = own[:, :, None] * np.eye(size)
        shared = 0.5 * (both - own[:, first] - own[:, second])
        information[:, first, second] = information[:, second, first] = shared
        return Point(values[:, 0], slopes(values, size), information)

    if not size:
        point = objective(start, np.arange(len(start)))
        return Optimum(start, point.value, point.information, np.isfinite(point.value))
    return maximise(objective, start, moving, tolerance)


def maximum(
    working: WorkingModel, models: Models, start: Floats | None, points: int = POINTS
) -> tuple[Optimum, Floats]:
    """Each model's best theta, and its cross products there. Without a start, every peak is climbed."""
    free, _, replicate, tolerance = models
    points *= working.is_worth_sharing(len(free))
    owner, start = peaks(working, free) if start is None else (np.arange(len(free)), start)
    found = climb(working, models.take(owner), start, points)
    found = found.take(best_of(owner, found.value, found.converged))
    grams = working.moments(found.parameters[:, None], replicate, points).grams[:, 0]
    if not points:
        return found, grams
    coarser = working.profile(
        working.moments(found.parameters[:, None], replicate, points - 2), free, replicate
    )
    is_close = np.abs(coarser[:, 0] - found.value) < max(LATTICE_DOUBT, 50 * tolerance)
    if (again := np.flatnonzero(~is_close | ~found.converged)).size:
        exact = climb(working, models.take(again), found.parameters[again], 0)
        for field, values in zip(found, exact, strict=True):
            field[again] = values
        grams[again] = working.moments(exact.parameters[:, None], replicate[again]).grams[:, 0]
    return found, grams
