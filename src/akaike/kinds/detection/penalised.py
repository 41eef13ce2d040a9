"""Finite fits, which lend their intervals to models with a chance at 0 or 1.

There the curvature vanishes, and says nothing of how far from that limit the truth may lie. A weak ridge
penalty brings the fit back to where it does. The estimates stay those of maximum likelihood.
"""

from dataclasses import dataclass, replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Estimates
from akaike.kinds.detection.fitting import cold_starts
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.limits import has_run_away, loose_parts
from akaike.kinds.detection.parts import THETA
from akaike.solvers.linalg import masked, pseudo_inverse
from akaike.solvers.newton import Point, maximise

SPREAD = 3.0  # the penalty is a normal density with this SD, for what one column adds to a linear predictor


@dataclass(frozen=True, kw_only=True)
class AtLimit(Estimates):
    """Some of these models are. The others repeat their own estimates."""

    finite_parameters: Floats
    finite_covariance: Floats
    is_lent: Bools

    @property
    def finite(self) -> Estimates:
        own = self.included, self.active, self.finite_parameters, self.finite_covariance, self.residual_df
        runaway = None if self.runaway is None else self.runaway * ~self.is_lent[:, None, None]
        return Estimates(*own, self.uses_t, self.aliased, runaway)


def with_finite_fits(likelihood: Likelihood, found: Estimates, runaway: Floats, c_hat: float) -> AtLimit:
    """An abundance that has run away stays so, since the penalty alone would set its limit."""
    loose = [is_loose for name, is_loose in loose_parts(likelihood, runaway).items() if name != THETA]
    is_lent = np.any(loose, axis=0) & ~has_run_away(likelihood, found.parameters, runaway)
    parameters, covariance, free = found.parameters.copy(), found.covariance.copy(), found.active[is_lent]
    centre = cold_starts(likelihood)[0]
    # A rare level's column is large in its few rows, and is judged by those.
    squares = (part.matrix**2 for part in likelihood.parts.values())
    sizes = np.concatenate([(own**2).sum(axis=0) / np.maximum(own.sum(axis=0), 1) for own in squares])
    precision = sizes * c_hat / SPREAD**2

    def penalised(trial: Floats, models: Ints) -> Point:
        at, pull = likelihood.at(trial, likelihood.observed, 0 * models), precision * (trial - centre)
        value = at.value - 0.5 * np.vecdot(pull, trial - centre)
        return Point(value, at.gradient - pull, at.information + np.diag(precision))

    if is_lent.any():
        with np.errstate(all="ignore"):
            best = maximise(penalised, centre * free, free)
        parameters[is_lent] = best.parameters
        covariance[is_lent] = c_hat * pseudo_inverse(masked(best.information, free)) * free[:, None]
        is_lent[is_lent] = best.converged
    return AtLimit(
        **vars(replace(found, runaway=runaway)),
        finite_parameters=parameters,
        finite_covariance=covariance,
        is_lent=is_lent,
    )
