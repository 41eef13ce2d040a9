"""A quicker way up for large batches of Poisson and binomial models that start close to their optimum.

Newton's steps are taken in single precision, at half the cost. One pass in double precision then gives the
log-likelihood and proves the gradient flat. Whatever it does not prove takes the ordinary way.
"""

import numpy as np

from akaike.arrays import Floats
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.solvers.newton import Optimum, ascent, maximise

FEWEST_CELLS = 50_000  # models by rows
MOST_ROUGH_STEPS = 6
LONGEST_STEP = 2.0
# The last step uses a Hessian that is a few percent out of date, and its gain is wrong by as much.
PROVEN_GAIN, PROVEN_STEP = 2e-5, 2e-3


def suits(batch: Batch) -> bool:
    """Differences in a shape, and rescaled links, need double precision."""
    distribution = batch.blueprint.distribution
    is_simple = (
        distribution.has_default_link and not distribution.zero_part and not distribution.family.shapes
    )
    return is_simple and not batch.has_latent and len(batch) * len(batch.blueprint.matrices) >= FEWEST_CELLS


def maximise_quickly(batch: Batch, start: Floats) -> Optimum:
    everyone, exact = np.arange(len(batch)), DirectLikelihood(batch)
    parameters, information = _rough_steps(batch, start)
    value, gradient, _ = exact(parameters, everyone, with_information=False)
    up = ascent(gradient, information, batch.active)
    is_proven = (
        up.is_concave & (up.gain < PROVEN_GAIN) & (np.abs(up.step).max(axis=1, initial=0) < PROVEN_STEP)
    )
    optimum = Optimum(parameters + up.step, value + up.gain, information, is_proven & np.isfinite(value))
    if (rest := np.flatnonzero(~optimum.converged)).size:
        start = np.where((up.gain < 1)[:, None], parameters, start)[rest]
        for whole, part in zip(
            optimum, maximise(DirectLikelihood(batch.take(rest)), start, batch.active[rest]), strict=True
        ):
            whole[rest] = part
    return optimum


def _rough_steps(batch: Batch, start: Floats) -> tuple[Floats, Floats]:
    rough, parameters, todo = DirectLikelihood(batch, np.float32), start.copy(), np.arange(len(batch))
    for count in range(MOST_ROUGH_STEPS):
        point = rough(parameters[todo], todo)
        if count == 0:
            information = point.information
        else:
            information[todo] = point.information
        up = ascent(point.gradient, point.information, batch.active[todo])
        squared = np.vecdot(up.step, up.step)
        moves = up.is_concave & np.isfinite(squared)
        parameters[todo[moves]] += (up.step / np.maximum(np.sqrt(squared) / LONGEST_STEP, 1)[:, None])[moves]
        # Columns have unit size, so this is about the gain that the step leaves behind.
        if not len(todo := todo[moves & (up.gain * squared > PROVEN_GAIN)]):
            break
    return parameters, information
