"""Gauss-Hermite rules for the mean of a function of a standard normal variable."""

from functools import cache

import numpy as np

from akaike.arrays import Floats


@cache
def normal_rule(count: int) -> tuple[Floats, Floats]:
    """The nodes, and weights that total 1."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
