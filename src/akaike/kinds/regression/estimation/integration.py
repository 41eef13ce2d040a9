"""How far Laplace's approximation is out, for one fitted model.

Quadrature is imported where it is used, since it loads scipy.sparse and few runs need it.
"""

import numpy as np

from akaike.arrays import Floats
from akaike.design.groupings import is_one_intercept
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.solvers.newton import ascent

LARGEST_ERROR = 1.0  # of the log-likelihood
STEP = 1e-3


def errors(model: RowwiseFit, parameters: Floats | None = None) -> Floats:
    """What exact integration would add to the log-likelihood, for each grouping."""
    if not model.blueprint.is_approximated:
        return np.zeros(0)
    from akaike.kinds.regression.fitting.laplace.quadrature import laplace_errors

    return laplace_errors(model.batch, model.parameters if parameters is None else parameters)


def bias(model: RowwiseFit) -> float:
    """The most standard errors by which exact integration would move any estimate, to first order."""
    free = np.flatnonzero(model.estimates.covariance[0].diagonal() > 0)
    moved = [
        errors(model, model.parameters + STEP * (np.arange(model.parameters.size) == j)).sum() for j in free
    ]
    gradient = (np.array(moved) - errors(model).sum()) / STEP
    return float(np.sqrt(max(gradient @ model.estimates.covariance[0][np.ix_(free, free)] @ gradient, 0)))


def needs_quadrature(model: RowwiseFit) -> bool:
    """Whether it moves a Laplace fit's log-likelihood by over 1, there or a Newton step further on."""
    from akaike.kinds.regression.fitting.laplace.quadrature import QuadratureLikelihood

    if not (model.blueprint.is_approximated and is_one_intercept(model.blueprint.groupings)):
        return False
    at = QuadratureLikelihood(model.batch).evaluate(model.parameters, np.zeros(1, dtype=np.intp), model.eta)
    gap = (at.value + model.batch.constant() - model.fit.loglik)[0]
    free = model.estimates.active.copy()
    free[:, model.blueprint.slices.mean] &= ~model.blueprint.mean.is_penalised
    free[:, model.blueprint.slices.smooth] = False
    own = slice(model.blueprint.slices.size)  # a named set's fits are padded to its widest model
    gain = ascent(at.gradient, model.fit.information[:, own, own], free).gain[0]
    return bool(max(abs(gap), abs(gap + gain)) > LARGEST_ERROR)
