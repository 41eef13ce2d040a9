"""The models that an average runs over, with their estimates."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import Estimable, Estimates
from akaike.boundary.fits import Fits
from akaike.boundary.model import FittedModel
from akaike.parallel import in_parallel, pieces
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.rank import criterion_of
from akaike.ranking.records import Ranking
from akaike.ranking.selection import MOST_LISTED, best_first

NEGLIGIBLE = 1e-8  # the most weight that all the models left out can have between them
RARE_TERM = 1e-2  # below this summed weight, a conditional average needs the term's own best models
SAMPLED = 8192


class Members(NamedTuple):
    space: Estimable
    estimates: Estimates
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
    first = candidates.spaces[0]
    is_huge = np.count_nonzero(matters) > MOST_LISTED
    if is_huge and candidates.subsets and isinstance(first, Estimable) and first.can_pool:
        pooled = first.pooled(candidates.subsets, fits, weights)
        index, weights = _systematic_sample(deltas, weights)
    else:
        rare = {term.term for term in ranking.importance if term.summed_weight < RARE_TERM and term.models}
        for holds in (candidates.holding(t) for t, term in enumerate(candidates.terms) if str(term) in rare):
            matters |= holds & (deltas < deltas[holds].min() + reach)
        index = np.flatnonzero(matters if candidates.subsets else np.isfinite(deltas))
        index = index[np.argsort(deltas[index], kind="stable")]
        weights = weights[index]

    def estimate(piece: slice) -> list[Members]:
        members = []
        for at, space, included in candidates.batches(index[piece]):
            chosen, space = index[piece][at], cast(Estimable, space)
            estimates = space.estimates(included, fits.take(chosen), ranking.quasi_c_hat)
            members.append(Members(space, estimates, weights[piece][at], deltas[chosen]))
        return members

    parts = in_parallel(estimate, pieces(len(index), first.chunk_size), threads)
    return Ensemble([members for part in parts for members in part], pooled)


def alone(model: FittedModel, ranking: Ranking) -> Ensemble:
    space = cast(Estimable, model.space)
    estimates = space.estimates(model.included, model.fit, ranking.quasi_c_hat)
    return Ensemble([Members(space, estimates, np.ones(1), np.zeros(1))])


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
