"""Whether detection differs between sites in ways that the model lacks, which biases the estimated state.

This is the score test for a random effect of the site on detection. The score in its variance is half the
second derivative of each site's likelihood in the log odds of detection, over that likelihood.
"""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Fits
from akaike.kinds.detection.goodness import fitted_like_replicates, p_value, simulated
from akaike.kinds.detection.likelihood import Likelihood, Observations

REPLICATES = 200
SHIFT = 0.05  # in the log odds, for central differences


def unevenness_p(likelihood: Likelihood, active: Bools, fit: Fits, seed: int) -> float | None:
    fit, move = fitted_like_replicates(likelihood, active, fit), np.zeros(likelihood.size)
    move[likelihood.detection.place] = SHIFT * likelihood.detection.constant

    def score(parameters: Floats, data: Observations) -> Floats:
        down, here, up = (likelihood.by_site(parameters + way * move, data) for way in (-1, 0, 1))
        return np.asarray((np.expm1(down - here) + np.expm1(up - here)).sum(axis=1) / SHIFT**2)

    values = simulated(score, likelihood, active, fit, np.random.default_rng([seed, 6]), REPLICATES)
    observed = score(fit.parameters[:, : likelihood.size], likelihood.observed)[0]
    return None if values is None else p_value(observed, values)
