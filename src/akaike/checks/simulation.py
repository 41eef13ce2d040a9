"""Responses simulated from the best model, conditional on its random effects, as in DHARMa."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.averaging.predictors import thinned
from akaike.checks.subject import Subject
from akaike.kinds.regression.estimation.model import FittedModel

DRAWS = 250
MOST_ROWS = 10_000
LARGEST_LEVERAGE = 0.6


@dataclass(frozen=True)
class Simulation:
    """Large data are thinned to `rows`."""

    rows: Ints
    observed: Floats
    draws: Floats  # by rows; overdispersed under a quasi criterion
    plain_draws: Floats  # never overdispersed
    pearson: Floats  # of the draws
    quantiles: Floats  # of each observation among its draws, with ties broken at random


def simulate(subject: Subject, seed: int) -> Simulation:
    model, rng = subject.best, np.random.default_rng([seed, 0])
    blueprint, rows = model.blueprint, thinned(subject.candidates.n, MOST_ROWS)
    sides = [side if side.shape[1] == 1 else side[:, rows] for side in model.sides]
    eta = np.broadcast_to(
        (_unshrunk(model) if blueprint.groupings else model.eta)[:, rows], (DRAWS, len(rows))
    )
    observed, trials = blueprint.response.y[rows], blueprint.response.trials
    trials = None if trials is None else trials[rows]
    draws = blueprint.distribution.simulate(rng, eta, trials, sides, subject.ranking.c_hat)
    below, ties = (draws < observed).sum(axis=0), (draws == observed).sum(axis=0)
    quantiles = (below + rng.random(len(rows)) * (ties + 1)) / (DRAWS + 1)
    plain = blueprint.distribution.simulate(rng, eta, trials, sides) if subject.ranking.c_hat > 1 else draws
    return Simulation(
        rows, observed, draws, plain, blueprint.distribution.pearson(draws, trials, eta[:1], sides), quantiles
    )


def _unshrunk(model: FittedModel) -> Floats:
    """Each row has pulled its group's effect towards itself, which would make its residual too small."""
    reach, leverage = 3 * model.blueprint.mean.unit, np.minimum(model.leverage, LARGEST_LEVERAGE)
    working = model.batch.slopes(model.eta, model.sides).score / np.maximum(
        model.weights, 1e-8 * model.weights.max()
    )
    eta = model.eta - (1 / np.sqrt(1 - leverage) - 1) * working.clip(-reach, reach)
    return np.asarray(
        np.maximum(eta, 0.5 * model.eta) if model.blueprint.distribution.needs_positive_eta else eta
    )
