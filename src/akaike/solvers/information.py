"""Aliasing and separation, found from a likelihood's information.

The yardstick is its capacity: the information at a point where no row is near certainty. A direction that
has none even there is aliased. One that has lost it all at the optimum has run off to infinity.
"""

from collections.abc import Callable

import numpy as np

from akaike.arrays import Bools, Floats, any_of
from akaike.solvers.linalg import cholesky, masked, null_projector
from akaike.solvers.newton import Optimum, Point, ascent

ALIASED_SHARE = 1e-11  # of the largest capacity
LOST_SHARE = 2e-5  # of a direction's capacity
LONG_STEP = 1e-4  # squared, in standard errors at the origin


def times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(matrices, vectors[:, None]))


def dependent(capacity: Floats, free: Bools) -> Bools:
    """Models by parameters: those that repeat earlier ones."""
    return cholesky(_scaled(capacity), free, ALIASED_SHARE)[1]


def flat_directions(capacity: Floats, active: Bools) -> Floats:
    """Each model's projector onto the directions that the data cannot tell apart."""
    return null_projector(masked(_scaled(capacity), active), ALIASED_SHARE)


def runs_away(found: Optimum, free: Bools, capacity: Floats, evaluate: Callable[[Floats], Point]) -> Bools:
    """A steep but finite fit may lose as much information, but there Newton's next step is short."""
    is_lost = _lacks(found.information, capacity * LOST_SHARE, free)
    if (suspects := np.flatnonzero(is_lost & found.converged)).size:
        at, own = evaluate(found.parameters[suspects]), free[suspects]
        step = ascent(at.gradient, at.information, own).step
        is_long = np.vecdot(times(capacity, step), step) > LONG_STEP
        is_lost[suspects] = is_long | _lacks(at.information, capacity * 100 * ALIASED_SHARE, own)
    return is_lost & found.converged


def lost_directions(information: Floats, capacity: Floats, free: Bools) -> Floats:
    """For models that have run away, the projector onto the directions in which they did."""
    counts = (np.linalg.eigvalsh(masked(information - LOST_SHARE * capacity, free)) < 0).sum(axis=1)
    vectors = np.linalg.eigh(masked(information, free))[1]
    return np.asarray(
        (vectors * (np.arange(free.shape[1]) < np.maximum(counts, 1)[:, None])[:, None]) @ vectors.mT
    )


def _lacks(information: Floats, least: Floats, free: Bools) -> Bools:
    return any_of(cholesky(information - least, free)[1])


def _scaled(capacity: Floats) -> Floats:
    return np.asarray(capacity / capacity.diagonal(0, 1, 2).max(axis=1, initial=1)[:, None, None])
