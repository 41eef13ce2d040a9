"""The models that an average runs over, with their estimates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.kinds.regression.estimation.estimates import Estimates, estimates_of
from akaike.kinds.regression.estimation.model import FittedModel
from akaike.kinds.regression.fitting.batch import observed_sample
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.least_squares import moments
from akaike.kinds.regression.fitting.sets import chunk_size
from akaike.kinds.regression.fitting.troubles import alias_floor
from akaike.parallel import in_parallel, pieces
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.rank import criterion_of
from akaike.ranking.records import Ranking
from akaike.ranking.selection import MOST_LISTED, best_first

NEGLIGIBLE = 1e-8  # the most weight that all the models left out can have between them
RARE_TERM = 1e-2  # below this summed weight, a conditional average needs the term's own best models
SAMPLED = 8192


class Members(NamedTuple):
    estimates: Estimates
    included: Bools
    weights: Floats
    deltas: Floats


@dataclass(frozen=True)
class Ensemble:
    """Members come best first.

    When very many linear models matter, `pooled` has the exact mean and covariance of them all, and the
    members are a systematic sample in proportion to weight, which serves only for the tail areas.
    """

    members: list[Members]
    pooled: Estimates | None = None

    def __len__(self) -> int:
        return sum(len(members.weights) for members in self.members)


def gather(candidates: Candidates, fits: Fits, ranking: Ranking, threads: int = 1) -> Ensemble:
    deltas = criterion_of(ranking).scores(candidates, fits)
    deltas -= deltas.min()
    weights, reach = akaike_weights(deltas), 2 * np.log(len(deltas) / NEGLIGIBLE)
    matters, pooled = deltas < reach, None
    blueprint = candidates.blueprints[0]
    if (
        np.count_nonzero(matters) > MOST_LISTED
        and blueprint.is_least_squares
        and blueprint.distribution.link.name == "identity"
    ):
        pooled = _pooled(candidates, fits, weights)
        index, weights = _systematic_sample(deltas, weights)
    else:
        rare = {term.term for term in ranking.importance if term.summed_weight < RARE_TERM and term.models}
        for holds in (candidates.holding(t) for t, term in enumerate(candidates.terms) if str(term) in rare):
            matters |= holds & (deltas < deltas[holds].min() + reach)
        index = np.flatnonzero(matters if candidates.subsets else np.isfinite(deltas))
        index = index[np.argsort(deltas[index], kind="stable")]
        weights = weights[index]

    def estimate(piece: slice) -> list[Members]:
        return [
            Members(
                estimates_of(blueprint, included, fits.take(chosen), ranking.quasi_c_hat),
                included,
                weights[piece][at],
                deltas[chosen],
            )
            for at, blueprint, included in candidates.batches(index[piece])
            for chosen in [index[piece][at]]
        ]

    parts = in_parallel(estimate, pieces(len(index), chunk_size(blueprint)), threads)
    return Ensemble([members for part in parts for members in part], pooled)


def alone(model: FittedModel, ranking: Ranking) -> Ensemble:
    estimates = estimates_of(model.blueprint, model.included, model.fit, ranking.quasi_c_hat)
    return Ensemble([Members(estimates, model.included, np.ones(1), np.zeros(1))])


def _systematic_sample(deltas: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """Overwrites `weights`. The leading models keep their own."""
    leading = best_first(deltas, SAMPLED // 2)
    own = weights[leading]
    weights[leading] = 0
    cumulative, count = np.cumsum(weights, out=weights), SAMPLED // 2
    # Even steps would keep pace with the doubling order, so each is jittered within its stratum.
    marks = (np.arange(count) + np.random.default_rng(0).random(count)) * cumulative[-1] / count
    index = np.concatenate([leading, np.searchsorted(cumulative, marks)])
    return index, np.concatenate([own, np.full(count, cumulative[-1] / count)])


def _pooled(candidates: Candidates, fits: Fits, weights: Floats) -> Estimates:
    assert candidates.subsets is not None
    blueprint = candidates.blueprints[0]
    grams, centre = moments(blueprint, observed_sample(blueprint))
    residual_df = candidates.n + 1 - fits.k
    doubling = Doubling(candidates.subsets, blueprint.mean, grams, alias_floor(blueprint.mean))
    covariance = doubling.pooled_products(weights, residual_df)
    parameters = -covariance[-1]
    covariance -= np.outer(parameters, parameters)
    parameters[0] += centre[0]
    active = blueprint.active(blueprint.every_term)
    return Estimates(
        blueprint, active, parameters[None], covariance[None], residual_df[-1:].astype(float), True
    )
