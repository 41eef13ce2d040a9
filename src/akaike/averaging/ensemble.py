"""The models that an average runs over, with their estimates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.averaging.combine import Votes
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import Estimable, Estimates
from akaike.boundary.fits import Fits
from akaike.boundary.model import FittedModel
from akaike.boundary.quantities import Predictive, Quantity, Targets
from akaike.parallel import in_parallel, pieces
from akaike.ranking.criteria import akaike_weights
from akaike.ranking.rank import criterion_of
from akaike.ranking.records import Ranking
from akaike.ranking.selection import MOST_LISTED, best_first

NEGLIGIBLE = 1e-8  # the most weight that all the models left out can have between them
RARE_TERM = 1e-2  # below this summed weight, a conditional average needs the term's own best models
SAMPLED, SAMPLED_ALONE = 8192, 32768  # beside a pooled model, and without one
MOST_COVARIANCES = 1 << 26  # numbers, in all the models together


class Members(NamedTuple):
    space: Estimable
    estimates: Estimates
    weights: Floats
    deltas: Floats  # minus twice the weights' logarithms, but for a constant; these never underflow

    def take(self, models: Ints | Bools) -> "Members":
        return Members(self.space, self.estimates.take(models), self.weights[models], self.deltas[models])

    @property
    def stand_in(self) -> "Members | None":
        """The same models with finite estimates, where their space has such."""
        finite = cast(Predictive, self.space).stand_ins(self.estimates)
        return self._replace(estimates=finite) if finite else None

    def votes(self, make: Callable[["Members"], Targets]) -> Votes:
        finite = self.stand_in
        return Votes(make(self), self.weights, self.weights, finite and make(finite))

    def own(self, quantity: Quantity) -> Quantity | None:
        """Its space's version of a quantity, or of the one that stands in for it."""
        offered = {(q.name, q.level): q for q in cast(Predictive, self.space).quantities}
        return offered.get((quantity.name, quantity.level)) or offered.get(
            (quantity.stand_in, quantity.level)
        )


@dataclass(frozen=True)
class Ensemble:
    """Members come best first.

    When very many linear models matter, `pooled` has the exact mean and covariance of them all, and the
    members are a systematic sample in proportion to weight, which serves only for the tail areas. Other
    models are sampled likewise, and only where their covariances would not fit in memory.
    """

    members: list[Members]
    count: int = 1  # of the models averaged, those too light to evaluate included
    pooled: Members | None = None
    summed_weights: Floats | None = None  # of each term, where pooled

    def __len__(self) -> int:
        return sum(len(members.weights) for members in self.members)

    def offering(self, quantity: Quantity) -> "Ensemble":
        members = [members for members in self.members if members.own(quantity)]
        if len(members) < len(self.members):
            weights = relative_weights([m.deltas for m in members])
            members = [m._replace(weights=own) for m, own in zip(members, weights, strict=True)]
        return replace(self, members=members)

    def thinned(self, most: int) -> "Ensemble":
        """The leading models and a sample of the rest, where a picture is all that is wanted."""
        if len(self) <= most:
            return self
        index, shares = systematic_sample(np.concatenate([m.weights for m in self.members]), most)
        weights = np.bincount(index, shares, len(self)).astype(float)
        ends = np.cumsum([len(members.weights) for members in self.members])
        reweighted = (
            members._replace(weights=own, deltas=-2 * np.log(own)).take(own > 0)
            for members, own in zip(self.members, np.split(weights, ends[:-1]), strict=True)
        )
        return replace(self, members=[members for members in reweighted if len(members.weights)])


