"""The cumulative logit's likelihood (McCullagh 1980).

P(y <= j) = F(cut j - eta). For the logistic F, a row's chance is the product of three factors: that of not
lying above its category, that of not lying below it, and 1 - exp(-gap) for the gap between its two cuts.
The parameters are the slopes, the first cut and the gaps, in which the log-likelihood is concave.
"""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.solvers.linalg import CrossProducts

LARGEST = 300.0  # whose exponential can still be squared


class Tails(NamedTuple):
    """Models by rows: the chances of lying above and below the row's own category."""

    above: Floats
    below: Floats
    value: Floats  # of the first two factors


def bounds(steps: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """Each row's lower and upper cut."""
    cuts = np.full((len(steps), steps.shape[1] + 2), np.inf)
    cuts[:, 0], cuts[:, 1:-1] = -np.inf, steps.cumsum(axis=1)
    if len(codes) == 1:
        return cuts.take(codes[0], axis=1), cuts.take(codes[0] + 1, axis=1)
    return np.take_along_axis(cuts, codes, 1), np.take_along_axis(cuts, codes + 1, 1)


def tails(eta: Floats, lower: Floats, upper: Floats) -> Tails:
    over, under = np.exp(np.minimum(eta - upper, LARGEST)), np.exp(np.minimum(lower - eta, LARGEST))
    one, other = 1 + over, 1 + under
    return Tails(over / one, under / other, -np.log(one * other))


def gap_terms(steps: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """The third factor's logarithm over all rows, its gradient and its curvature, for the steps."""
    inner = np.column_stack([np.zeros(len(counts)), counts[:, 1:-1]])
    gaps = np.where(inner > 0, steps, 1)
    rate = 1 / np.expm1(gaps)
    return np.vecdot(inner, np.log(-np.expm1(-gaps))), inner * rate, inner * rate * (1 + rate)


def by_step(above: Floats, below: Floats, codes: Ints, steps: int) -> Floats:
    """Models by steps: the sums over the rows whose upper cut, and whose lower cut, holds each step."""
    holds = codes[..., None] >= np.arange(steps + 1)
    if len(codes) == 1:
        held = holds[0].astype(float)
        return np.asarray(above @ held[:, :-1] + below @ held[:, 1:])
    return np.asarray(above[:, None] @ holds[..., :-1] + below[:, None] @ holds[..., 1:])[:, 0]


def information(products: CrossProducts, upper: Floats, lower: Floats, codes: Ints, steps: int) -> Floats:
    """Of the first two factors, from the logistic densities at each row's cuts."""
    columns, width = products.columns, products.columns.shape[1]
    found = np.empty((len(upper), width + steps, width + steps))
    found[:, :width, :width] = products.gram(upper + lower)
    totals = np.empty((len(upper), steps))
    for step in range(steps):
        weights = upper * (codes >= step) + lower * (codes > step)
        found[:, width + step, :width] = found[:, :width, width + step] = -(weights @ columns)
        totals[:, step] = weights.sum(axis=1)
    found[:, width:, width:] = totals[:, np.maximum.outer(np.arange(steps), np.arange(steps))]
    return found
