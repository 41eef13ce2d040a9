"""Responses simulated from the best model, conditional on its random effects, as in DHARMa."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.averaging.predictors import thinned
from akaike.checks.subject import Subject

DRAWS = 250
MOST_ROWS = 10_000
LARGEST_LEVERAGE = 0.6


@dataclass(frozen=True)
class Simulation:
    """Large data are thinned to `rows`."""

    rows: Ints
    observed: Floats
    draws: Floats  # by rows
    pearson: Floats  # of the draws
    quantiles: Floats  # of each observation among its draws, with ties broken at random


def simulate(subject: Subject, seed: int) -> Simulation:
    model, rng = subject.best, np.random.default_rng([seed, 0])
    blueprint, rows = model.blueprint, thinned(subject.candidates.n, MOST_ROWS)
    eta, sides = model.eta, [side if side.shape[1] == 1 else side[:, rows] for side in model.sides]
    if blueprint.groupings:
        # Each row has pulled its group's effect towards itself, which would make its residual too small.
        leverage = np.minimum(model.leverage, LARGEST_LEVERAGE)
        working = model.batch.slopes(eta, model.sides).score / np.maximum(
            model.weights, 1e-8 * model.weights.max()
        )
        undone = eta - (1 / np.sqrt(1 - leverage) - 1) * np.clip(
            working, *np.array([-3, 3]) * blueprint.mean.unit
        )
        eta = np.where(
            blueprint.distribution.link.inverse(undone) * blueprint.distribution.link.inverse(eta) > 0,
            undone,
            eta,
        )
    eta = np.broadcast_to(eta[:, rows], (DRAWS, len(rows)))
    observed, trials = blueprint.response.y[rows], blueprint.response.trials
    trials = None if trials is None else trials[rows]
    draws = blueprint.distribution.simulate(rng, eta, trials, sides, subject.ranking.c_hat)
    below, ties = (draws < observed).sum(axis=0), (draws == observed).sum(axis=0)
    quantiles = (below + rng.random(len(rows)) * (ties + 1)) / (DRAWS + 1)
    return Simulation(
        rows, observed, draws, blueprint.distribution.pearson(draws, trials, eta[:1], sides), quantiles
    )
