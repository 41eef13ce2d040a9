"""Estimates that have run to a limit: a chance of 0 or 1, or an abundance without bound."""

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.fits import Trouble, flag
from akaike.kinds.detection import DETECTION
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.parts import THETA
from akaike.solvers.linalg import cholesky, masked

FLAT = 0.01  # information this low leaves a linear predictor with a standard error above 10
NOTABLE_SHARE = 1e-3  # of a flat direction, in one part
FAR_ABOVE = 20  # times the largest count
FLAGS = {"": Trouble.SEPARATED, THETA: Trouble.SHAPE_AT_LIMIT}


def levelled_out(likelihood: Likelihood, information: Floats, active: Bools) -> Floats:
    """For each model, a matrix that spans the directions in which its likelihood is flat.

    A direction is measured by how far it moves the linear predictors, so correlated columns are not flat.
    """
    whitening = np.linalg.inv(np.linalg.cholesky(masked(likelihood.gram, active))).mT
    values, vectors = np.linalg.eigh(whitening.mT @ masked(np.nan_to_num(information), active) @ whitening)
    vectors = vectors * (values < FLAT)[:, None]
    for part in likelihood.parts.values():
        own = vectors[:, part.place]
        own *= (own**2).sum(axis=(1, 2), keepdims=True) > NOTABLE_SHARE
    directions = whitening @ vectors
    return np.asarray(directions @ directions.mT)


def loose_parts(likelihood: Likelihood, flat: Floats) -> dict[str, Bools]:
    return {name: any_of(flat.diagonal(0, 1, 2)[:, p.place] > 0) for name, p in likelihood.parts.items()}


def has_run_away(likelihood: Likelihood, parameters: Floats, flat: Floats | None) -> Bools:
    """Whether abundance has gone to infinity, and detection to zero."""
    if flat is None or likelihood.is_occupancy:
        return np.zeros(len(parameters), dtype=bool)
    loose, highest = loose_parts(likelihood, flat), likelihood.parts[""].eta(parameters).max(axis=1)
    is_far = highest > np.log(FAR_ABOVE * likelihood.response.y.max())
    return np.asarray(loose[""] & loose[DETECTION] & is_far)


def limits_reached(likelihood: Likelihood, parameters: Floats, information: Floats, active: Bools) -> Ints:
    trouble = np.zeros(len(active), dtype=np.uint8)
    suspects = np.flatnonzero(any_of(cholesky(information - FLAT * likelihood.gram, active)[1]))
    if suspects.size:
        flat = levelled_out(likelihood, information[suspects], active[suspects])
        runaway = has_run_away(likelihood, parameters[suspects], flat)
        trouble[suspects] = flag(runaway, Trouble.RIDGE)
        for name, is_loose in loose_parts(likelihood, flat).items():
            is_told = runaway & (name in ("", DETECTION))
            trouble[suspects] |= flag(is_loose & ~is_told, FLAGS.get(name, Trouble.PART_AT_LIMIT))
    return trouble
