"""Means over the fitted rows at each setting of a grid, and averages of weighted sums of them.

Effects, means, contrasts and curves differ only in the grid and in the matrix of weights.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, cast

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.combine import Votes, average
from akaike.averaging.ensemble import Ensemble, Members, relative_weights
from akaike.averaging.records import Band, blank, joined
from akaike.boundary.estimates import Estimates, holders, is_loose
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Predictive, Quantity, Targets, on_link_scale
from akaike.families.links import LINKS, Link
from akaike.parallel import pieces

TILE_CELLS = 1 << 22
MOSTLY, AT_LIMIT = 0.6, 1e-4


class _Patch(NamedTuple):
    """Some models of one space, on the grid."""

    members: Members
    quantity: Quantity
    means: Means
    stand_in: "_Patch | None" = None

    def votes(self, make: Callable[["_Patch"], Targets], interval_weights: Floats) -> Votes:
        return Votes(
            make(self), self.members.weights, interval_weights, self.stand_in and make(self.stand_in)
        )

    @property
    def space(self) -> Predictive:
        return cast(Predictive, self.members.space)

    def holding(self, columns: Collection[str]) -> Bools:
        """The models in which all these columns act through one term."""
        included = self.members.estimates.included
        holds = np.zeros(len(included), dtype=bool)
        for term, together in self.space.acting_together(self.quantity).items():
            if set(columns) <= set(together):
                holds |= holders(self.space, included, term)
        return holds


class Surface:
    def __init__(self, ensemble: Ensemble, quantity: Quantity, grid: Grid, confidence: float) -> None:
        self._grid, self._confidence = grid, confidence
        self._patches = [patch for members in ensemble.members for patch in _patches(members, quantity, grid)]
        self._pooled = ensemble.pooled and next(_patches(ensemble.pooled, quantity, grid))
        observed = self._patches[0].space.observed(quantity) if self._patches else None
        self._reach = np.inf if observed is None else float(np.ptp(observed))

    def means(self) -> Band:
        """Their intervals are on each model's link scale."""
        if not self._patches:
            return blank(len(self._grid.settings))
        votes = [p.votes(_mean_targets, p.members.weights) for p in self._patches]
        exact = self._pooled and _mean_targets(self._pooled)
        return average(votes, exact, self._confidence, self._reach)

    def contrasts(self, weights: Floats, moved: Sequence[str], scale: Link | None = None) -> Band:
        """Targets by settings. The means are first put on `scale`, and `moved` are the columns that differ.

        A model without the grid's term says that the contrast is exactly zero, which would shrink the
        interval of a weak effect to nothing. So only the others set it.
        """
        if not self._patches:
            return blank(len(weights))
        columns = [predictor.name for predictor in self._grid.predictors]
        shares = relative_weights(
            [np.where(p.holding(columns), p.members.deltas, np.inf) for p in self._patches]
        )
        patches = [_on_scale(p, scale) if scale else p for p in self._patches]
        cells = sum(patch.members.estimates.parameters.size for patch in patches)
        bands = []
        for tile in pieces(len(weights), TILE_CELLS // max(cells, 1)):
            make = partial(_contrast_targets, weights=weights[tile], moved=moved)
            votes = [patch.votes(make, share) for patch, share in zip(patches, shares, strict=True)]
            exact = self._pooled and make(self._pooled)
            bands.append(average(votes, exact, self._confidence, np.inf if scale else self._reach))
        band = joined(bands)
        return replace(band, lower=np.minimum(band.lower, band.fit), upper=np.maximum(band.upper, band.fit))


def rescaled(means: Means, link: Link) -> Means:
    is_possible = (means.value >= link.lowest) & (means.value <= link.highest)
    inside = np.where(is_possible, np.clip(means.value, link.lowest + 1e-150, link.highest - 1e-15), np.nan)
    value = link.apply(inside)
    return Means(value, means.gradient / link.slope(value, inside)[:, :, None], means.direction)


def _on_scale(patch: _Patch, link: Link) -> _Patch:
    return patch._replace(
        means=rescaled(patch.means, link), stand_in=patch.stand_in and _on_scale(patch.stand_in, link)
    )


def _patches(members: Members, quantity: Quantity, grid: Grid) -> Iterator[_Patch]:
    stand_ins = _own_patches(finite, quantity, grid) if (finite := members.stand_in) else iter(())
    return (p._replace(stand_in=next(stand_ins, None)) for p in _own_patches(members, quantity, grid))


def _own_patches(members: Members, quantity: Quantity, grid: Grid) -> Iterator[_Patch]:
    """A model that uses none of the grid's predictors has one mean, which is worked out once."""
    space, own, included = cast(Predictive, members.space), members.own(quantity), members.estimates.included
    assert own is not None
    moves = np.any([space.uses(included, predictor.name) for predictor in grid.predictors], axis=0)
    if moves.any():
        users = members if moves.all() else members.take(moves)
        yield _Patch(users, own, _means(space, own, users.estimates, grid))
    if not moves.all():
        others, same = members.take(~moves), np.zeros(len(grid.settings), dtype=np.intp)
        one = _means(space, own, others.estimates, replace(grid, settings=grid.settings[:1], most_rows=None))
        yield _Patch(
            others, own, Means(one.value[:, same], one.gradient[:, same], one.direction[..., same, :])
        )


def _means(space: Predictive, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
    """From a choice of rows, the shape is taken from them and the height from all the rows."""
    means = space.means(quantity, estimates, grid)
    if grid.most_rows is None:
        return means
    link, middle = quantity.link, [len(grid.settings) // 2]
    anchor = rescaled(space.means(quantity, estimates, Grid(grid.predictors, grid.settings[middle])), link)
    shape = rescaled(means, link)
    centre = shape.value + anchor.value - shape.value[:, middle]
    gradient = shape.gradient + anchor.gradient - shape.gradient[:, middle]
    value = link.inverse(centre)
    return Means(value, gradient * link.slope(centre, value)[:, :, None], means.direction)


def _mean_targets(patch: _Patch) -> Targets:
    estimates, link = patch.members.estimates, patch.quantity.link
    rule = patch.space.target_rule(estimates, None, patch.means.gradient)
    targets = _targets(estimates, patch.means._replace(value=patch.means.value.copy()), link, *rule)
    if estimates.runaway is None or patch.stand_in:
        return targets
    # Some separated rows add a certain 0 or 1 to a mean, and leave it its interval.
    is_mostly = is_loose(estimates.runaway, patch.means.direction, share=MOSTLY)
    is_at_limit = np.minimum(targets.estimate - link.lowest, link.highest - targets.estimate) < AT_LIMIT
    return targets._replace(is_runaway=is_mostly | (targets.is_runaway & is_at_limit))


def _contrast_targets(patch: _Patch, weights: Floats, moved: Sequence[str]) -> Targets:
    estimates, (value, gradient, direction) = patch.members.estimates, patch.means
    is_troubled = estimates.runaway is not None or estimates.aliased is not None
    sums = Means(value @ weights.T, weights @ gradient, weights @ direction if is_troubled else weights)
    df, widening = zip(
        *(patch.space.target_rule(estimates, [name], sums.gradient) for name in moved), strict=True
    )
    # An interaction is replicated as often as the best replicated of its predictors.
    return _targets(estimates, sums, LINKS["identity"], reduce(np.maximum, df), reduce(np.minimum, widening))


def _targets(estimates: Estimates, means: Means, link: Link, df: Floats, widening: Floats) -> Targets:
    variance = np.maximum(np.vecdot(means.gradient @ estimates.covariance, means.gradient), 0)
    centre, link_variance = on_link_scale(link, means.value, variance)
    troubles = is_loose(estimates.runaway, means.direction), is_loose(estimates.aliased, means.direction)
    se = np.sqrt(link_variance) * widening
    return Targets(means.value, variance, link, centre, se, df, *troubles)