def gather(
    candidates: Candidates, fits: Fits, ranking: Ranking, cut: Mapping[str, float], threads: int = 1
) -> Ensemble:
    """`cut` is the config's `average_over`."""
    deltas = criterion_of(ranking).scores(candidates, fits)
    deltas -= deltas.min()
    _cut_off(deltas, cut)
    weights, reach = akaike_weights(deltas), 2 * np.log(len(deltas) / NEGLIGIBLE)
    matters, count = deltas < reach, int(np.isfinite(deltas).sum())
    pooled, summed, first = None, None, candidates.spaces[0]
    light = {term.term for term in ranking.importance if term.summed_weight < RARE_TERM and term.models}
    rare = (candidates.holding(t) for t, term in enumerate(candidates.terms) if str(term) in light)
    heavy = np.count_nonzero(matters)
    can_pool = isinstance(first, Estimable) and first.can_pool
    is_bulky = heavy * fits.parameters.shape[1] ** 2 > MOST_COVARIANCES
    if heavy > MOST_LISTED and candidates.subsets and (can_pool or is_bulky):
        if isinstance(first, Estimable) and can_pool:
            pooled = Members(first, first.pooled(candidates.subsets, fits, weights), np.ones(1), np.zeros(1))
            summed = candidates.subsets.sums(weights)
        spare = np.array([np.argmin(np.where(holds, deltas, np.inf)) for holds in rare], dtype=np.intp)
        index, shares = systematic_sample(weights, SAMPLED if can_pool else SAMPLED_ALONE)
        spare = np.setdiff1d(spare[weights[spare] > 0], index)
        index, weights = np.append(index, spare), np.append(shares, weights[spare])
        deltas = -2 * np.log(weights)
    else:
        for holds in rare:
            matters |= holds & (deltas < deltas[holds].min() + reach)
        index = np.flatnonzero(matters if candidates.subsets else np.isfinite(deltas))
        index = index[np.argsort(deltas[index], kind="stable")]
        weights, deltas = weights[index], deltas[index]

    def estimate(piece: slice) -> list[Members]:
        members = []
        for at, space, included in candidates.batches(index[piece]):
            space = cast(Estimable, space)
            estimates = space.estimates(included, fits.take(index[piece][at]), ranking.quasi_c_hat)
            members.append(Members(space, estimates, weights[piece][at], deltas[piece][at]))
        return members

    parts = in_parallel(estimate, pieces(len(index), first.chunk_size), threads)
    return Ensemble([members for part in parts for members in part], count, pooled, summed)


def alone(model: FittedModel, ranking: Ranking) -> Ensemble:
    space = cast(Estimable, model.space)
    estimates = space.estimates(model.included, model.fit, ranking.quasi_c_hat)
    return Ensemble([Members(space, estimates, np.ones(1), np.zeros(1))])


def relative_weights(deltas: list[Floats]) -> list[Floats]:
    """With 1 for the best of these models, however far it is from the best of all."""
    least = min((part.min() for part in deltas if part.size), default=np.inf)
    return [np.exp(0.5 * (least - part)) if np.isfinite(least) else np.zeros(len(part)) for part in deltas]


def systematic_sample(weights: Floats, size: int) -> tuple[Ints, Floats]:
    """Models and the weights that they stand for. Half are the leading models, which keep their own."""
    count = size // 2
    rest = np.negative(weights)
    leading = best_first(rest, count)
    np.negative(rest, out=rest)[leading] = 0
    cumulative = np.cumsum(rest, out=rest)
    if not cumulative[-1]:
        return leading, weights[leading]
    # Even steps would keep pace with the doubling order, so each is jittered within its stratum.
    marks = (np.arange(count) + np.random.default_rng(0).random(count)) * cumulative[-1] / count
    index = np.concatenate([leading, np.searchsorted(cumulative, marks)])
    return index, np.concatenate([weights[leading], np.full(count, cumulative[-1] / count)])


def _cut_off(deltas: Floats, cut: Mapping[str, float]) -> None:
    if "delta" in cut:
        deltas[(deltas >= cut["delta"]) & (deltas > 0)] = np.inf
    elif "weight" in cut:
        ordered = np.sort(deltas)
        last = int(np.searchsorted(np.cumsum(akaike_weights(ordered)), cut["weight"]))
        deltas[deltas > ordered[min(last, len(ordered) - 1)]] = np.inf
