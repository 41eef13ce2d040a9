"""Responses simulated from the best model, conditional on its random effects, as in DHARMa."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.model import Diagnosable
from akaike.boundary.predictors import thinned

DRAWS = 250
MOST_ROWS = 10_000
TAIL_DRAWS, MOST_TAIL_ROWS = 1000, 1000


@dataclass(frozen=True)
class Simulation:
    """Large data are thinned to `rows`."""

    model: Diagnosable
    rows: Ints
    observed: Floats
    draws: Floats  # by rows; overdispersed under a quasi criterion
    plain_draws: Floats  # never overdispersed
    pearson: Floats  # of the draws
    quantiles: Floats  # of each observation among its draws, with ties broken at random


def simulate(model: Diagnosable, c_hat: float, seed: int) -> Simulation:
    rng, rows = np.random.default_rng([seed, 0]), thinned(len(model.space.table), MOST_ROWS)
    observed, (draws, pearson) = model.space.response.y[rows], model.draws(rng, rows, DRAWS, c_hat)
    below, ties = (draws < observed).sum(axis=0), (draws == observed).sum(axis=0)
    quantiles = (below + rng.random(len(rows)) * (ties + 1)) / (DRAWS + 1)
    plain = model.draws(rng, rows, DRAWS, 1)[0] if c_hat > 1 else draws
    return Simulation(model, rows, observed, draws, plain, pearson, quantiles)


def overdispersion_p(model: Diagnosable, ratio: float, seed: int) -> float:
    """The chance of so large a Pearson ratio, where counts are too skewed for chi-square.

    The draws are not refitted, so what their totals explain is taken out, as a fit would take it.
    """
    rows = thinned(len(model.space.table), MOST_TAIL_ROWS)
    draws, pearson = model.draws(np.random.default_rng([seed, 2]), rows, TAIL_DRAWS, 1)
    matched = np.column_stack([np.ones(TAIL_DRAWS), draws.sum(axis=1)])
    ratios = np.square(pearson).mean(axis=1)
    noise = ratios - matched @ np.linalg.lstsq(matched, ratios)[0]
    return float(np.mean(noise * np.sqrt(len(rows) / model.residual_df) >= ratio - 1))
